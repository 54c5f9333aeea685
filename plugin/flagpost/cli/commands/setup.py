"""`flagpost setup`."""

import click

from flagpost.api import Setup
from flagpost.cli import opening, wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.setup.targets import TARGETS, set_up_without_project, target_names


@click.command("setup", epilog=f"TARGET is {target_names()}.")
@click.argument("name", metavar="TARGET", type=non_empty)
@click.option("--remove", is_flag=True, help="Take it out again.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, name: str, remove: bool) -> None:
    """Install an editor's add-on, an assistant's hooks, or a menu entry."""
    name = name.strip().lower()
    target = TARGETS.get(name)
    if target and not target.needs_project:
        result = set_up_without_project(target, remove=remove)
    else:
        root = invocation.root()
        if target and not remove and invocation.console.can_ask():
            opening.prepare_first_snapshot(invocation, root)
        result = call(root, Setup(name, remove))
    console = invocation.console
    if result.changed:
        verb = "Removed Flagpost from" if remove else "Set up Flagpost for"
        console.say(*wording.section(f"{verb} {result.title}", result.changed))
    else:
        console.say(f"Flagpost is {'not' if remove else 'already'} set up for {result.title}.")
    if result.next_step:
        console.say(result.next_step)
    console.note(*result.mentions)
    console.data(
        target=name, changed=result.changed, next_step=result.next_step, mentions=result.mentions
    )
