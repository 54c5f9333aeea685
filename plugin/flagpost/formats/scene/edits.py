"""The smallest edits to a scene that can be reverted by themselves, and their ids."""

import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from flagpost.formats.scene.objects import Role, Value
from flagpost.formats.scene.version import Comparison, Difference, is_reordered


class Edit(NamedTuple):
    """A change to a field or to a part of one. A list's differences are one edit."""

    id: str
    keys: tuple[str, ...]  # from the field down to the part
    differences: list[Difference]


def object_edit(comparison: Comparison, object_id: str) -> str:
    """Return the id that stands for an object's presence, its parent and all its own fields.

    It depends on the object's text, which may be edited later, or be another object's: some keys
    are only places in the file.
    """
    subject = comparison.new.objects.get(object_id) or comparison.old.objects[object_id]
    return repr((object_id, _checksum(subject.source)))


def _checksum(text: str | None) -> int:
    return zlib.crc32(ascii(text).encode())


def order_edit(parent: str | None, role: Role) -> str:
    """Return the id of a change to the order of an object's children."""
    return repr((parent, role.name))


def field_edits(comparison: Comparison, object_id: str) -> list[Edit]:
    """Return the edits to an object that both versions have.

    An id depends on the new value, so it does not stand for a later edit to the same field.
    """
    if comparison.same_source(object_id):
        return []
    before, after = comparison.old.objects[object_id], comparison.new.objects[object_id]
    return list(_edits_within(comparison, object_id, before.fields, after.fields, ()))


def _edits_within(
    comparison: Comparison,
    object_id: str,
    old: Mapping[str, Value],
    new: Mapping[str, Value],
    above: tuple[str, ...],
) -> Iterator[Edit]:
    # Not a closure: one that calls itself is a cycle, and would keep both scenes in memory.
    for key in {**new, **old}:
        before, after, keys = old.get(key), new.get(key), (*above, key)
        if not (differences := comparison.of_value(before, after)):
            continue
        parts = separable_parts(comparison, before, after)
        if parts and (inner := list(_edits_within(comparison, object_id, *parts, keys))):
            yield from inner
        else:
            checksum = _checksum(after.text if after else None)
            yield Edit(repr((object_id, keys, checksum)), keys, differences)


def separable_parts(
    comparison: Comparison, old: Value | None, new: Value | None
) -> tuple[Mapping[str, Value], Mapping[str, Value]] | None:
    """Return a value's old and new parts, or None if it can only be taken whole."""
    if not (old and new and old.merges_by_part and new.merges_by_part):
        return None
    if comparison.old.meaning(old.frame) != comparison.new.meaning(new.frame):
        return None
    old_parts, new_parts = old.parts_beside(old, new), new.parts_beside(old, old)
    if old_parts is None or new_parts is None:
        return None
    if new.order_matters and is_reordered(list(old_parts), list(new_parts)):
        return None
    return old_parts, new_parts
