"""`flagpost uninstall`."""

import shutil
import sys
from pathlib import Path

import click

from flagpost.api import Forget, Projects
from flagpost.cli import installation, wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, shared_options
from flagpost.errors import FlagpostError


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
    if (program := _unpacked_folder()) and installation.is_in_use(program):
        raise FlagpostError("Flagpost is in use. Close its windows, and run this again.")
    projects = call(None, Projects()).projects
    # The history of a folder that has gone may be the only copy of that game.
    doomed = [each for each in projects if delete_histories and not each.missing]
    if not yes:
        size = wording.size(sum(each.size for each in (doomed if delete_histories else projects)))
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
    for each in projects:
        if each in doomed:
            call(Path(each.root), Forget(each.id))
            console.say(f"Deleted the history of {each.root}.")
        elif each.missing:
            console.say(f"{each.root} is not there, so its history and any hooks in it stay.")
    kept = sorted({str(Path(each.store).parent) for each in projects if each not in doomed})
    for folder in kept:
        console.say(f"Your histories are kept in {folder}")
    console.note(*problems)
    console.data(changed=changed, kept=kept, problems=problems)
    if program:
        console.say("Flagpost is uninstalled. You can delete the file that you downloaded.")
        shutil.rmtree(program)
    return Exit.UNFINISHED if problems else Exit.DONE
