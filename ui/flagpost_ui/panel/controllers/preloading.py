"""Importing slow modules one at a time after the panel opens, so that no first use stalls it."""

import importlib
import threading

from PySide6.QtCore import QObject, QTimer

# A module comes after the slow ones that it imports.
_MODULES = (
    "PIL.ExifTags",
    "PIL.Image",
    "flagpost_ui.review.previews.image",
    "flagpost_ui.review.previews.text",
    "flagpost_ui.review.previews.registry",
    "flagpost_ui.review.window",
    "flagpost_ui.versions.window",
)
_FIRST_MILLISECONDS = 1000  # the first messages have been laid out by then
_EVERY_MILLISECONDS = 200


class Preloader(QTimer):
    """Imports the next module at each tick, and stops after the last."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._left = list(_MODULES)
        self.timeout.connect(self._import_next)
        self.start(_FIRST_MILLISECONDS)

    def _import_next(self) -> None:
        if self._left:
            self.setInterval(_EVERY_MILLISECONDS)
            importlib.import_module(self._left.pop(0))
            return
        self.stop()
        # The terminal emulator is too slow for one tick. It has no Qt in it, so a thread will do.
        threading.Thread(target=importlib.import_module, args=["pyte"]).start()
