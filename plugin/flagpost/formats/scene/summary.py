"""A changed scene in one line, such as "Added Trap; Player: speed 200 → 350"."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flagpost.base.decimals import rounded
from flagpost.base.paths import printable
from flagpost.base.values import Field, ObjectChange

_MAX_PHRASES = 3
_MAX_DETAILED = 2  # changed objects; with more, their fields are not named
_MAX_LINE = 80  # characters
_MAX_BEFORE_COUNT = 44  # characters, so that a narrow panel still shows how many more there are
_MAX_NAME, _MAX_VALUE = 32, 24
_IMPORTANCE = ("added", "removed", "moved", "changed")


class _Phrase(NamedTuple):
    """One edit in words. Neighbours with the same `lead` say it once."""

    kind: str
    lead: str
    text: str
    owner: ObjectChange | None = None  # the node, if it is an edit to a field


def summarize(objects: Sequence[ObjectChange]) -> str:
    """Name the most important edits and count the rest. With no edits it is empty."""
    phrases = sorted(_phrases(objects, None, None), key=lambda each: _IMPORTANCE.index(each.kind))
    changed = {id(each.owner): each.owner for each in phrases if each.owner}
    if len(changed) > _MAX_DETAILED:
        phrases = [each for each in phrases if not each.owner]
        phrases += [_Phrase("changed", "Changed", _name(each)) for each in changed.values()]
    shown = phrases[:_MAX_PHRASES]
    if len(shown) == len(phrases) and len(_join(shown)) <= _MAX_LINE:
        return _join(shown)
    while len(shown) > 1 and len(_join(shown)) > _MAX_BEFORE_COUNT:
        shown.pop()
    rest = len(phrases) - len(shown)
    return _join(shown) + (f"; and {rest:,} more" if rest else "")


def _join(phrases: list[_Phrase]) -> str:
    groups = itertools.groupby(phrases, lambda each: each.lead)
    return "; ".join(f"{lead} {', '.join(each.text for each in group)}" for lead, group in groups)


def _phrases(
    objects: Sequence[ObjectChange], parent: ObjectChange | None, owner: ObjectChange | None
) -> Iterator[_Phrase]:
    """Yield each edit. What came or went with its parent is no edit of its own."""
    for each in objects:
        subject = owner if each.part and owner else each
        if each.kind in ("added", "removed"):
            if not (each.implied or (parent and parent.kind == each.kind)):
                text = _name(each) if subject is each else f"{_name(subject)}'s {_name(each)}"
                yield _Phrase(each.kind, each.kind.capitalize(), text)
        else:
            if each.kind == "moved":
                yield _move(each)
            for field in each.fields:
                yield _Phrase("changed", f"{_name(subject)}:", _field(field), subject)
        yield from _phrases(each.children, each, subject)


def _move(moved: ObjectChange) -> _Phrase:
    name = _short(moved.name)
    if f"/{moved.moved_from}".endswith(f"/{moved.name}"):
        return _Phrase("moved", "Moved", name)
    return _Phrase("moved", "Renamed", f"{_short(moved.moved_from.rpartition('/')[2])} to {name}")


def _field(field: Field) -> str:
    name = _short(field.name)
    if field.new is None:
        return f"{name} unset"
    old, new = map(printable, rounded([field.old or "", field.new]))
    if not new or field.old == "" or max(len(old), len(new)) > _MAX_VALUE:
        return f"{name} changed"
    if field.old is None:
        return f"{name} set to {new}"
    return f"{name} {old} → {new}"


def _name(change: ObjectChange) -> str:
    return _short(change.name or change.type)


def _short(name: str) -> str:
    return printable(name if len(name) <= _MAX_NAME else name[: _MAX_NAME - 1] + "…")
