"""The panel's widgets and their layout."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QVBoxLayout, QWidget

from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.panel.banners.conflicts import ConflictBanner
from flagpost_ui.panel.banners.drift import DriftBanner
from flagpost_ui.panel.banners.load_check import LoadCheck
from flagpost_ui.panel.banners.setup_offer import SetupOffer
from flagpost_ui.panel.banners.size_notice import SizeNotice
from flagpost_ui.panel.banners.turn_elsewhere import TurnElsewhere
from flagpost_ui.panel.composer.composer import Composer
from flagpost_ui.panel.composer.picker import AssistantPicker
from flagpost_ui.panel.composer.queue import QueueView
from flagpost_ui.panel.header import Header
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.feed import Feed
from flagpost_ui.panel.transcript.search import SearchBar
from flagpost_ui.panel.transcript.transcript import Transcript
from flagpost_ui.widgets.controls import ButtonFlow


class PanelView:
    """The panel's widgets, from top to bottom. `Panel` connects them."""

    def __init__(self, root: Path, bridge: Bridge, feed: Feed, row_actions: RowActions) -> None:
        self.header = Header()
        self.search = SearchBar(feed, row_actions)
        self.transcript = Transcript(feed, row_actions)
        self.activities = Activities(bridge)
        self.setup_offer = SetupOffer(self.activities)
        self.load_check = LoadCheck(root, bridge, feed, self.setup_offer)
        self.size_notice = SizeNotice(bridge)
        self.drift = DriftBanner(row_actions)
        self.turn_elsewhere = TurnElsewhere(bridge)
        self.remark = Banner(QCoreApplication.translate("Panel", "Remark"), "muted", "info")
        self.game = Banner(QCoreApplication.translate("Panel", "Game"), "muted", "info")
        self.recovery = Banner(QCoreApplication.translate("Panel", "Recovery"), "warning")
        self.problem = Banner(QCoreApplication.translate("Panel", "Problem"), "danger")
        self.conflicts = ConflictBanner(self.activities)
        self.errors = Banner(QCoreApplication.translate("Panel", "Error"), "danger")
        self.suggestions = ButtonFlow()
        self.queue = QueueView()
        self.composer = Composer(bridge, root)
        self.picker = AssistantPicker(bridge, self.activities)

    def lay_out(self, panel: QWidget) -> None:
        below = QVBoxLayout()
        below.setContentsMargins(8, 6, 8, 4)
        below.setSpacing(6)
        for widget in (
            self.setup_offer,
            self.load_check.banner,
            self.size_notice,
            self.drift,
            self.turn_elsewhere,
            self.remark,
            self.game,
            self.recovery,
            self.problem,
            self.conflicts,
            self.errors,
            self.load_check,
            self.activities,
            self.suggestions,
            self.queue,
            self.composer,
            self.picker,
        ):
            below.addWidget(widget)
        layout = QVBoxLayout(panel)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.header)
        layout.addWidget(self.search)
        layout.addWidget(self.transcript, 1)
        layout.addLayout(below)
