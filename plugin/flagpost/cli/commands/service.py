"""`flagpost service`."""

import click

from flagpost.api import Recover
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.cli.invocation import Invocation, shared_options
from flagpost.errors import FlagpostError
from flagpost.service import control
from flagpost.service.address import Address


@click.group("service", no_args_is_help=False)
@shared_options()
def command() -> None:
    """Start, check or stop the project's resident service."""


@command.command()
@shared_options()
@click.pass_obj
def start(invocation: Invocation) -> None:
    """Start the service, and return once it is ready."""
    root = invocation.root()
    address = control.start(root)
    try:
        call(root, Recover())  # the service would recover by itself, with nobody to tell
    except FlagpostError as error:  # it runs all the same
        invocation.console.note(str(error))
    _report(invocation.console, address)


@command.command()
@shared_options()
@click.pass_obj
def status(invocation: Invocation) -> None:
    """Say whether the service is running."""
    _report(invocation.console, control.find_running(invocation.root()))


@command.command()
@shared_options()
@click.pass_obj
def stop(invocation: Invocation) -> None:
    """Stop the service."""
    stopped = control.stop(invocation.root())
    invocation.console.say("Stopped the service." if stopped else "The service was not running.")
    invocation.console.data(running=False, stopped=stopped)


def _report(console: Console, address: Address | None) -> None:
    if address is None:
        console.say("The service is not running.")
        console.data(running=False, pid=None, version=None)
    else:
        console.say(f"The service is running as process {address.pid}.")
        console.data(running=True, pid=address.pid, version=address.version)
