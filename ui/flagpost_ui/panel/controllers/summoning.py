"""Bringing the panel forward when an editor's add-on or the command asks for it."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from flagpost import api
from flagpost.base.values import Event
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.controllers.restoring import Restoring
from flagpost_ui.panel.controllers.switching import Switching
from flagpost_ui.panel.transcript.feed import Feed


class Summoning(QObject):
    """Raises the panel's window on `Summoned`, and offers to restore to the message it names."""

    failed = Signal(object)  # FlagpostError

    def __init__(
        self, bridge: Bridge, feed: Feed, switching: Switching, restoring: Restoring, panel: QWidget
    ) -> None:
        super().__init__(panel)
        self._bridge, self._feed, self._panel = bridge, feed, panel
        self._switching, self._restoring = switching, restoring
        bridge.pushed.connect(self._on_pushed)

    def _on_pushed(self, event: Event) -> None:
        if not isinstance(event, api.Summoned):
            return
        window = self._panel.window()
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.raise_()
        window.activateWindow()
        if event.id:
            self._bridge.call(api.FindMessage(event.id), self._offer_restore, self.failed.emit)

    def _offer_restore(self, found: api.Found) -> None:
        # A feed with no conversation yet finds the latest by itself.
        if self._feed.conversation and self._switching.allowed:
            self._switching.switch(found.message.conversation)
        self._restoring.offer(found.message)
