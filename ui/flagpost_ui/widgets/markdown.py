"""An assistant's Markdown, which can load nothing and open nothing by itself."""

import math
import re
from pathlib import Path
from urllib.parse import quote, unquote

from PySide6.QtCore import QEvent, QSize, Qt, QUrl, Signal
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QPaintEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
    QTextTable,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser

from flagpost_ui.widgets import theme
from flagpost_ui.widgets.highlight import utf16_length
from flagpost_ui.widgets.labels import (
    height_follows_width,
    is_sideways,
    paint_focus_ring,
    scroll_sideways_when_wide,
    tint_matches,
)
from flagpost_ui.widgets.project_links import linked_file
from flagpost_ui.widgets.text import tooltip

_FEATURES = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub
    | QTextDocument.MarkdownFeature.MarkdownNoHTML
)
_Property = QTextFormat.Property
_FILE_SCHEME = "project-file:"
_WORD = re.compile(r"[\w./\\:@+-]*\w")
_COLUMN = 26  # characters, past which a table's cells wrap between words


def _is_web(url: QUrl) -> bool:
    return url.isValid() and url.scheme() in ("http", "https") and bool(url.host())


class _SealedDocument(QTextDocument):
    """A document that loads no image or other resource."""

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        # Given nothing, Qt would read the file itself.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank


class MarkdownView(QTextBrowser):
    """Shows Markdown, as tall as its text.

    HTML stays text, images are only named, and only links to the web and to the files
    under `root` open.
    """

    file_activated = Signal(str)

    def __init__(self, name: str, root: Path | None = None) -> None:
        super().__init__()
        self._root = root
        self._files: dict[str, str | None] = {}  # by the name in the text
        self._text = ""
        self._heights: dict[int, int] = {}
        self.setAccessibleName(name)
        self.setDocument(_SealedDocument(self))
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(20)
        self.setUndoRedoEnabled(False)
        self.setOpenLinks(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        height_follows_width(self, QSizePolicy.Policy.Preferred)
        self.anchorClicked.connect(self._open)

    def grow_to(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._render()

    def highlight(self, words: list[str]) -> None:
        self.setExtraSelections(tint_matches(self.document(), words, self.palette()))

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            document = self.document()
            if document.textWidth() != width:
                document = document.clone()
                document.setTextWidth(width)
            self._heights[width] = math.ceil(document.size().height())
            if document is not self.document():
                document.deleteLater()
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if is_sideways(event):
            super().wheelEvent(event)
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self._text:
            self._render()

    def _open(self, url: QUrl) -> None:
        if _is_web(url):
            QDesktopServices.openUrl(url)
        elif self._root and (path := linked_file(self._root, url.path())):
            self.file_activated.emit(path)

    def _file(self, name: str) -> str | None:
        if self._root and name not in self._files:
            self._files[name] = linked_file(self._root, name)
        return self._files.get(name)

    def _render(self) -> None:
        document = self.document()
        document.setLayoutEnabled(False)
        document.setMarkdown(self._text, _FEATURES)
        # From the end, so that an edit moves nothing that is still to be visited.
        block = document.lastBlock()
        while block.isValid():
            self._restyle(block)
            block = block.previous()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                block_format = frame.format()
                block_format.setCellPadding(3)
                block_format.setBorderBrush(theme.color(self.palette(), "faint"))
                block_format.setBorderStyle(block_format.BorderStyle.BorderStyle_Solid)
                frame.setFormat(block_format)
        document.setLayoutEnabled(True)
        self._heights.clear()
        self.updateGeometry()

    def _restyle(self, block: QTextBlock) -> None:
        cursor = QTextCursor(block)
        pieces = [(block.position() + each.start, each.length) for each in block.textFormats()]
        for start, length in reversed(pieces):
            cursor.setPosition(start)
            cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
            style = cursor.charFormat()
            if style.isImageFormat():
                cursor.insertText(self._placeholder(style), self._muted_format())
                continue
            target = unquote(style.anchorHref())
            if self._sanitize(style):
                cursor.setCharFormat(style)
            if not style.isAnchor():
                self._link_files(cursor, target)

    def _link_files(self, piece: QTextCursor, target: str) -> None:
        """Link a piece of text that points to a file or is a file's name, or else such words."""
        text = piece.selectedText()
        if path := self._file(target) or ("." in text and self._file(text)):
            piece.mergeCharFormat(self._file_format(path))
            return
        cursor = QTextCursor(piece)
        for word in _WORD.finditer(text):
            if "." in word[0] and (path := self._file(word[0])):
                start = piece.selectionStart() + utf16_length(text[: word.start()])
                cursor.setPosition(start)
                cursor.setPosition(start + utf16_length(word[0]), QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(self._file_format(path))

    def _file_format(self, path: str) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setAnchor(True)
        style.setAnchorHref(_FILE_SCHEME + quote(path))
        style.setToolTip(tooltip(self.tr("Open {0}").format(path)))
        style.setForeground(theme.color(self.palette(), "accent"))
        return style

    def _placeholder(self, image: QTextCharFormat) -> str:
        name = image.stringProperty(_Property.ImageAltText)
        return self.tr("[Image: {0}]").format(name) if name else self.tr("[Image]")

    def _muted_format(self) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setForeground(theme.color(self.palette(), "muted"))
        return style

    def _sanitize(self, style: QTextCharFormat) -> bool:
        """Disarm a link that is not to the web, and tone fonts down. Return whether any changed."""
        before = QTextCharFormat(style)
        if style.isAnchor() or style.toolTip():
            url = QUrl(style.anchorHref())
            web = _is_web(url)
            # It replaces the link's own title, which a tooltip would take for HTML.
            style.setToolTip(tooltip(bytes(url.toEncoded().data()).decode()))
            style.setFontUnderline(web)
            style.setForeground(theme.color(self.palette(), "accent" if web else "text"))
            if not web:
                style.setAnchor(False)
                style.clearProperty(_Property.AnchorHref)
        if style.hasProperty(_Property.FontSizeAdjustment):
            size = style.intProperty(_Property.FontSizeAdjustment)
            style.setProperty(_Property.FontSizeAdjustment, 1 if size > 1 else 0)
        if style.fontFixedPitch() or style.hasProperty(_Property.FontFamilies):
            code = theme.monospace(self.font())
            style.setFontFamilies([code.family()])
            style.setFontPointSize(code.pointSizeF())
        return style != before


class MarkdownTable(MarkdownView):
    """A table that splits no word, and scrolls sideways where it does not fit."""

    def __init__(self, name: str, root: Path) -> None:
        super().__init__(name, root)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
        scroll_sideways_when_wide(self)

    def heightForWidth(self, width: int) -> int:
        bar = self.horizontalScrollBar()
        height = math.ceil(self.document().size().height())
        return height + (bar.sizeHint().height() if bar.maximum() else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_focus_ring(self)

    def _render(self) -> None:
        place = self.horizontalScrollBar().value()
        super()._render()
        self.setTextCursor(QTextCursor(self.document()))  # the view follows its cursor
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                column = _COLUMN * self.fontMetrics().averageCharWidth()
                self.setLineWrapColumnOrWidth(table.columns() * column)
                self.setLineWrapColumnOrWidth(math.ceil(self.document().idealWidth()))
        self.horizontalScrollBar().setValue(place)
