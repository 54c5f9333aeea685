"""The files that go with the next prompt, as chips that remove themselves."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from flagpost.base.paths import printable
from flagpost_ui.widgets.controls import Button, ButtonFlow

_MOST_CHIPS = 6


class Attachments(ButtonFlow):
    """The attached files' chips. It also takes files that are dropped on the composer."""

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

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not self.supported:
            return False
        urls = [url for url in event.mimeData().urls() if url.isLocalFile()]
        if not urls:
            return False
        # After a move, the file manager would delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self.add(str(Path(url.toLocalFile())) for url in urls)
        return True

    def _show(self, paths: list[str]) -> None:
        self.paths = paths
        chips = [self._chip(printable(Path(path).name), [path]) for path in paths[:_MOST_CHIPS]]
        if rest := paths[_MOST_CHIPS:]:
            chips.append(self._chip(self.tr("%Ln more", "", len(rest)), rest))
        self.set_buttons(chips)

    def _chip(self, name: str, paths: list[str]) -> Button:
        chip = Button(name, "close", variant="outlined")
        chip.setAccessibleName(self.tr("Remove {0}").format(name))
        chip.explain(
            "\n".join([self.tr("Attached. Click to remove:"), *map(printable, paths[:20])])
        )
        chip.clicked.connect(lambda: self.remove(paths))
        return chip
