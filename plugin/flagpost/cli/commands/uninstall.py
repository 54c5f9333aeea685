"""`flagpost uninstall`."""

import shutil
import sys
from pathlib import Path

import click

from flagpost.api import Forget, Projects
from flagpost.cli import installation, wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, shared_options


def _unpacked_folder() -> Path | None:
    """Return the folder that the Linux download unpacked itself into, if this runs from there."""
    python = Path(sys.executable)
    return python.parents[2] if python.match("flagpost-program/program/bin/python3") else None


@click.command("uninstall")
@click.option("--delete-histories", is_flag=True, help="Also delete every history, for good.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, delete_histories: bool, yes: bool) -> int:
    """Remove Flagpost's hooks from every project, and its menu entry. Histories are kept."""
    console = invocation.console
    projects = call(None, Projects()).projects
    if not yes:
        size = wording.size(sum(each.size for each in projects))
        fate = "will go for good" if delete_histories else "will be kept"
        plan = [
            "Flagpost's hooks will leave every project, and its services will stop.",
            f"The histories ({size}) {fate}.",
        ]
        console.confirm(plan, "Uninstall?", has_dry_run=False)
    installation.stop_services()
    changed, problems = installation.withdraw()
    if changed:
        console.say(*wording.section("Removed Flagpost from", changed))
    if delete_histories:
        for each in projects:
            call(Path(each.root), Forget(each.id))
            console.say(f"Deleted the history of {each.root}.")
    kept = [] if delete_histories else sorted({str(Path(each.store).parent) for each in projects})
    for folder in kept:
        console.say(f"Your histories are kept in {folder}")
    console.note(*problems)
    console.data(changed=changed, kept=kept, problems=problems)
    if program := _unpacked_folder():
        console.say("Flagpost is uninstalled. You can delete the file that you downloaded.")
        shutil.rmtree(program)
    return Exit.UNFINISHED if problems else Exit.DONE
