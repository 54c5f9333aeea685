"""The assistant's model, its use of context and its cost, as far as it reports them."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from flagpost.api import AssistantState, ContextUse
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import tooltip

_NEARLY_FULL = 80  # percent; agents begin to summarise their context soon after


class Usage(QWidget):
    """A small line beside the assistant's menus. The model's name gives way first."""

    def __init__(self) -> None:
        super().__init__()
        self.setFont(theme.scaled(self.font(), 0.85))
        self._model = Label(tone="muted")
        self._figures = Label(tone="muted")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 0, 4, 0)
        layout.addWidget(self._model, 1)
        layout.addWidget(self._figures)

    def show_state(self, state: AssistantState) -> None:
        model = _model_name(state)
        self._model.setText(model)
        self._model.setToolTip(tooltip(self.tr("Model: {0}").format(model) if model else ""))
        self._show_context(state.context or ContextUse(0, 0))

    def _show_context(self, context: ContextUse) -> None:
        locale = self.locale()
        short, long = [], []
        percent = min(100, 100 * context.used // context.size) if context.size > 0 else 0
        if context.size > 0:
            short.append(self.tr("Context {0}%").format(percent))
            tokens = self.tr("The assistant's context holds {0} of {1} tokens")
            long.append(tokens.format(f"{context.used:,}", f"{context.size:,}"))
        if context.cost is not None:
            amount = locale.toString(float(context.cost), "f", 2)
            short.append(
                f"${amount}" if context.currency == "USD" else f"{amount} {context.currency}"
            )
            long.append(self.tr("By its own count, its session has cost {0}").format(short[-1]))
        self._figures.tone = "warning" if percent >= _NEARLY_FULL else "muted"
        self._figures.setText(" · ".join(short))
        self._figures.setMinimumWidth(self._figures.sizeHint().width())
        self._figures.setToolTip(tooltip("\n".join(long)))
        self._figures.setAccessibleDescription(". ".join(long))


def _model_name(state: AssistantState) -> str:
    for option in state.options:
        if option.category == "model" and isinstance(option.value, str):
            return next((c.name for c in option.choices if c.id == option.value), option.value)
    return ""
