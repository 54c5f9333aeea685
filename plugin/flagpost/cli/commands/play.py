"""`flagpost play`."""

import click

from flagpost.api import Play, PlayStarted
from flagpost.base.values import Event
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.workspace.roots import project_path


@click.command("play")
@click.argument("identifier", metavar="ID", type=non_empty)
@click.option("--game", metavar="FOLDER", help="Which of several Godot projects to play.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, identifier: str, game: str | None) -> None:
    """Play a checkpoint in a copy, without restoring it."""
    console, root = invocation.console, invocation.root()

    def on_event(event: Event) -> None:
        if isinstance(event, PlayStarted):
            console.note(*wording.section("Not in the copy", wording.skipped_lines(event.left_out)))
            console.note("Playing. Close the game, or press Ctrl+C, to end it.")

    folder = None if game is None else project_path(root, game)
    played = call(root, Play(identifier, folder), on_event)
    console.say(*played.output.splitlines(), f"The game ended with status {played.status}.")
    console.data(
        status=played.status, output=played.output, skipped=wording.skipped_objects(played.left_out)
    )
