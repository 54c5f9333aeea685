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
    return QColor.fromRgbF(
        under.redF() + (over.redF() - under.redF()) * share,
        under.greenF() + (over.greenF() - under.greenF()) * share,
        under.blueF() + (over.blueF() - under.blueF()) * share,
    )


def is_dark(palette: QPalette) -> bool:
    text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.WindowText)
    return palette.window().color().lightness() < text.lightness()


def color(palette: QPalette, tone: Tone) -> QColor:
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
            return QColor(_SIGNALS[tone][dark])


def wash(palette: QPalette, tone: Tone, strength: float) -> QColor:
    """A see-through tint, for fills and hairlines on any background."""
    tint = color(palette, tone)
    tint.setAlphaF(strength)
    return tint


def keep_text_bare(panel: QWidget) -> None:
    """A host's style sheet would box and fill the text that sits on the panel's own cards."""
    if panel.testAttribute(Qt.WidgetAttribute.WA_StyleSheet) and not panel.styleSheet():
        bare = "{ background: transparent; border: 0; padding: 0 }"
        panel.setStyleSheet(f"GrowingText, Label, MarkdownView {bare}")


def scaled(font: QFont, factor: float, *, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(QFontInfo(font).pointSizeF() * factor)
    if bold:
        result.setWeight(QFont.Weight.DemiBold)
    return result


def small(font: QFont) -> QFont:
    return scaled(font, 0.92)


def monospace(font: QFont) -> QFont:
    result = small(font)
    result.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
    result.setStyleHint(QFont.StyleHint.Monospace)
    return result
