"""`flagpost bisect`."""

import os

import click
import msgspec

from flagpost.api import Bisect, Bisected, Suspect, Tried
from flagpost.base.values import Event
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.errors import FlagpostError

_NO_CULPRIT = {
    "unsure": "Any of these may have broken it: the states between them were skipped or are gone.",
    "not_broken": "The newest state that could be judged is good, so there is nothing to find.",
    "always_broken": (
        "The oldest state that could be judged is bad already. "
        "Name an earlier one with --good ID, or another --conversation."
    ),
    "all_skipped": "Every state was skipped, so nothing is known.",
}


@click.command("bisect")
@click.option(
    "--good", type=non_empty, metavar="ID", help="Begin at this checkpoint, and not at the first."
)
@click.option(
    "--run",
    type=non_empty,
    metavar="CMD",
    help="Judge by this shell command: 0 is good, 125 skips, and others up to 127 are bad.",
)
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation, good: str | None, run: str | None) -> None:
    """Find the turn that broke the project.

    It searches in a scratch copy. With no command it goes by what `flagpost check` finds.
    """
    console = invocation.console

    def on_event(event: Event) -> None:
        if isinstance(event, Tried) and not console.json:
            console.note(f"{event.verdict:4}  {event.title}")

    environment = dict(os.environ) if run else None
    request = Bisect(invocation.conversation, good, run, environment=environment)
    found = call(invocation.root(), request, on_event)
    console.attach(
        culprit=found.culprit and _object(found.culprit),
        runs=found.runs,
        outcome=found.outcome,
        suspects=list(map(_object, found.suspects)),
        problems=msgspec.to_builtins(found.problems),
    )
    if found.culprit is None:
        console.say(*_evidence(found), *map(_line, found.suspects))
        raise FlagpostError(_NO_CULPRIT[found.outcome])
    console.say(f"It broke with {found.culprit.title()}.", *_evidence(found))
    console.say(*_next_steps(found.culprit))
    console.data()


def _object(suspect: Suspect) -> dict[str, object]:
    return {"id": suspect.id, "origin": suspect.origin}


def _line(suspect: Suspect) -> str:
    return f"{wording.short_id(suspect.id or ''):8}  {suspect.title()}"


def _evidence(found: Bisected) -> list[str]:
    problems = [f"{each.path}:{each.line}: {each.text}" for each in found.problems]
    return [f"  {line}" for line in (*problems, *found.output.splitlines())]


def _next_steps(culprit: Suspect) -> list[str]:
    steps = []
    if span := culprit.changes:
        ends = " ".join(wording.short_id(end) for end in (span.old, span.new) if end)
        steps.append(f"To see the changes: flagpost diff {ends}{' --turn' if span.turn else ''}")
    if culprit.id and culprit.can_undo:
        steps.append(f"To undo only that turn: flagpost undo-turn {wording.short_id(culprit.id)}")
    return steps
