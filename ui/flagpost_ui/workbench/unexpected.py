"""An error that nothing caught: the user hears of it, and the window goes on with their typing."""

from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from flagpost.base.logged import log
from flagpost.machine.logs import log_file


class Unexpected(QObject):
    _happened = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._box: QMessageBox | None = None
        # Queued, since the error may have come from painting or from another thread.
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def hook(
        self, kind: type[BaseException], error: BaseException, _: TracebackType | None
    ) -> None:
        log.error("The window met an error", exc_info=error)
        self._happened.emit(kind.__name__)

    def _tell(self, name: str) -> None:
        if self._box:  # one that repeats must not bury the window
            return
        text = self.tr(
            "Flagpost ran into a fault of its own ({0}). Your typing and your checkpoints are "
            "safe. Save your work and restart it. To report this, send {1}"
        )
        self._box = box = QMessageBox(QApplication.activeWindow())
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setIcon(QMessageBox.Icon.Warning)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(text.format(name, log_file("window")))
        box.finished.connect(self._closed)
        box.open()

    def _closed(self) -> None:
        self._box = None
