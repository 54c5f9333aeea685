"""How a scene's changes and clashes read in a terminal, and their shape under --json."""

import itertools
from collections.abc import Iterator

from flagpost.api import DetailedChange, Restored
from flagpost.base.values import ObjectRow
from flagpost.cli.console import Console, Swatch

_MARKS = {"added": "+", "removed": "-", "moved": ">", "changed": "~"}
_MAX_DESCRIPTION = 300  # characters of an added or removed object; --json has them all
_UNSET = "(none)"


def show_objects(console: Console, change: DetailedChange) -> None:
    """Print a file's note and rows, with an object's changed fields together under its name."""
    only_names_the_move = change.moved_from and change.objects is not None  # as its row does
    if change.note and not only_names_the_move:
        console.say(f"  {change.note}")
    groups = itertools.groupby(change.objects or (), lambda row: (row.object, row.kind))
    for (name, kind), rows in groups:
        heading = f"  {_MARKS[kind]} {name}"
        if kind == "changed":
            console.say(heading)
        for row in rows:
            if kind == "moved":
                console.say(f"{heading}  (was {row.old})")
            elif kind != "changed":
                console.say(f"{heading}: {_shorten(row.new or row.old or '')}")
            elif row.field is not None:
                console.say_with_swatches(*_field_line(row))


def _shorten(text: str) -> str:
    return text if len(text) <= _MAX_DESCRIPTION else text[: _MAX_DESCRIPTION - 3] + "..."


def _field_line(row: ObjectRow) -> Iterator[str | Swatch]:
    yield f"      {row.field}"
    if row.old is None and row.new is None:  # it says that a limit was reached
        return
    for lead, text, color in ((": ", row.old, row.old_color), (" -> ", row.new, row.new_color)):
        yield lead
        if color:
            yield Swatch(color)
        yield _value(text)


def _value(text: str | None) -> str:
    return _UNSET if text is None else text or '""'


def change_object(change: DetailedChange, *, objects: bool) -> dict[str, object]:
    """Return one of `diff`'s changes as --json gives it."""
    found: dict[str, object] = {"path": change.path, "kind": change.kind, "origin": change.origin}
    if change.moved_from:
        found["moved_from"] = change.moved_from
    if objects:
        rows = change.objects
        found["objects"] = None if rows is None else [_row_object(row) for row in rows]
        found["note"] = change.note
    return found


def _row_object(row: ObjectRow) -> dict[str, str | None]:
    return {
        "object": row.object,
        "kind": row.kind,
        "field": row.field,
        "old": row.old,
        "new": row.new,
    }


def conflict_lines(result: Restored) -> list[str]:
    """Return a line for each conflict, with its clashes under it."""
    lines = []
    for conflict in result.conflicts:
        lines.append(f"{conflict.path}: {conflict.reason}")
        for clash in result.clashes.get(conflict.path, ()):
            mine, checkpoint = (
                "(removed)" if value is None and not clash.field else _value(value)
                for value in (clash.mine, clash.checkpoint)
            )
            lines.append(f"  {clash.title()}: yours {mine}; the checkpoint's {checkpoint}")
    return lines


def clash_objects(result: Restored) -> list[dict[str, str | None]]:
    """Return the clashes of all files, as --json gives them."""
    return [
        {
            "path": path,
            "object": clash.object,
            "field": clash.field or None,
            "mine": clash.mine,
            "checkpoint": clash.checkpoint,
        }
        for path, clashes in result.clashes.items()
        for clash in clashes
    ]
