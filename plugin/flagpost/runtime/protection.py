"""What a message says about the project's protection, at its checkpoint and at its turn's end."""

from flagpost.base.logged import log_and_continue
from flagpost.runtime import lapses, settings_changes, whereabouts
from flagpost.runtime.writer import Scan, Writer


def _look(writer: Writer, scan: Scan | None) -> list[str]:
    if scan is None:
        return lapses.take_new(writer, [])
    replaced = whereabouts.take_replacement(writer, scan)
    return replaced + lapses.take_new(writer, scan.view.manifest.rules)


def at_checkpoint(writer: Writer, scan: Scan | None, *, begins_turn: bool) -> list[str]:
    """Return the mentions for a new message. Call it before the scan is recorded."""
    with log_and_continue("The project's protection was not checked", OSError):
        if begins_turn:
            settings_changes.note_before_turn(writer)
        return _look(writer, scan)
    return []


def at_turn_end(writer: Writer, scan: Scan | None) -> list[str]:
    """Return the mentions for a turn that has ended. Call it before the scan is recorded."""
    if not writer.root.is_dir():
        return [whereabouts.gone(writer.root)]
    with log_and_continue("The project's protection was not checked", OSError):
        return _look(writer, scan) + settings_changes.of_turn(writer)
    return []
