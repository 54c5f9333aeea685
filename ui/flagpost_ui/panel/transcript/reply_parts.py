"""One widget for each kind of part in a reply."""

import os
from functools import partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.api import Answer
from flagpost.base.values import Choice, Part
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.proposed_edits import diff_lines, without_edits
from flagpost_ui.panel.transcript.prose import Prose
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, ButtonFlow, Card, Remark
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.output_text import OutputText, plain_lines
from flagpost_ui.widgets.styled_text import Style, StyledLine, StyledText

# Laying out more stalls the window. The message's menu copies all of it.
_MOST_CHARACTERS = 32_000
_PLAN_MARKS = {"[ ] ": "○ ", "[>] ": "▸ ", "[x] ": "✓ "}


class PartView(QWidget):
    """The base of the widgets that show one part of a reply."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Part, bool] | None = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(2)

    def show_part(self, part: Part, *, live: bool) -> None:
        """Show the part. It is `live` while its turn runs."""
        if (part, live) != self._shown:
            self._shown = part, live
            self._fill(part, live)
            self.setVisible(bool(part.text.strip()) or part.kind in ("tool", "permission"))

    def reveal(self, revealed: bool) -> None:
        """Unfold for a search, or fold what a search unfolded."""

    def _fill(self, part: Part, live: bool) -> None:
        raise NotImplementedError

    def _tail(self, text: str) -> str:
        """Return the end of a text that is too long to lay out, or else all of it."""
        text = text.rstrip("\r\n")
        # Cutting in big steps lets most updates append.
        step = _MOST_CHARACTERS // 2
        if (cut := (len(text) // step - 1) * step) > 0:
            notice = self.tr("… Copy reply, in the message's menu, has the start.")
            return f"{notice}\n{text[cut:]}"
        return text

    def _add_card(self, card: Card, *widgets: QWidget) -> None:
        layout = QVBoxLayout(card)
        layout.setContentsMargins(9, 6, 6, 6)
        layout.setSpacing(4)
        for widget in widgets:
            layout.addWidget(widget)
        self._layout.addWidget(card)


class _Output(PartView):
    """A command's output, or an error."""

    def __init__(self, *, error: bool) -> None:
        super().__init__()
        self._text = OutputText(self.tr("Error") if error else self.tr("Output"))
        self._text.setFont(theme.small(self.font()) if error else theme.monospace(self.font()))
        card = Card("danger" if error else "text", fill=0.08 if error else 0, edge=0.14)
        self._add_card(card, self._text)

    def _fill(self, part: Part, live: bool) -> None:
        self._text.show_output(self._tail(part.text))


class _Prose(PartView):
    """The assistant's text, as Markdown."""

    def __init__(self, row_actions: RowActions) -> None:
        super().__init__()
        self._text = Prose(self.tr("Reply"), row_actions)
        self._layout.setContentsMargins(7, 3, 4, 3)
        self._layout.addWidget(self._text)

    def _fill(self, part: Part, live: bool) -> None:
        self._text.grow_to(self._tail(part.text))


class _Notice(PartView):
    """A remark from Flagpost inside a reply."""

    def __init__(self) -> None:
        super().__init__()
        self._remark = Remark("info", "")
        self._layout.addWidget(self._remark)

    def _fill(self, part: Part, live: bool) -> None:
        self._remark.label.setText(part.text.strip())


class _Folded(PartView):
    """A thought, a plan or a tool call. Its text is laid out only once it is unfolded."""

    def __init__(self, row_actions: RowActions) -> None:
        super().__init__()
        self._row_actions = row_actions
        self._body: Prose | OutputText | None = None
        self._revealed = False
        self._toggle = Button("", "folded", tone="muted")
        self._toggle.setCheckable(True)
        self._toggle.clicked.connect(row_actions.unfolding)
        self._toggle.clicked.connect(self._show_body)
        self._status = Label(tone="muted")
        self._status.setAlignment(Qt.AlignmentFlag.AlignTrailing | Qt.AlignmentFlag.AlignVCenter)
        self._status.setFont(theme.scaled(self.font(), 0.85))
        line = QHBoxLayout()
        line.setContentsMargins(0, 0, 4, 0)
        line.addWidget(self._toggle)
        line.addStretch()
        line.addWidget(self._status)
        self._layout.addLayout(line)

    def reveal(self, revealed: bool) -> None:
        if self._revealed or (revealed and not self._toggle.isChecked()):
            self._revealed = revealed
            self._toggle.setChecked(revealed)
            self._show_body()

    def _fill(self, part: Part, live: bool) -> None:
        titles = {"thought": self.tr("Thinking"), "plan": self.tr("Plan")}
        title = titles.get(part.kind) or part.title[:1000].strip() or self.tr("Tool call")
        self._toggle.rename(
            " ".join(title.replace(f"{self._row_actions.root}{os.sep}", "").split())
        )
        self._toggle.explain(title)
        status, self._status.tone = self._describe_state(part, live)
        self._status.setText(status)
        self._status.setFixedWidth(self._status.sizeHint().width())
        self._show_body()

    def _describe_state(self, part: Part, live: bool) -> tuple[str, theme.Tone]:
        if part.kind == "plan":
            entries = [line[:4] for line in part.text.splitlines() if line[:4] in _PLAN_MARKS]
            return self.tr("{0} of {1} done").format(entries.count("[x] "), len(entries)), "muted"
        match part.status:
            case "completed":
                return self.tr("Done"), "muted"
            case "failed":
                return self.tr("Failed"), "danger"
            case "":
                return "", "muted"
            case _ if not live:
                return self.tr("Not finished"), "muted"
            case "pending":
                return self.tr("Waiting"), "accent"
            case _:
                return self.tr("Running…"), "accent"

    def _show_body(self) -> None:
        unfolded = self._toggle.isChecked()
        self._toggle.icon_name = "unfolded" if unfolded else "folded"
        self._toggle.update()
        if unfolded and self._shown:
            part = self._shown[0]
            self._body = self._body or self._make_body(part)
            text = self._tail(part.text) or part.title
            if part.kind == "plan":
                lines = text.splitlines()
                text = "\n".join(_PLAN_MARKS.get(each[:4], each[:4]) + each[4:] for each in lines)
            if isinstance(self._body, Prose):
                self._body.grow_to(text)
            else:
                self._body.show_output(text)
        if self._body and (card := self._body.parentWidget()):
            card.setVisible(unfolded)

    def _make_body(self, part: Part) -> Prose | OutputText:
        name = self.tr("Details")
        body = Prose(name, self._row_actions) if part.kind == "thought" else OutputText(name)
        font = self.font()
        body.setFont(theme.monospace(font) if part.kind == "tool" else theme.small(font))
        self._add_card(Card(edge=0.14), body)
        return body


class _Permission(PartView):
    """An assistant's request for permission, with its choices.

    No choice stands out or takes the focus, so no stray key can answer.
    """

    def __init__(self, row_actions: RowActions) -> None:
        super().__init__()
        self._row_actions = row_actions
        self._choices: tuple[Choice, ...] = ()
        self._heading = Label()
        self._heading.setFont(theme.scaled(self.font(), 0.92, bold=True))
        self._request = StyledText(self.tr("Permission request"), most=16)
        self._request.setFont(theme.monospace(self.font()))
        self._buttons = ButtonFlow()
        self._card = Card("warning", fill=0.06, edge=0.35)
        self._add_card(self._card, self._heading, self._request, self._buttons)

    def _fill(self, part: Part, live: bool) -> None:
        asking = live and part.status == "pending"
        question = self.tr("The assistant asks for permission")
        self._heading.setText(question if asking else _verdict(part))
        self._card.tone = "warning" if asking else "faint"
        self._card.update()
        # An answered request has no edits. Its diff stays, so that nothing below it moves.
        if part.status == "pending" or not self._request.lines:
            self._request.show_lines(self._describe(part), follow=False)
        if part.choices != self._choices:
            self._choices = part.choices
            self._buttons.set_buttons([self._button(part.id, each) for each in part.choices])
        self._enable_choices(asking)

    def _describe(self, part: Part) -> list[StyledLine]:
        """Return what is asked for. It is read from its start, so it is cut at the end."""
        root = self._row_actions.root
        lines = plain_lines(_request(without_edits(part, root) if part.edits else part))
        for edit in part.edits:
            lines += diff_lines(edit, root)
        room = _MOST_CHARACTERS
        for count, ((text, style),) in enumerate(lines):
            if len(text) > room:
                notice = self.tr("… The rest is too long to show here.")
                return [*lines[:count], [(text[:room], style)], [(notice, Style(bold=True))]]
            room = max(0, room - len(text) - 1)
        return lines

    def _button(self, request: str, choice: Choice) -> Button:
        button = Button(choice.name, variant="outlined")
        button.elide = Qt.TextElideMode.ElideRight
        button.explain(f"{choice.name}\n{choice.description}".strip())
        button.clicked.connect(partial(self._answer, Answer(request, choice.id)))
        return button

    def _enable_choices(self, allowed: bool) -> None:
        if not allowed and self._buttons.isAncestorOf(self.window().focusWidget() or self):
            # Else Qt hands the focus to the next button, which may be another request's.
            self._row_actions.focus_released.emit()
        self._buttons.setEnabled(allowed)

    def _answer(self, answer: Answer, _checked: bool = False) -> None:
        self._enable_choices(False)
        self._row_actions.send(answer, self, lambda _: None, self._ask_again)

    def _ask_again(self) -> None:
        if self._shown:
            self._fill(*self._shown)


def _verdict(permission: Part) -> str:
    match permission.status:
        case "allowed":
            return QCoreApplication.translate("Permission", "Allowed")
        case "refused":
            return QCoreApplication.translate("Permission", "Refused")
        case _:
            return QCoreApplication.translate("Permission", "Not answered")


def _request(permission: Part) -> str:
    """Return what a permission request asks for, with its title once.

    Agents often repeat the title as the text's first line.
    """
    title = permission.title.strip()
    text = permission.text.strip()
    text = text.removeprefix(f"{title}\n")
    repeated = text.partition("\n")[0] in (title, f"command: {title}")
    return text if repeated else f"{title}\n{text}".strip()


def collapse_permission(part: Part) -> Part:
    """Turn a permission request into one folded line, for a turn that has ended.

    Any sooner, the next request's buttons would slide under the pointer.
    """
    if part.kind != "permission":
        return part
    return Part("tool", _request(part), title=f"{_verdict(part)}: {part.title}".rstrip(": "))


def make_part(part: Part, row_actions: RowActions) -> PartView:
    """Return an empty widget for this kind of part."""
    match part.kind:
        case "output" | "error":
            return _Output(error=part.kind == "error")
        case "text":
            return _Prose(row_actions)
        case "notice":
            return _Notice()
        case "permission":
            return _Permission(row_actions)
        case "thought" | "plan" | "tool":
            return _Folded(row_actions)
