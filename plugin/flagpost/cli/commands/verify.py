"""`flagpost verify`."""

import click

from flagpost.api import Verify
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, shared_options


@click.command("verify")
@shared_options()
@click.pass_obj
def command(invocation: Invocation) -> Exit:
    """Read back every stored byte and check it."""
    console = invocation.console
    result = call(invocation.root(), Verify())
    intact = not (result.problems or result.damage)
    for damage in result.damage:
        title = f"Damaged in {wording.short_id(damage.id)} ({damage.label})"
        console.say(*wording.section(title, damage.paths))
    console.note(*result.problems)
    checked = f"{wording.count(result.snapshots, 'snapshot')}, {wording.size(result.size)}"
    console.say(f"Checked {checked}: {'all is well' if intact else 'the history is damaged'}.")
    console.data(
        ok=intact,
        snapshots=result.snapshots,
        size=result.size,
        problems=result.problems,
        damage=[
            {"id": item.id, "label": item.label, "paths": item.paths} for item in result.damage
        ],
    )
    return Exit.DONE if intact else Exit.FAILED
