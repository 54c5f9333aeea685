"""`flagpost undo-restore`."""

import click

from flagpost.api import UndoRestore
from flagpost.cli import restoring
from flagpost.cli.invocation import Invocation, shared_options


@click.command("undo-restore")
@click.option("--dry-run", is_flag=True, help="Show the plan and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation, dry_run: bool, yes: bool) -> None:
    """Undo the conversation's newest restore."""
    request = UndoRestore(invocation.conversation, dry_run)
    restoring.run_restore(invocation.console, invocation.root(), request, yes=yes)
