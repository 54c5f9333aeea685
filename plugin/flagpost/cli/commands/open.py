"""`flagpost open`."""

import click

from flagpost.cli import window
from flagpost.cli.invocation import Invocation, shared_options
from flagpost.errors import FlagpostError


@click.command("open")
@click.argument("directory", metavar="[DIR]", required=False)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, directory: str | None) -> int:
    """Open a project in the window. From the home folder, open the start page."""
    invocation.folder = directory or invocation.folder
    return open_window(invocation)


def open_window(invocation: Invocation) -> int:
    """Open the window on the project, or on the start page, and return its exit status."""
    root = invocation.root_if_any()
    if obstacle := window.why_unavailable():
        raise FlagpostError(obstacle)
    invocation.console.data(root=str(root) if root else None)
    return window.show(root)
