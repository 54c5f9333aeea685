"""`flagpost cleanup`."""

import click

from flagpost.api import Cleaned, Cleanup
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options


@click.command("cleanup")
@click.option("--dry-run", is_flag=True, help="Say what would go and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, dry_run: bool, yes: bool) -> None:
    """Remove expired checkpoints and scratch copies, and free their space."""
    console = invocation.console
    root = invocation.root()
    result = call(root, Cleanup(dry_run=dry_run or not yes, copies=True))
    if not (result.checkpoints or result.safety_snapshots or result.conversations or result.freed):
        console.say("There is nothing to clean up.")
    elif dry_run:
        console.say(_describe_plan(result), "This was a dry run.")
    else:
        if not yes:
            console.confirm([_describe_plan(result)], "Clean up?")
            result = call(root, Cleanup(copies=True))
        console.say(f"Removed {_describe_counts(result)}, and freed {wording.size(result.freed)}.")
    console.data(
        done=not dry_run,
        checkpoints=result.checkpoints,
        safety_snapshots=result.safety_snapshots,
        conversations=result.conversations,
        freed=result.freed,
        copies=result.copies,
    )


def _describe_plan(result: Cleaned) -> str:
    return (
        f"{_describe_counts(result)} will go for good, freeing about {wording.size(result.freed)}."
    )


def _describe_counts(result: Cleaned) -> str:
    safety = wording.count(result.safety_snapshots, "safety snapshot")
    snapshots = f"{wording.count(result.checkpoints, 'checkpoint')} and {safety}"
    if result.copies:
        snapshots = f"{wording.size(result.copies)} of scratch copies, {snapshots}"
    if result.conversations:
        return f"{wording.count(result.conversations, 'conversation')}, {snapshots}"
    return snapshots
