"""Asking a folder's service whether it can be a project, before a window is opened on it."""

import os
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from flagpost.api import Status
from flagpost.base.paths import printable
from flagpost_ui.client.bridge import Bridge


class Opener(QObject):
    """Checks one folder at a time, and emits `accepted` or `refused`."""

    accepted = Signal(object, bool)  # the root, and whether it has no history yet
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._bridge: Bridge | None = None

    def open(self, folder: Path) -> None:
        self.close()
        root = Path(os.path.realpath(folder))
        if not os.path.isdir(root):
            text = self.tr("There is no folder at {0} now. If it has moved, choose it again.")
            self.refused.emit(text.format(printable(str(folder))))
            return
        self._bridge = Bridge(root, None, self)
        self._bridge.call(
            Status(probe=True),
            lambda status: self.accepted.emit(root, not status.store),
            lambda error: self.refused.emit(str(error)),
        )

    def close(self) -> None:
        if self._bridge:
            self._bridge.shutdown()
            self._bridge.deleteLater()
            self._bridge = None
