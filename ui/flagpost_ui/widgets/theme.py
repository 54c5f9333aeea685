"""Colours and fonts, derived from a widget's own palette when it is painted.

Nothing here sets a style or a palette, so the panel follows its host, also when that changes.
"""

from typing import Literal, TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QPalette
from PySide6.QtWidgets import QWidget

Tone: TypeAlias = Literal["text", "muted", "faint", "accent", "good", "warning", "danger"]

RADIUS = 6

# On a light window, then on a dark one. A palette has no roles for these.
_SIGNALS = {
    "good": ("#1c7a3c", "#6cc887"),
    "warning": ("#946000", "#e3b04b"),
    "danger": ("#bf3530", "#f28b82"),
}


def mix(under: QColor, over: QColor, share: float) -> QColor:
    """Blend two colours. `share` is how much of `over` there is, from 0 to 1."""
    return QColor.fromRgbF(
        under.redF() + (over.redF() - under.redF()) * share,
        under.greenF() + (over.greenF() - under.greenF()) * share,
        under.blueF() + (over.blueF() - under.blueF()) * share,
    )


def is_dark(palette: QPalette) -> bool:
    """Return whether a palette has light text on a dark window."""
    text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.WindowText)
    return palette.window().color().lightness() < text.lightness()


def color(palette: QPalette, tone: Tone) -> QColor:
    """Return a tone's colour in this palette."""
    window = palette.window().color()
    text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.WindowText)
    dark = is_dark(palette)
    match tone:
        case "text":
            return text
        case "muted":
            return mix(window, text, 0.64)
        case "faint":
            return mix(window, text, 0.42)
        case "accent":
            highlight = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
            return mix(highlight, text, 0.25 if dark else 0.1)
        case _:
            on_light, on_dark = _SIGNALS[tone]
            return QColor(on_dark if dark else on_light)


def tint(palette: QPalette, tone: Tone, strength: float) -> QColor:
    """Return a see-through tint, for fills and hairlines on any background."""
    result = color(palette, tone)
    result.setAlphaF(strength)
    return result


def exempt_text_from_style_sheet(panel: QWidget) -> None:
    """Stop a host's style sheet from boxing and filling the text on the panel's cards."""
    if panel.testAttribute(Qt.WidgetAttribute.WA_StyleSheet) and not panel.styleSheet():
        bare = "{ background: transparent; border: 0; padding: 0 }"
        panel.setStyleSheet(f"GrowingText, Label, MarkdownView {bare}")


def scaled(font: QFont, factor: float, *, bold: bool = False) -> QFont:
    """Return a copy of a font at a multiple of its size."""
    result = QFont(font)
    result.setPointSizeF(QFontInfo(font).pointSizeF() * factor)
    if bold:
        result.setWeight(QFont.Weight.DemiBold)
    return result


def small(font: QFont) -> QFont:
    """Return the font for secondary text."""
    return scaled(font, 0.92)


def monospace(font: QFont) -> QFont:
    """Return the system's fixed-width font, at the size of secondary text."""
    result = small(font)
    result.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
    result.setStyleHint(QFont.StyleHint.Monospace)
    return result
