"""The context menu of a file, wherever one is listed."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QPoint, Qt, SignalInstance
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QWidget

from flagpost.base.paths import ProjectPath


def add_file_menu(
    widget: QWidget,
    file_at: Callable[[QPoint], ProjectPath | None],
    versions_requested: SignalInstance,
) -> None:
    """Give a widget a menu wherever `file_at` finds a file. The signal gets that file's path."""

    def show(position: QPoint) -> None:
        if (path := file_at(position)) is None:
            return
        menu = QMenu(widget)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        title = QCoreApplication.translate("FileMenu", "Versions of this file…")
        menu.addAction(title, lambda: versions_requested.emit(path))
        surface = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        menu.popup(surface.mapToGlobal(position))

    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    widget.customContextMenuRequested.connect(show)
