"""What a command prints and asks. Results go to standard output, and all else to standard error."""

import errno
import io
import json
import os
import sys
from typing import NamedTuple, TextIO

from flagpost.base.paths import printable
from flagpost.errors import Cancelled, FlagpostError


class Swatch(NamedTuple):
    """A patch of colour within a line."""

    color: str  # "#rrggbbaa"


class Console:
    """A command's output and questions.

    Each line is plain text with its control characters escaped, so a name cannot forge one.
    """

    def __init__(self) -> None:
        self.json = False
        self.files_changed = False  # by a turn or a recovery, so a failure is not "unchanged"
        self._recovered: list[str] = []
        self._attached: dict[str, object] = {}

    def say(self, *lines: str) -> None:
        """Print a result in words. With --json, `data` takes its place."""
        if not self.json:
            _write(sys.stdout, _join_lines(lines))

    def say_with_swatches(self, *pieces: str | Swatch) -> None:
        """Print one line of a result. Its swatches show only on a terminal that has colours."""
        words = [piece for piece in pieces if isinstance(piece, str)]
        if len(words) < len(pieces) and not self.json and sys.stdout and sys.stdout.isatty():
            _print_with_swatches(pieces)
        else:
            self.say("".join(words))

    def attach(self, **fields: object) -> None:
        """Add keys to --json's object, also if that is an error's."""
        self._attached.update(fields)

    def data(self, **fields: object) -> None:
        """Print the one object of --json, and nothing without that flag."""
        if self.json:
            if self._recovered:
                fields["recovered"] = self._recovered
            _write(sys.stdout, json.dumps(fields | self._attached) + "\n")

    def recovered(self, text: str) -> None:
        """Report what was done about a crash, in words and in --json's object."""
        self._recovered.append(text)
        self.note(text)

    def note(self, *lines: str) -> None:
        """Print a side remark on standard error, also with --json."""
        _write(sys.stderr, _join_lines(lines))

    def relay(self, text: str, *, error: bool = False) -> None:
        """Print a piece of a reply, as it was written."""
        _write(sys.stderr if error or self.json else sys.stdout, text)

    def fail(self, sentence: str, code: str) -> None:
        """Report an error, in words and in --json's object."""
        self.note(sentence)
        self.data(error=sentence, code=code)

    def document(self, text: str, *, exact: bool = False) -> None:
        """Print a whole file's text. Redirected, it is UTF-8 whatever the console's code page."""
        if self.json:
            return
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(
                encoding="utf-8", errors="backslashreplace", newline="" if exact else None
            )
        _write(sys.stdout, text)

    def can_ask(self) -> bool:
        return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())

    def ask_yes_no(self, question: str) -> bool:
        _write(sys.stderr, f"{question} [y/N] ")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def confirm(self, plan: list[str], question: str, *, has_dry_run: bool = True) -> None:
        """Show a plan and ask. Returns only if the answer is yes."""
        if not self.can_ask():
            preview = "--dry-run to see the plan, and " if has_dry_run else ""
            raise FlagpostError(
                "There is no terminal to ask on, so nothing was changed: "
                f"use {preview}--yes to go ahead."
            )
        self.note(*plan)
        if not self.ask_yes_no(question):
            raise Cancelled("Cancelled. Nothing was changed.")


def _print_with_swatches(pieces: tuple[str | Swatch, ...]) -> None:
    import rich.console
    import rich.text

    terminal = rich.console.Console(soft_wrap=True)
    line = rich.text.Text()
    for piece in pieces:
        if isinstance(piece, str):
            line.append(printable(piece))
        elif terminal.color_system and not terminal.no_color:
            line.append("  ", style=f"on {piece.color[:7]}")
            line.append(" ")
    terminal.print(line)


def _join_lines(lines: tuple[str, ...]) -> str:
    return "".join(printable(line) + "\n" for line in lines)


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # The reader has gone (Windows says EINVAL, and a closed terminal EIO). The work goes on,
        # so that the exit status still tells the truth about the project.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL, errno.EIO):
            raise
