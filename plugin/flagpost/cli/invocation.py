"""One run of the command line: the options that every command takes, and its exit status."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

import click

from flagpost.cli.console import Console
from flagpost.errors import NotAProject
from flagpost.machine import registry

F = TypeVar("F", bound=Callable[..., Any])


class Exit(IntEnum):
    """The exit statuses, as docs/command-line.md lists them."""

    DONE = 0
    FAILED = 1
    USAGE = 2
    SKIPPED = 3
    UNFINISHED = 4


@dataclass
class Invocation:
    """The console, and what the shared options said."""

    console: Console
    folder: str | None = None
    conversation: str | None = None

    def root(self) -> Path:
        """Return the project that -C names, or else the one around the current folder.

        Its folder may be gone, as its history can still be read.
        """
        from flagpost.workspace.roots import find_root, validate_root

        if self.folder is None:
            return find_root(_current_folder(), may_be_gone=True)
        return validate_root(Path(self.folder), may_be_gone=True)

    def root_if_any(self) -> Path | None:
        """Return the root, or None if none was named and the current folder cannot be one."""
        try:
            return self.root()
        except NotAProject:
            if self.folder:
                raise
            return None


def _current_folder() -> Path:
    """Return the current folder. Of one that was deleted, only the shell still has the name."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        if not os.path.isabs(named := os.environ.get("PWD", "")):
            raise
        return Path(named)


def non_empty(typed: str) -> str:
    """Refuse an empty argument.

    An unset variable in a script must not mean "here" or "the latest".
    """
    if not typed.strip():
        raise click.BadParameter("it is empty.")
    return typed


def absolute_path(typed: str) -> str:
    """Make a folder argument absolute, since the service has a current folder of its own."""
    return os.path.realpath(os.path.expanduser(non_empty(typed)))


def former_root(typed: str) -> str:
    """Make a project's path absolute. A link that a move left at a known root is not followed."""
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(non_empty(typed))))
    kept = os.path.join(os.path.realpath(folder), name)
    return kept if registry.find(Path(kept)) else absolute_path(typed)


def shared_options(*, conversation: bool = False) -> Callable[[F], F]:
    """Add -C, --json and --conversation, which work both before and after a command's name.

    Every command accepts all three. Its help lists --conversation only where that matters.
    """
    options = [
        _option("-C", "folder", metavar="DIR", help="The project's root."),
        _option("--json", is_flag=True, help="Print the result as one JSON object."),
        _option(
            "--conversation",
            metavar="ID",
            hidden=not conversation,
            help="Use this conversation, or 'new', instead of the latest.",
        ),
    ]

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _option(*names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(*names, expose_value=False, callback=_remember, **settings)


def _remember(context: click.Context, option: click.Parameter, value: str | bool | None) -> None:
    """Store a shared option's value in the Invocation."""
    invocation: Invocation = context.obj
    if value == "":
        # An unset variable in a script must not fall back on some other project or conversation.
        raise click.BadParameter("it is empty.")
    if value is True:
        invocation.console.json = True
    elif value:
        setattr(invocation, str(option.name), value)
