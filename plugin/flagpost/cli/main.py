"""Finds the command, runs it, and turns what went wrong into a sentence and an exit status."""

import importlib
import io
import sys

import click

from flagpost.base.logged import log
from flagpost.cli.console import Console
from flagpost.cli.invocation import Exit, Invocation, shared_options
from flagpost.errors import (
    Cancelled,
    FlagpostError,
    Interrupted,
    RollbackIncomplete,
    cause,
    code_of,
)
from flagpost.machine.logs import log_file

COMMANDS = (
    "open",
    "demo",
    "checkpoint",
    "send",
    "stop",
    "log",
    "diff",
    "versions",
    "check",
    "bisect",
    "restore",
    "undo-turn",
    "undo-restore",
    "conversations",
    "fork",
    "history",
    "pin",
    "export",
    "play",
    "status",
    "coverage",
    "verify",
    "cleanup",
    "doctor",
    "projects",
    "relink",
    "forget",
    "setup",
    "uninstall",
    "hook",
    "dock",
    "config",
    "service",
)


class _LazyGroup(click.Group):
    """A group that imports a command's module only when that command is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"flagpost.cli.commands.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@shared_options(conversation=True)
@click.version_option(package_name="flagpost", message="flagpost %(version)s")
@click.pass_context
def flagpost(context: click.Context) -> int | None:
    """Checkpoints for game projects. With no command, opens the window."""
    if context.invoked_subcommand:
        return None
    from flagpost.cli.commands.open import open_without_command

    return open_without_command(context.obj)


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    console = Console()
    status = _run_command(arguments, console)
    return Exit.UNFINISHED if status == Exit.FAILED and console.files_changed else status


def _run_command(arguments: list[str], console: Console) -> int:
    try:
        status = flagpost.main(
            arguments, "flagpost", standalone_mode=False, obj=Invocation(console)
        )
        return int(status or Exit.DONE)
    except click.UsageError as error:
        console.json |= "--json" in arguments  # parsing may have stopped short of it
        command = error.ctx.command_path if error.ctx else "flagpost"
        console.fail(f"{error.format_message()} See `{command} --help`.", "usage")
        return Exit.USAGE
    except (RollbackIncomplete, Interrupted) as error:
        console.fail(str(error), error.code)
        return Exit.UNFINISHED
    except Exception as error:
        console.fail(*_explain(error))
        return Exit.FAILED


def _explain(error: Exception) -> tuple[str, str]:
    """Return the sentence and the code for an error. One that nobody expected is logged."""
    match error:
        case FlagpostError():
            return str(error), error.code
        case click.Abort():
            return "Cancelled.", Cancelled.default_code
        case OSError():
            return f"{error.filename or 'The system refused'}: {cause(error)}.", code_of(error)
    log.error("A command failed", exc_info=error)
    return f"Flagpost has a bug ({error!r}). To report it, send {log_file('command')}", "bug"
