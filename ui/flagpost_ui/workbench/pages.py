"""What a tab shows: text, an image, or the reason why it shows neither."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QPalette
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from flagpost.base.paths import ProjectPath, printable
from flagpost_ui.widgets.image_view import ImageView
from flagpost_ui.widgets.labels import Label
from flagpost_ui.workbench.code_edit import CodeEdit
from flagpost_ui.workbench.files import Content, ImageFile, TextFile, Unshown, encoding_name

_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


def plain_label(text: str = "") -> QLabel:
    """Return a label that never reads its text as markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    return label


def quiet_notice(text: str) -> QLabel:
    """Return a label for a sentence or two in the middle of an otherwise empty area."""
    label = Label(text, "muted", wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    label.setBackgroundRole(QPalette.ColorRole.Base)
    label.setAutoFillBackground(True)
    label.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return label


class Page(QWidget):
    """The base of what a tab shows."""

    changed = Signal()  # `unsaved` or `details` did
    content: Content

    def __init__(self, path: ProjectPath) -> None:
        super().__init__()
        self.path = path
        self.unsaved = False
        self.stale = False  # unsaved edits kept it from following its file at a reload
        self.setAccessibleName(printable(path))
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)

    def load(self, content: Content) -> bool:
        """Show newer content. False if that takes another kind of page."""
        return content == self.content

    def set_held(self, held: bool) -> None:
        """Take no edits while a restore runs."""

    def details(self) -> str:
        """Return the text for the status bar."""
        return ""


class UnshownPage(Page):
    """Says why a file is not shown."""

    def __init__(self, path: ProjectPath, content: Unshown) -> None:
        super().__init__(path)
        self.content = content
        self.column.addWidget(quiet_notice(content.reason))


class TextPage(Page):
    """Edits a text file, and knows whether it has unsaved edits."""

    content: TextFile

    def __init__(self, path: ProjectPath, content: TextFile) -> None:
        super().__init__(path)
        self._held = False
        self._length = 0
        self._format = ""
        self.banner = plain_label()
        self.banner.setWordWrap(True)
        self.banner.setMargin(6)
        self.edit = CodeEdit(self)
        self.edit.setAccessibleName(self.tr("Text of {0}").format(printable(path)))
        self.column.addWidget(self.banner)
        self.column.addWidget(self.edit)
        self.setFocusProxy(self.edit)
        self.edit.textChanged.connect(self._compare)
        self.load(content)
        self.edit.cursorPositionChanged.connect(self.changed)

    def load(self, content: Content) -> bool:
        if not isinstance(content, TextFile):
            return False
        self.edit.highlighter.lexer = content.lexer
        self.set_baseline(content)
        if self.unsaved:
            self.edit.show_body(content.text.body)
        return True

    def set_baseline(self, content: TextFile) -> None:
        """Take this as what the disk holds, and keep what is typed."""
        self.content = content
        self.stale = False
        text = content.text
        self._length = len(text.body.encode("utf-16-le", "surrogatepass")) // 2 + 1
        mixed = len(set(text.ends) & _END_NAMES.keys()) > 1
        ends = self.tr("Mixed line ends") if mixed else _END_NAMES[text.newline]
        encoding = (self.tr("{0} with BOM") if text.bom else "{0}").format(encoding_name(text))
        self._format = f"{encoding}  ·  {ends}"
        self.banner.setText(content.locked)
        self.banner.setVisible(bool(content.locked))
        self.set_held(self._held)
        self._compare()

    def set_held(self, held: bool) -> None:
        self._held = held
        self.edit.setReadOnly(held or bool(self.content.locked))

    def details(self) -> str:
        cursor = self.edit.textCursor()
        place = self.tr("Line {0}, column {1}").format(
            cursor.blockNumber() + 1, cursor.positionInBlock() + 1
        )
        return f"{place}  ·  {self._format}"

    def _compare(self) -> None:
        # Qt's modified flag stays on after an edit is reverted by hand, and then a stale tab
        # would be saved over a newer file.
        self.unsaved = (
            self.edit.document().characterCount() != self._length
            or self.edit.body() != self.content.text.body
        )
        self.changed.emit()


class ImagePage(Page):
    """Shows an image, with buttons to zoom."""

    content: ImageFile

    def __init__(self, path: ProjectPath, content: ImageFile) -> None:
        super().__init__(path)
        self.view = ImageView(self)
        self.view.setAccessibleName(self.tr("Image {0}").format(printable(path)))
        self.view.zoomed.connect(self.changed)
        self.setFocusProxy(self.view)
        row = QHBoxLayout()
        row.setContentsMargins(4, 2, 4, 2)
        row.addStretch()
        keys = QKeySequence.StandardKey
        for text, name, shortcut, slot in (
            ("−", self.tr("Zoom out"), QKeySequence(keys.ZoomOut), self.view.zoom_out),
            ("+", self.tr("Zoom in"), QKeySequence(keys.ZoomIn), self.view.zoom_in),
            ("1:1", self.tr("Actual size"), QKeySequence("Ctrl+1"), self.view.actual_size),
            (self.tr("Fit"), self.tr("Fit the window"), QKeySequence("Ctrl+0"), self.view.fit),
        ):
            button = QToolButton(self, autoRaise=True)
            button.setText(text)
            button.setAccessibleName(name)
            button.setShortcut(shortcut)
            button.setToolTip(f"{name} ({shortcut.toString(shortcut.SequenceFormat.NativeText)})")
            button.setMinimumWidth(28)
            button.clicked.connect(slot)
            row.addWidget(button)
        self.column.addWidget(self.view)
        self.column.addLayout(row)
        self.load(content)

    def load(self, content: Content) -> bool:
        if not isinstance(content, ImageFile):
            return False
        self.content = content
        self.view.show_image(content.image)
        self.changed.emit()
        return True

    def details(self) -> str:
        image = self.content.image
        size = self.tr("{0} × {1} pixels").format(image.width(), image.height())
        return f"{size}  ·  {self.view.zoom:.0%}"


def page_for(path: ProjectPath, content: Content) -> Page:
    """Return the page for this kind of content."""
    match content:
        case TextFile():
            return TextPage(path, content)
        case ImageFile():
            return ImagePage(path, content)
        case Unshown():
            return UnshownPage(path, content)
