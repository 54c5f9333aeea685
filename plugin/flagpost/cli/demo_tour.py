"""The demo for a machine with no display: real turns, a restore and its undo, each checked."""

from pathlib import Path

from flagpost.api import Restore, Send, Sent, UndoRestore
from flagpost.base.paths import OWN_FOLDER
from flagpost.cli import restoring, wording
from flagpost.cli.commands.log import show_log
from flagpost.cli.commands.send import send
from flagpost.cli.console import Console
from flagpost.errors import FlagpostError
from flagpost.setup.demo import EDITS


class _Narrator(Console):
    """A console that prints all on standard output, and leaves --json's object to the demo."""

    def note(self, *lines: str) -> None:
        self.say(*lines)

    def data(self, **fields: object) -> None:
        pass

    def step(self, title: str, command: str) -> None:
        self.say("", f"== {title}", f"$ flagpost {command}")


def tour(console: Console, root: Path) -> None:
    """Send each suggested prompt in a copy of the sample game, restore, and undo the restore."""
    narrator = _Narrator()
    narrator.json = console.json
    original = _read_files(root)
    turns: list[Sent] = []
    for number, prompt in enumerate(EDITS, 1):
        narrator.step(f"Prompt {number} of {len(EDITS)}", f"send {_quote(prompt)}")
        # A copy may have the path of one that was deleted, and with it that one's conversation.
        sent = send(narrator, root, Send(prompt, turns[0].conversation if turns else "new"))
        if sent.outcome != "finished":
            raise FlagpostError(f"The demo ended because its prompt '{prompt}' {sent.outcome}.")
        turns.append(sent)
    changed = _read_files(root)

    narrator.step("Each message has a flag, available when there is something to undo", "log")
    show_log(narrator, root, None)

    first = turns[0].id
    narrator.step("Go back to before the first message", f"restore {wording.short_id(first)} --yes")
    restoring.run_restore(narrator, root, Restore(first), yes=True)
    _check_files(narrator, root, original, "the original game")

    narrator.step("The undone messages are archived", "log")
    show_log(narrator, root, None)

    narrator.step("Change your mind", "undo-restore --yes")
    restoring.run_restore(narrator, root, UndoRestore(), yes=True)
    _check_files(narrator, root, changed, "the game before the restore")

    narrator.say("", f"The copy is yours to keep. Try: flagpost -C {_quote(str(root))} log")


def _quote(text: str) -> str:
    return f'"{text}"' if "'" in text else f"'{text}'"


def _read_files(root: Path) -> dict[Path, bytes]:
    return {
        path: path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and not path.is_relative_to(root / OWN_FOLDER)
    }


def _check_files(console: Console, root: Path, expected: dict[Path, bytes], name: str) -> None:
    if _read_files(root) != expected:
        raise FlagpostError(f"The files in {root} do not match {name}.")
    console.say(f"Checked: all {len(expected)} files match {name}, byte for byte.")
