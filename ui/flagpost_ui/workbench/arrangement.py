"""Where the window's parts stand: side by side, or the panel alone, to sit beside an engine."""

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from flagpost_ui import saved_state

_WINDOW = QSize(1280, 800)
_TREE_WIDTH = 220
_PANEL_WIDTH = 400


class Arrangement(QObject):
    """Docks the tree and the panel, and switches to and from Panel Only."""

    def __init__(self, window: QMainWindow, tree: QWidget, panel: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._tree = self._dock(self.tr("Files"), tree, Qt.DockWidgetArea.LeftDockWidgetArea)
        self._panel = self._dock(self.tr("Flagpost"), panel, Qt.DockWidgetArea.RightDockWidgetArea)
        window.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # Qt's list of docks
        room = window.screen().availableSize() * 0.92  # the rest is for the frame
        window.resize(room.boundedTo(_WINDOW))
        self._full_width = window.width()
        self._share(_PANEL_WIDTH)
        saved_state.restore_layout(window)
        self.panel_only = QAction(self.tr("&Panel Only"), self, checkable=True)
        self.panel_only.setShortcut("Ctrl+Shift+P")
        self.panel_only.setChecked(self._tree.isHidden())
        self._show_others(not self._tree.isHidden())
        self.panel_only.toggled.connect(self._switch)

    def show_everything(self) -> None:
        self.panel_only.setChecked(False)

    def _switch(self, alone: bool) -> None:
        window = self._window
        place = self._window.geometry()
        panel_width = self._panel.width() if window.isVisible() else _PANEL_WIDTH
        if alone:
            self._full_width = window.width()
        self._show_others(not alone)
        if layout := window.layout():
            layout.activate()  # or the former least width would still hold
        if not (window.isMaximized() or window.isFullScreen()):
            # The right edge stays, and so the panel does, as far as the screen allows.
            width = panel_width if alone else max(self._full_width, window.width())
            place.moveLeft(max(place.right() + 1 - width, window.screen().availableGeometry().x()))
            place.setWidth(width)
            window.setGeometry(place)
        if alone:
            self._panel.widget().setFocus()
        else:
            self._share(panel_width)

    def _show_others(self, shown: bool) -> None:
        window = self._window
        for part in filter(None, (self._tree, window.centralWidget(), window.statusBar())):
            part.setVisible(shown)

    def _share(self, panel_width: int) -> None:
        """Divide the window's width between the tree, the tabs and the panel."""
        whole = self._window.width()
        widths = [min(_TREE_WIDTH, whole // 5), min(panel_width, whole // 2)]
        self._window.resizeDocks([self._tree, self._panel], widths, Qt.Orientation.Horizontal)

    def _dock(self, title: str, widget: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(type(widget).__name__)  # its key in the remembered layout
        dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setTitleBarWidget(QWidget(dock))
        dock.setWidget(widget)
        self._window.addDockWidget(area, dock)
        return dock
