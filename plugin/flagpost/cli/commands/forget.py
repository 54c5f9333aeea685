"""`flagpost forget`."""

from pathlib import Path

import click

from flagpost.api import Forget, Projects
from flagpost.base.paths import same_folder
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, former_root, shared_options
from flagpost.errors import FlagpostError


@click.command("forget")
@click.argument("directory", metavar="[DIR]", type=former_root, required=False)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, directory: str | None, yes: bool) -> None:
    """Delete a project's whole history for good, leaving its files.

    DIR need not exist any more. Without it, this project is meant.
    """
    console = invocation.console
    root = Path(directory) if directory else invocation.root()
    projects = call(None, Projects()).projects
    known = next((each for each in projects if same_folder(each.root, root)), None)
    if known is None:
        raise FlagpostError(f"There is no history for {root}; `flagpost projects` lists them.")
    history = f"history of {known.root} ({wording.size(known.size)})"
    if not yes:
        plan = [
            f"The whole {history} will go for good: conversations, checkpoints, pinned ones too, "
            "and safety snapshots. No file of the project changes."
        ]
        console.confirm(plan, "Forget it?", has_dry_run=False)
    # Through the project's own service, if it runs: Windows cannot delete what that has open.
    call(root, Forget(known.id))
    console.say(f"Deleted the {history}.")
    console.data(root=known.root, size=known.size)
