"""`flagpost export`."""

import click

from flagpost.api import Export
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, absolute_path, non_empty, shared_options


@click.command("export")
@click.argument("identifier", metavar="ID", type=non_empty)
@click.argument("directory", metavar="DIR", type=absolute_path)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, identifier: str, directory: str) -> Exit:
    """Write a checkpoint or a snapshot into a new or empty folder."""
    console = invocation.console
    result = call(invocation.root(), Export(identifier, directory))
    console.note(*wording.section("Not in this snapshot", wording.skipped_lines(result.skipped)))
    console.note(*wording.section("Not exported, as the stored copy is damaged", result.damaged))
    console.say(f"Exported {wording.files_and_size(result.files, result.size)}, to {directory}")
    console.data(
        folder=directory,
        files=result.files,
        size=result.size,
        skipped=wording.skipped_objects(result.skipped),
        damaged=result.damaged,
    )
    return Exit.SKIPPED if result.damaged else Exit.DONE
