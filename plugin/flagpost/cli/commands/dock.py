"""`flagpost dock`."""

from pathlib import Path

import click

from flagpost.cli import window
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.service import control


@click.group("dock", no_args_is_help=False)
@shared_options()
def command() -> None:
    """What the dock in Godot runs, on the project that holds DIR."""


@command.command()
@click.argument("directory", metavar="DIR", type=non_empty)
@shared_options()
@click.pass_obj
def start(invocation: Invocation, directory: str) -> None:
    """Start the project's service."""
    root = _root(directory)
    control.start(root)
    invocation.console.data(root=str(root))


@command.command("open")
@click.argument("directory", metavar="DIR", type=non_empty)
@click.argument("message", metavar="[ID]", required=False)
@shared_options()
@click.pass_obj
def open_window(invocation: Invocation, directory: str, message: str | None) -> None:
    """Bring the project's window forward, or open one. With ID, it asks whether to restore."""
    root = _root(directory)
    window.summon(root, message)
    invocation.console.data(root=str(root))


def _root(directory: str) -> Path:
    from flagpost.workspace.roots import find_root, validate_root

    return find_root(validate_root(Path(directory)))
