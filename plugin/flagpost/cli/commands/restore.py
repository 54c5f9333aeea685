"""`flagpost restore`."""

from typing import get_args

import click

from flagpost.api import Restore
from flagpost.base.values import Mode
from flagpost.cli import restoring
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.workspace.roots import project_path


@click.command("restore")
@click.argument("identifier", metavar="ID")
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode)),
    default="both",
    show_default=True,
    help="Put back the files, archive the messages, or both.",
)
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=non_empty,
    metavar="PATH",
    help="Revert only this file or folder, named from the project's root.",
)
@click.option(
    "--keep-my-edits",
    is_flag=True,
    help="Undo only the turns. Edits in other programs during a turn count as the turn's.",
)
@click.option(
    "--skip-damaged", is_flag=True, help="Leave alone the files whose stored copy is damaged."
)
@click.option("--dry-run", is_flag=True, help="Show the plan and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options(conversation=True)
@click.pass_obj
def command(
    invocation: Invocation,
    identifier: str,
    mode: Mode,
    paths: tuple[str, ...],
    keep_my_edits: bool,
    skip_damaged: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Put the project back to just before a message.

    What is there now goes into a safety snapshot first, and undo-restore brings it back.
    """
    root = invocation.root()
    request = Restore(
        identifier,
        mode,
        dry_run,
        conversation=invocation.conversation,
        paths=[project_path(root, path) for path in paths],
        keep_my_edits=keep_my_edits,
        skip_damaged=skip_damaged,
        read_all=dry_run,
    )
    restoring.run_restore(invocation.console, root, request, yes=yes)
