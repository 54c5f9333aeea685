"""`flagpost pin`."""

import click

from flagpost.api import Pin
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options


@click.command("pin")
@click.argument("identifier", metavar="ID", type=non_empty)
@click.option("--remove", is_flag=True, help="Unpin it, so that it can expire again.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, identifier: str, remove: bool) -> None:
    """Keep a checkpoint in History, so that it never expires."""
    call(invocation.root(), Pin(identifier, not remove))
    invocation.console.say(f"{'Unpinned' if remove else 'Pinned'} {identifier}.")
    invocation.console.data(pinned=not remove)
