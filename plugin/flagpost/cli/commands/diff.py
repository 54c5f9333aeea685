"""`flagpost diff`."""

import click

from flagpost.api import Diff, Patch, Span
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options


@click.command("diff")
@click.argument("old", metavar="ID")
@click.argument("new", metavar="[ID]", required=False)
@click.option("--patch", is_flag=True, help="Print a unified diff of the text files.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, old: str, new: str | None, patch: bool) -> None:
    """List the changes from a checkpoint to now, or to another."""
    console = invocation.console
    changes = call(invocation.root(), Diff(old, new)).changes
    if patch:
        text = call(invocation.root(), Patch(Span(old, new))).text
        console.document(text, exact=True)
        console.data(changes=wording.change_objects(changes), patch=text)
        return
    console.say(*(f"{change.kind:8}  {wording.path(change)}" for change in changes))
    if not changes and not console.json:
        console.note("No changes.")
    console.data(changes=wording.change_objects(changes))
