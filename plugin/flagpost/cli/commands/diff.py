"""`flagpost diff`."""

import click

from flagpost.api import DetailedChange, DetailedDiff, Patch, Span
from flagpost.cli import scene_rows, wording
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.workspace.roots import project_path


@click.command("diff")
@click.argument("old", metavar="ID")
@click.argument("new", metavar="[ID]", required=False)
@click.option("--objects", is_flag=True, help="List what changed in each scene, by object.")
@click.option("--patch", is_flag=True, help="Print a unified diff of the text files.")
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=non_empty,
    metavar="PATH",
    help="Compare only this file or folder, named from the project's root.",
)
@click.option("--turn", is_flag=True, help="Compare a message's checkpoint with its turn's result.")
@shared_options()
@click.pass_obj
def command(
    invocation: Invocation,
    old: str,
    new: str | None,
    objects: bool,
    patch: bool,
    paths: tuple[str, ...],
    turn: bool,
) -> None:
    """List the changes from a checkpoint to now, or to another."""
    console = invocation.console
    if turn and new is not None:
        raise click.UsageError("--turn compares a message with its own result, so it takes one ID.")
    if objects and patch and not console.json:
        raise click.UsageError("Use either --objects or --patch. Only --json can hold both.")
    root, span = invocation.root(), Span(old, new, turn)
    chosen = [project_path(root, path) for path in paths]
    changes = call(root, DetailedDiff(span, chosen, objects, origins=console.json)).changes
    listed = [scene_rows.change_object(change, objects=objects) for change in changes]
    if patch:
        text = call(root, Patch(span, chosen)).text
        console.document(text, exact=True)
        console.data(changes=listed, patch=text)
    elif console.json:
        console.data(changes=listed)
    elif not changes:
        console.note("No changes.")
    else:
        _show(console, changes)


def _show(console: Console, changes: list[DetailedChange]) -> None:
    """Print a row for each change, and one for both halves of a move."""
    moved_away = {change.moved_from for change in changes}
    for change in changes:
        kind, name = str(change.kind), wording.path(change)
        if change.moved_from:
            kind, name = "moved", f"{change.moved_from} -> {name}"
            if change.kind == "modified" and change.path not in moved_away:
                name += "  (replacing another file)"
        elif change.path in moved_away:
            if change.kind == "deleted":
                continue
            kind = "added"
        console.say(f"{kind:8}  {name}")
        scene_rows.show_objects(console, change)
