from pathlib import Path

import click

from flagpost.cli import window
from flagpost.cli.invocation import Invocation, filled, shared_options
from flagpost.service import control


@click.group("dock", no_args_is_help=False)
@shared_options()
def command() -> None:
    """What the dock in Godot runs, on the project that holds DIR."""


@command.command()
@click.argument("directory", metavar="DIR", type=filled)
@shared_options()
@click.pass_obj
def start(invocation: Invocation, directory: str) -> None:
    """Start the project's service."""
    control.start(root := _root(directory))
    invocation.console.data(root=str(root))


@command.command("open")
@click.argument("directory", metavar="DIR", type=filled)
@click.argument("message", metavar="[ID]", required=False)
@shared_options()
@click.pass_obj
def open_window(invocation: Invocation, directory: str, message: str | None) -> None:
    """Bring the project's window forward, or open one. With ID, it asks whether to restore."""
    window.summon(root := _root(directory), message)
    invocation.console.data(root=str(root))


def _root(directory: str) -> Path:
    from flagpost.workspace.roots import checked_root, find_root

    return find_root(checked_root(Path(directory)))
