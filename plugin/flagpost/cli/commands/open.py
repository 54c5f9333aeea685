"""`flagpost open`."""

import sys
from pathlib import Path

import click
import platformdirs

from flagpost.cli import window
from flagpost.cli.invocation import Invocation, shared_options
from flagpost.errors import FlagpostError
from flagpost.machine import registry


@click.command("open")
@click.argument("directory", metavar="[DIR]", required=False)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, directory: str | None) -> int:
    """Open a project in the window. From the home folder, open the start page."""
    invocation.folder = directory or invocation.folder
    return _open_window(invocation, invocation.root_if_any())


def open_without_command(invocation: Invocation) -> int:
    """Open the project around the current folder, or the start page after a double click."""
    root = invocation.root_if_any()
    if root and not (invocation.folder or invocation.console.json) and _only_holds_programs(root):
        root = None
    return _open_window(invocation, root)


def _only_holds_programs(folder: Path) -> bool:
    """Return whether this is where a download or the command itself lies, and has no history.

    A double-clicked command starts there.
    """
    places = [platformdirs.user_downloads_path(), platformdirs.user_desktop_path()]
    if (program := Path(sys.argv[0])).is_absolute():  # it is "-c" in some scripts
        places.append(program.parent)
    return folder in (place.resolve() for place in places) and not registry.find(folder)


def _open_window(invocation: Invocation, root: Path | None) -> int:
    """Open the window on the project, or on the start page, and return its exit status."""
    if obstacle := window.why_unavailable():
        raise FlagpostError(obstacle)
    invocation.console.data(root=str(root) if root else None)
    return window.show(root)
