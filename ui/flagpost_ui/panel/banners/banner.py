"""A problem or a remark, shown in place with its ways out."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, ButtonFlow, Card, Glyph
from flagpost_ui.widgets.labels import TextBlock

Choice: TypeAlias = tuple[str, Callable[[], object]]


class Banner(Card):
    """A tinted card with a sentence and buttons. It is hidden until it has something to say."""

    def __init__(self, name: str, tone: theme.Tone, icon: str = "warning") -> None:
        super().__init__(tone, fill=0.1, edge=0.4)
        self._text = TextBlock(name, most=6)
        self._text.setFont(theme.small(self.font()))
        self._choices = ButtonFlow()
        self._dismiss = Button(self.tr("Dismiss"), "close", labelled=False)
        self._dismiss.setFixedSize(18, 18)
        self._dismiss.clicked.connect(self.hide)
        self._body = body = QVBoxLayout()
        body.setSpacing(6)
        body.addWidget(self._text)
        body.addWidget(self._choices)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 8, 8, 8)
        layout.setSpacing(7)
        layout.addWidget(Glyph(icon, tone), 0, Qt.AlignmentFlag.AlignTop)
        layout.addLayout(body, 1)
        layout.addWidget(self._dismiss, 0, Qt.AlignmentFlag.AlignTop)
        self.hide()

    def attach(self, widget: QWidget) -> None:
        """Add a widget under the text."""
        self._body.addWidget(widget)

    def say(self, text: str, choices: Sequence[Choice] = ()) -> None:
        """Show the banner with this text.

        Any choice also closes the banner. With none, it can be dismissed.
        """
        self._text.setPlainText(text)
        self._choices.set_buttons([self._button(*choice) for choice in choices])
        self._dismiss.setVisible(not choices)
        self.show()

    def _button(self, title: str, action: Callable[[], object]) -> Button:
        button = Button(title, variant="outlined")
        button.clicked.connect(self.hide)
        button.clicked.connect(lambda: action())
        return button
