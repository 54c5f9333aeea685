"""How the window looks, by the user's choice: light or dark, its text size, and staying on top."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QColor, QGuiApplication, QKeySequence, QPalette
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QTableView, QWidget

from flagpost_ui import saved_state
from flagpost_ui.widgets import theme

_SIZES = (80, 90, 100, 110, 125, 150, 175, 200)  # percent of the system's text size
_Role = QPalette.ColorRole
# In a light window, then in a dark one. Qt derives the other roles from the window's colour.
_COLORS = {
    _Role.Window: ("#efefef", "#2b2d31"),
    _Role.Base: ("#ffffff", "#1f2124"),
    _Role.AlternateBase: ("#f7f7f7", "#27292d"),
    _Role.Button: ("#efefef", "#393c41"),
    _Role.Highlight: ("#2b7bb9", "#3d7fc4"),
    _Role.Accent: ("#2b7bb9", "#3d7fc4"),
    _Role.HighlightedText: ("#ffffff", "#ffffff"),
    _Role.Link: ("#1a62a8", "#7db4ee"),
    _Role.PlaceholderText: ("#767676", "#93969c"),
    _Role.WindowText: ("#1b1b1b", "#e4e5e7"),
    _Role.Text: ("#1b1b1b", "#e4e5e7"),
    _Role.ButtonText: ("#1b1b1b", "#e4e5e7"),
}
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


def apply_saved() -> None:
    """Give the application the saved colours and text size. Call it once, before any window."""
    if (scheme := saved_state.view_choice("scheme")) in _SCHEMES:
        _apply_scheme(scheme)
    if (size := _saved_size()) != 100:
        _scale_text(size / 100)


class Appearance(QObject):
    """The View menu's choices, each applied at once and remembered."""

    def __init__(self, window: QMainWindow, menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        self._size = _saved_size()
        on_top = menu.addAction(self.tr("Keep on T&op"))
        on_top.setShortcut("Ctrl+Shift+T")
        on_top.setCheckable(True)
        on_top.toggled.connect(self._keep_on_top)
        on_top.setChecked(saved_state.view_choice("on-top") == "yes")
        menu.addSeparator()
        self._add_schemes(menu.addMenu(self.tr("T&heme")))
        larger = menu.addAction(self.tr("&Larger Text"), partial(self._step, 1))
        larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        smaller = menu.addAction(self.tr("&Smaller Text"), partial(self._step, -1))
        smaller.setShortcut("Ctrl+-")
        normal = menu.addAction(self.tr("&Normal Text Size"), partial(self._resize_text, 100))
        normal.setShortcut("Ctrl+0")

    def _add_schemes(self, menu: QMenu) -> None:
        group = QActionGroup(self)
        saved = saved_state.view_choice("scheme")
        titles = {"": self.tr("&System"), "light": self.tr("&Light"), "dark": self.tr("&Dark")}
        for scheme, title in titles.items():
            action = QAction(title, group, checkable=True)
            action.setChecked(scheme in ("", saved))
            action.triggered.connect(partial(self._choose_scheme, scheme))
            menu.addAction(action)

    def _choose_scheme(self, scheme: str, _checked: bool = False) -> None:
        _apply_scheme(scheme)
        saved_state.save_view_choice("scheme", scheme)

    def _keep_on_top(self, on_top: bool) -> None:
        window = self._window
        flags = window.windowFlags()
        hint = Qt.WindowType.WindowStaysOnTopHint
        # `setWindowFlags` would hide the window, and so cost it the focus.
        window.overrideWindowFlags(flags | hint if on_top else flags & ~hint)
        if handle := window.windowHandle():
            handle.setFlag(hint, on_top)
        saved_state.save_view_choice("on-top", "yes" if on_top else "")

    def _step(self, steps: int) -> None:
        if 0 <= (index := _SIZES.index(self._size) + steps) < len(_SIZES):
            self._resize_text(_SIZES[index])

    def _resize_text(self, size: int) -> None:
        _scale_text(size / self._size)
        self._size = size
        saved_state.save_view_choice("text-size", str(size))


def _saved_size() -> int:
    saved = saved_state.view_choice("text-size")
    return next((size for size in _SIZES if str(size) == saved), 100)


def _apply_scheme(scheme: str) -> None:
    # The hint colours the title bar, but many Linux desktops ignore it, so a palette is set too.
    QGuiApplication.styleHints().setColorScheme(_SCHEMES.get(scheme, Qt.ColorScheme.Unknown))
    QApplication.setPalette(_palette(dark=scheme == "dark") if scheme else QPalette())


def _palette(*, dark: bool) -> QPalette:
    colors = {role: QColor(pair[dark]) for role, pair in _COLORS.items()}
    palette = QPalette(colors[_Role.Button], colors[_Role.Window])
    for role, color in colors.items():
        palette.setColor(role, color)
    faint = theme.color(palette, "faint")
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, faint)
    return palette


def _scale_text(factor: float) -> None:
    """Scale the application's font, and the fonts and lengths that widgets derived from it."""
    widgets = QApplication.allWidgets()
    own = [(w, w.font()) for w in widgets if w.testAttribute(Qt.WidgetAttribute.WA_SetFont)]
    rows = [
        (table.verticalHeader(), table.verticalHeader().defaultSectionSize())
        for table in widgets
        if isinstance(table, QTableView)
    ]
    for widget in widgets:
        _scale_fixed_side(widget, factor)
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * factor)
    QApplication.setFont(font)
    for widget, font in own:
        font.setPointSizeF(font.pointSizeF() * factor)
        widget.setFont(font)
    for header, height in rows:
        header.setDefaultSectionSize(round(height * factor))


def _scale_fixed_side(widget: QWidget, factor: float) -> None:
    """Scale a side that is fixed to fit text. A widget with both sides fixed is a picture."""
    least, most = widget.minimumSize(), widget.maximumSize()
    fixed_width, fixed_height = least.width() == most.width(), least.height() == most.height()
    if fixed_height and not fixed_width:
        widget.setFixedHeight(round(least.height() * factor))
    elif fixed_width and not fixed_height:
        widget.setFixedWidth(round(least.width() * factor))
