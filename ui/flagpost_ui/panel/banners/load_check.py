"""The background check that the game still loads: its one offer, its progress and its failure."""

import hashlib
import os
from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.values import Event, Message
from flagpost.machine import home
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.consent import with_consent
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.panel.transcript.feed import Feed
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button
from flagpost_ui.widgets.labels import Label

_CODE = (".gd", ".gdshader", ".gdshaderinc", ".shader")


class LoadCheck(QWidget):
    """A quiet line with Cancel while Godot loads a turn. `banner` has the offer and failures."""

    failed = Signal(object)  # FlagpostError

    def __init__(self, root: Path, bridge: Bridge, feed: Feed, other_offer: Banner) -> None:
        super().__init__()
        self.banner = Banner(self.tr("Load check"), "muted", "info")
        self._bridge, self._feed, self._other_offer = bridge, feed, other_offer
        self._settings = QSettings(
            str(home.data_folder() / "panel.ini"), QSettings.Format.IniFormat, self
        )
        self._key = f"declined/load-{hashlib.sha256(os.fsencode(root)).hexdigest()}"
        self._considered = ""  # the last turn that could have led to the offer
        self._failure = ""
        self.setFont(theme.small(self.font()))
        cancel = Button(self.tr("Cancel"), tone="muted")
        cancel.explain(self.tr("Stop this check. The next turn is checked again"))
        cancel.clicked.connect(
            lambda: bridge.call(api.StopLoading(), lambda _: None, self.failed.emit)
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 0, 0, 0)
        layout.addWidget(Label(self.tr("Checking that the game still loads…"), "muted"), 1)
        layout.addWidget(cancel)
        self.hide()
        bridge.pushed.connect(self._on_pushed)
        feed.changed.connect(self._consider_offering)

    def _on_pushed(self, event: Event) -> None:
        if event == api.Invalidated("problems"):
            self._bridge.ask("loading", api.GetLoading(), self._show, lambda _: self.hide())

    def _show(self, loading: api.Loading) -> None:
        """Show the state. A failure that each turn repeats is told once."""
        self.setVisible(loading.running)
        if loading.failure != self._failure:
            self._failure = loading.failure
            text = self.tr("Flagpost could not check that the game still loads. {0}")
            self.banner.say(text.format(printable(loading.failure)))
            self.banner.setVisible(bool(loading.failure))

    def _consider_offering(self) -> None:
        """Offer the check once a turn has changed code, and no other offer is on show."""
        turn = self._feed.rows[-1] if self._feed.rows else None
        if not isinstance(turn, Message) or not turn.outcome or turn.id == self._considered:
            return
        if any(change.path.endswith(_CODE) for change in turn.changes):
            self._considered = turn.id
            if self._other_offer.isHidden() and not self._settings.contains(self._key):
                self._bridge.call(api.GetGodot(), self._offer, self.failed.emit)

    def _offer(self, setup: api.GodotSetup) -> None:
        if setup.is_godot_project and setup.program and not setup.consent:
            self._settings.setValue(self._key, True)
            self._settings.sync()
            text = self.tr(
                "After each turn, Godot can load a copy of the game and show new errors here."
            )
            choices = [(self.tr("Turn on…"), self._ask), (self.tr("No thanks"), self.banner.hide)]
            self.banner.say(text, choices)

    def _ask(self) -> None:
        with_consent(self._bridge, self.window(), self.banner.hide, self.failed.emit)
