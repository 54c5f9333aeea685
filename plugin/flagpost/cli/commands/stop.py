"""`flagpost stop`."""

import click

from flagpost.api import Stop
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options


@click.command("stop")
@shared_options()
@click.pass_obj
def command(invocation: Invocation) -> None:
    """Stop the running turn, or mark a terminal agent's turn as stopped.

    With no turn, cancel the load check.
    """
    call(invocation.root(), Stop())
    invocation.console.say("Stopped any running turn.")
    invocation.console.data(stopped=True)
