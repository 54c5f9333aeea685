"""`flagpost send`."""

from pathlib import Path

import click

from flagpost.agents import ASSISTANTS
from flagpost.api import NOT_RECORDED, Answer, ReplyGrew, Send, Sent, Stop
from flagpost.base.values import Event, Part
from flagpost.cli import opening, wording
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.cli.invocation import Exit, Invocation, shared_options
from flagpost.errors import NotSent


@click.command("send")
@click.argument("text")
@click.option("--anyway", is_flag=True, help="Send even if saving or the checkpoint fails.")
@click.option("--assistant", metavar="NAME", help=f"{', '.join(ASSISTANTS)} or custom.")
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation, text: str, anyway: bool, assistant: str | None) -> Exit:
    """Take a checkpoint, then send a prompt and stream the reply.

    TEXT that starts with ! is run by your shell in the project's root. Ctrl+C stops the turn.
    """
    root = invocation.root()
    opening.prepare_first_snapshot(invocation, root)
    try:
        attended = invocation.console.can_ask()
        request = Send(
            text,
            invocation.conversation,
            anyway,
            assistant=assistant,
            attended=attended,
            check=True,
        )
        sent = send(invocation.console, root, request)
    except NotSent as error:
        raise NotSent(f"{error} To send it regardless, add --anyway.") from error
    return Exit.SKIPPED if sent.skipped else Exit.DONE


def send(console: Console, root: Path, request: Send) -> Sent:
    """Run a turn, printing its reply as it grows and then its outcome."""
    reply = _ReplyPrinter(console)
    try:
        sent = call(root, request, reply.follow)
    finally:
        reply.end_line()
    console.note(*sent.mentions, *wording.section("Skipped", wording.skipped_lines(sent.skipped)))
    if sent.outcome is None:
        console.note(f"Kept as note {wording.short_id(sent.id)}.")
    else:
        unknown = any(each.startswith(NOT_RECORDED) for each in sent.mentions)
        changes = "its changes are unknown" if unknown else wording.tally(sent.changes)
        console.note(f"Turn {wording.short_id(sent.id)} {sent.outcome}: {changes}.")
    console.note(*wording.section("Newly broken", wording.problem_lines(sent.problems)))
    console.data(
        id=sent.id,
        conversation=sent.conversation,
        skipped=wording.skipped_objects(sent.skipped),
        mentions=sent.mentions,
        outcome=sent.outcome,
        changes=wording.change_objects(sent.changes),
        problems=wording.problem_objects(sent.problems),
    )
    return sent


class _ReplyPrinter:
    """Prints a reply as it grows."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._end = (0, 0)  # the part and offset that have been printed
        self._mid_line = False
        self._error = False

    def follow(self, event: Event) -> Answer | Stop | None:
        """Print an event's part of the reply, and return the user's answer if it was a question."""
        if not isinstance(event, ReplyGrew):
            return None
        part = event.part
        if part.kind in ("text", "output", "error"):
            self._stream(event)
        elif part.kind != "thought":
            self.end_line()
            if part.kind == "permission" and part.status == "pending":
                return self._ask(part)
            if part.kind in ("notice", "plan"):
                self._console.note(*part.text.splitlines())
            elif part.status not in ("pending", "in_progress"):
                self._console.note(f"[{part.status}] {part.title}")
        return None

    def _ask(self, part: Part) -> Answer | Stop:
        self._console.note(f"The assistant asks: {part.title}", *part.text.splitlines())
        yes = self._console.ask_yes_no("Allow it once?")
        fitting = [choice for choice in part.choices if choice.allows == yes]
        once = [choice for choice in fitting if not choice.lasting]
        return Answer(part.id, once[0].id) if once else Stop()

    def _stream(self, event: ReplyGrew) -> None:
        text = event.part.text
        # Printed text cannot be taken back, so whatever does not continue it starts a new line.
        if (event.index, event.offset) != self._end:
            self.end_line()
        self._error = event.part.kind == "error"
        self._console.relay(text, error=self._error)
        self._end = (event.index, event.offset + len(text))
        self._mid_line = not text.endswith("\n")

    def end_line(self) -> None:
        if self._mid_line:
            self._console.relay("\n", error=self._error)
            self._mid_line = False
