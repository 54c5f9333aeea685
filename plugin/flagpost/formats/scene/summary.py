"""A changed scene in one line, such as "Added Trap; Player: speed 200 → 350"."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flagpost.base.paths import printable
from flagpost.base.values import Field, ObjectChange

_MAX_PHRASES = 3
_MAX_LINE = 80  # characters, past which no further phrase is added
_MAX_NAME = 32  # of a name or a value
_IMPORTANCE = ("added", "removed", "moved", "changed")


class _Phrase(NamedTuple):
    """One edit in words. Neighbours with the same `lead` say it once."""

    kind: str
    lead: str
    text: str


def summarize(objects: Sequence[ObjectChange]) -> str:
    """Name the most important edits and count the rest. With no edits it is empty."""
    phrases = sorted(_phrases(objects, None, ""), key=lambda each: _IMPORTANCE.index(each.kind))
    shown = phrases[:_MAX_PHRASES]
    while len(shown) > 1 and len(_join(shown)) > _MAX_LINE:
        shown.pop()
    rest = len(phrases) - len(shown)
    return _join(shown) + (f"; and {rest:,} more" if rest else "")


def _join(phrases: list[_Phrase]) -> str:
    groups = itertools.groupby(phrases, lambda each: each.lead)
    return "; ".join(f"{lead} {', '.join(each.text for each in group)}" for lead, group in groups)


def _phrases(
    objects: Sequence[ObjectChange], parent: ObjectChange | None, owner: str
) -> Iterator[_Phrase]:
    """Yield each edit. What came or went with its parent is no edit of its own."""
    for each in objects:
        name = _short(each.name or each.type)
        is_part = each.part and bool(owner)
        subject = owner if is_part else name
        if each.kind in ("added", "removed"):
            if not (each.implied or (parent and parent.kind == each.kind)):
                text = f"{owner}'s {name}" if is_part else name
                yield _Phrase(each.kind, each.kind.capitalize(), text)
        else:
            if each.kind == "moved":
                yield _move(each)
            for field in each.fields:
                yield _Phrase("changed", f"{subject}:", _field(field))
        yield from _phrases(each.children, each, subject)


def _move(moved: ObjectChange) -> _Phrase:
    name = _short(moved.name)
    if f"/{moved.moved_from}".endswith(f"/{moved.name}"):
        return _Phrase("moved", "Moved", name)
    return _Phrase("moved", "Renamed", f"{_short(moved.moved_from.rpartition('/')[2])} to {name}")


def _field(field: Field) -> str:
    name = _short(field.name)
    if field.new is None:
        return f"{name} removed"
    if not field.new or field.old == "" or max(len(field.old or ""), len(field.new)) > _MAX_NAME:
        return f"{name} changed"
    if field.old is None:
        return f"{name} set to {printable(field.new)}"
    return f"{name} {printable(field.old)} → {printable(field.new)}"


def _short(name: str) -> str:
    return printable(name if len(name) <= _MAX_NAME else name[: _MAX_NAME - 1] + "…")
