"""The few quiet shapes that the panel and the dialogs are made of."""

from typing import Literal

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import tooltip

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_CLEAR = QColor(0, 0, 0, 0)


def paint_box(painter: QPainter, rect: QRect, fill: QColor, edge: QColor = _CLEAR) -> None:
    """Draw a rounded rectangle, with a crisp one-pixel edge."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(fill)
    painter.setPen(edge)
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS)


class Card(QWidget):
    """A rounded box. `fill` and `edge` are strengths of its tone."""

    def __init__(self, tone: theme.Tone = "text", *, fill: float = 0, edge: float = 0) -> None:
        super().__init__()
        self.tone, self._fill, self._edge = tone, fill, edge

    def paintEvent(self, event: QPaintEvent) -> None:
        fill, edge = (theme.tint(self.palette(), self.tone, n) for n in (self._fill, self._edge))
        with QPainter(self) as painter:
            paint_box(painter, self.rect(), fill, edge)


class Glyph(QWidget):
    """An icon that only decorates."""

    def __init__(self, name: str, tone: theme.Tone = "muted", size: int = icons.SIZE) -> None:
        super().__init__()
        self._name, self._tone = name, tone
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        square = QRect(0, (self.height() - self.width()) // 2, self.width(), self.width())
        with QPainter(self) as painter:
            icons.paint(painter, self._name, square, theme.color(self.palette(), self._tone))


class Remark(QWidget):
    """A small wrapped sentence behind an icon."""

    def __init__(self, icon: str, text: str, tone: theme.Tone = "muted") -> None:
        super().__init__()
        self.label = label = Label(text, tone, wrap=True)
        label.setFont(theme.small(self.font()))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 1, 0, 1)
        layout.setSpacing(6)
        glyph = Glyph(icon, tone, 14)
        glyph.setFixedHeight(max(14, label.fontMetrics().height()))
        layout.addWidget(glyph, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(label, 1)


class Button(QAbstractButton):
    """An icon, a label or both. The label is elided, and "&" in it is only an ampersand."""

    _PAD = 5
    _GAP = 5

    def __init__(
        self,
        name: str,
        icon: str = "",
        *,
        labelled: bool = True,
        variant: Literal["flat", "outlined", "filled"] = "flat",
        tone: theme.Tone = "text",
        icon_tone: theme.Tone = "muted",
    ) -> None:
        super().__init__()
        self.icon_name = icon
        self.icon_tone = icon_tone
        self.elide = Qt.TextElideMode.ElideMiddle
        self._labelled, self._variant, self._tone = labelled, variant, tone
        self._padding = self._PAD if variant == "flat" else 2 * self._PAD
        self.setFont(theme.small(self.font()))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.rename(name)

    def rename(self, name: str) -> None:
        self._name = name
        self.setAccessibleName(name)
        if not self._labelled:
            self.setToolTip(tooltip(name))
        self.updateGeometry()
        self.update()

    def explain(self, reason: str) -> None:
        """Set the tooltip: what the button does or, while it is disabled, why."""
        self.setToolTip(tooltip(reason))
        self.setAccessibleDescription(reason)

    def sizeHint(self) -> QSize:
        height = max(icons.SIZE, self.fontMetrics().height()) + 2 * self._PAD
        if not self._labelled:
            return QSize(height, height)
        width = self.fontMetrics().horizontalAdvance(self._name) + 2 * self._padding + 2
        return QSize(width + (icons.SIZE + self._GAP if self.icon_name else 0), height)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().height(), self.sizeHint().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would pass Enter on, and a host's dialog would press its default button instead.
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.click()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        enabled = self.isEnabled()
        shade = 0.0
        if self.isDown():
            shade = 0.16
        elif enabled and self.underMouse():
            shade = 0.08
        fill = theme.tint(palette, "text", shade)
        edge = theme.tint(palette, "text", 0.22) if self._variant != "flat" else _CLEAR
        ink = theme.color(palette, self._tone if enabled else "faint")
        icon_ink = theme.color(palette, self.icon_tone if enabled else "faint")
        if self._variant == "filled" and enabled:
            fill = edge = theme.mix(theme.color(palette, "accent"), ink, shade)
            ink = icon_ink = palette.base().color()
        if self.hasFocus():
            edge = theme.color(palette, "text" if self._variant == "filled" else "accent")
        left = self._padding if self._labelled else (self.width() - icons.SIZE) // 2
        with QPainter(self) as painter:
            paint_box(painter, self.rect(), fill, edge)
            if self.icon_name:
                place = QRect(left, (self.height() - icons.SIZE) // 2, icons.SIZE, icons.SIZE)
                icons.paint(painter, self.icon_name, place, icon_ink)
                left += icons.SIZE + self._GAP
            if self._labelled:
                place = self.rect().adjusted(left, 0, -self._padding, 0)
                text = self.fontMetrics().elidedText(self._name, self.elide, place.width())
                painter.setPen(ink)
                painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)


class ButtonFlow(QWidget):
    """A row of buttons that wraps. It is hidden while it has none."""

    _GAP = 6

    def __init__(self) -> None:
        super().__init__()
        self._buttons: list[Button] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.hide()

    def set_buttons(self, buttons: list[Button]) -> None:
        for old in self._buttons:
            discard(old)
        self._buttons = buttons
        for button in buttons:
            button.setParent(self)
            button.show()
        self.setVisible(bool(buttons))
        self._arrange()
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(100, self._buttons[0].sizeHint().height() if self._buttons else 0)

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def _arrange(self) -> None:
        for button, place in zip(self._buttons, self._places(self.width()), strict=True):
            button.setGeometry(place)

    def _places(self, width: int) -> list[QRect]:
        """Return each button's rectangle at this width."""
        places = []
        x = 0
        y = 0
        for button in self._buttons:
            size = button.sizeHint()
            if x and x + size.width() > width:
                x = 0
                y = y + size.height() + self._GAP
            places.append(QRect(x, y, min(size.width(), width), size.height()))
            x += size.width() + self._GAP
        return places


def discard(widget: QWidget) -> None:
    """Remove a widget, safely even from one of its own signals."""
    widget.hide()
    widget.deleteLater()
