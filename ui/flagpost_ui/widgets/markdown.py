"""An assistant's Markdown, which can load nothing and open nothing by itself."""

import math

from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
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
from flagpost_ui.widgets.labels import height_follows_width, tint_matches
from flagpost_ui.widgets.text import tooltip

_FEATURES = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub
    | QTextDocument.MarkdownFeature.MarkdownNoHTML
)
_Property = QTextFormat.Property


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

    HTML stays text, images are only named, and only web links open.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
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
        event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self._text:
            self._render()

    def _open(self, url: QUrl) -> None:
        if _is_web(url):
            QDesktopServices.openUrl(url)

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
                frame.setFormat(block_format)
        document.setLayoutEnabled(True)
        self._heights.clear()
        self.updateGeometry()

    def _restyle(self, block: QTextBlock) -> None:
        cursor = QTextCursor(block)
        block_format = block.blockFormat()
        if block_format.hasProperty(_Property.BlockCodeLanguage):
            block_format.setNonBreakableLines(False)
            block_format.setBackground(theme.tint(self.palette(), "text", 0.07))
            cursor.setBlockFormat(block_format)
        pieces = [(block.position() + each.start, each.length) for each in block.textFormats()]
        for start, length in reversed(pieces):
            cursor.setPosition(start)
            cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
            style = cursor.charFormat()
            if style.isImageFormat():
                cursor.insertText(self._placeholder(style), self._muted_format())
            elif self._sanitize(style):
                cursor.setCharFormat(style)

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
