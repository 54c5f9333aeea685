"""`flagpost undo-turn`."""

import click

from flagpost.api import UndoTurn
from flagpost.cli import restoring
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.workspace.roots import project_path


@click.command("undo-turn")
@click.argument("identifier", metavar="ID")
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=non_empty,
    metavar="PATH",
    help="Undo it only in this file or folder, named from the project's root.",
)
@click.option(
    "--skip-damaged", is_flag=True, help="Leave alone the files whose stored copy is damaged."
)
@click.option("--dry-run", is_flag=True, help="Show the plan and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options()
@click.pass_obj
def command(
    invocation: Invocation,
    identifier: str,
    paths: tuple[str, ...],
    skip_damaged: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Undo one message's turn, and keep all the rest.

    Later turns and your own edits stay. If they conflict with it, nothing is changed.
    """
    root = invocation.root()
    request = UndoTurn(
        identifier,
        [project_path(root, path) for path in paths],
        dry_run,
        skip_damaged=skip_damaged,
        read_all=dry_run,
    )
    restoring.run_restore(invocation.console, root, request, yes=yes)
