"""`flagpost fork`."""

import click

from flagpost.api import Fork
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options


@click.command("fork")
@click.argument("identifier", metavar="ID", type=non_empty)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, identifier: str) -> None:
    """Start a new conversation with the messages before this one."""
    forked = call(invocation.root(), Fork(identifier))
    invocation.console.say(
        f"Forked into conversation {wording.short_id(forked.conversation)}, "
        "which is now the latest. No file was changed."
    )
    invocation.console.data(conversation=forked.conversation, text=forked.text)
