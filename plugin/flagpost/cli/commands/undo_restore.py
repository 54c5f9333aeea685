"""`flagpost undo-restore`."""

import click

from flagpost.api import UndoRestore
from flagpost.cli import restoring
from flagpost.cli.invocation import Invocation, shared_options


@click.command("undo-restore")
@click.option(
    "--skip-damaged", is_flag=True, help="Leave alone the files whose stored copy is damaged."
)
@click.option("--dry-run", is_flag=True, help="Show the plan and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation, skip_damaged: bool, dry_run: bool, yes: bool) -> None:
    """Undo the conversation's newest restore."""
    request = UndoRestore(
        invocation.conversation, dry_run, skip_damaged=skip_damaged, read_all=dry_run
    )
    restoring.run_restore(invocation.console, invocation.root(), request, yes=yes)
