"""The files that go with the next prompt, as chips that remove themselves."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QWidget

from flagpost.base.paths import printable
from flagpost_ui.saved_drafts import save_picture
from flagpost_ui.widgets.controls import Button, ButtonFlow

_MOST_CHIPS = 6


def is_attachable(data: QMimeData) -> bool:
    """Return whether what is pasted or dropped is files or a picture, and not text."""
    # A spreadsheet offers a picture of the copied cells, and a browser a picture's address.
    is_text = bool(data.text().strip()) and not data.hasUrls()
    return bool(_local_files(data)) or (data.hasImage() and not is_text)


def _local_files(data: QMimeData) -> list[str]:
    return [str(Path(url.toLocalFile())) for url in data.urls() if url.isLocalFile()]


class Attachments(ButtonFlow):
    """The attached files' chips. It also takes files and pictures that are dropped or pasted."""

    changed = Signal()
    refused = Signal(str)  # why

    def __init__(self) -> None:
        super().__init__()
        self.paths: list[str] = []  # absolute
        self.supported = False  # only an assistant can be sent any

    def take_drops_on(self, target: QWidget) -> None:
        target.setAcceptDrops(True)
        target.installEventFilter(self)

    def add(self, paths: Iterable[str]) -> None:
        self._show(list(dict.fromkeys([*self.paths, *paths])))

    def remove(self, paths: Iterable[str]) -> None:
        gone = set(paths)
        self._show([path for path in self.paths if path not in gone])

    def take(self, data: QMimeData) -> None:
        """Attach the files in what was pasted or dropped, or else its picture."""
        if not self.supported:
            self.refused.emit(self.tr("Choose an assistant first. A note has no attachments."))
        elif files := _local_files(data):
            self.add(files)
        else:
            try:
                self.add([str(save_picture(QImage(data.imageData())))])
            except OSError as error:
                self.refused.emit(self.tr("The picture was not attached: {0}.").format(error))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not self.supported:
            return False
        if not is_attachable(event.mimeData()):
            return False
        # After a move, the file manager would delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self.take(event.mimeData())
        return True

    def _show(self, paths: list[str]) -> None:
        self.paths = paths
        chips = [self._chip(printable(Path(path).name), [path]) for path in paths[:_MOST_CHIPS]]
        if rest := paths[_MOST_CHIPS:]:
            chips.append(self._chip(self.tr("%Ln more", "", len(rest)), rest))
        self.set_buttons(chips)
        self.changed.emit()

    def _chip(self, name: str, paths: list[str]) -> Button:
        chip = Button(name, "close", variant="outlined")
        chip.setAccessibleName(self.tr("Remove {0}").format(name))
        chip.explain(
            "\n".join([self.tr("Attached. Click to remove:"), *map(printable, paths[:20])])
        )
        chip.clicked.connect(lambda: self.remove(paths))
        return chip
