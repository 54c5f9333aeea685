"""Following an object, or one of its fields, from one version of a scene to another."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene import files, wording
from flagpost.formats.scene.objects import NAME, SceneObject, Value
from flagpost.formats.scene.version import Comparison, Difference, Version

_ROLES = {label: role for role, label in wording.ORDER_LABELS.items()}


class Place(NamedTuple):
    """What is followed of the object with this key. A field is only followed backwards."""

    key: str
    aspect: Literal["existence", "position", "field", "removed field"]
    label: str = ""  # the field's


class ObjectTracker:
    """Follows objects through renames and new ids, as the diff does. Raises Unreadable."""

    def __init__(self, content: Callable[[int], bytes], find_asset: FindAsset, task: Task) -> None:
        """`content` reads the version with this index."""
        self._task = task
        self._read = functools.lru_cache(3)(
            lambda version: files.read(content(version), find_asset, task)
        )

    def follow(self, place: Place, start: int, end: int) -> Place | None:
        """Return where version `end` has this part of version `start` unchanged, if it does."""
        old, new = files.versions([self._read(each) for each in sorted((start, end))], self._task)
        here, there = (old, new) if start < end else (new, old)
        object_id = here.ids.get(place.key)
        if object_id is None or object_id not in there.objects:
            return None
        comparison = Comparison(old, new)
        place = place._replace(key=there.objects[object_id].key)
        if place.aspect == "existence":
            return place
        if place.aspect == "position":
            names = {_name(each.objects[object_id]) for each in (old, new)}
            return None if len(names) > 1 or comparison.moved(object_id) else place
        if place.label in _ROLES:
            return None if comparison.reordered(object_id, _ROLES[place.label]) else place
        differences = comparison.of_object(object_id)
        if place.aspect == "removed field":
            return None if any(_removes(each, place.label) for each in differences) else place
        if not differences:
            return place
        value = _find(new.objects[object_id], place.label)
        if value is None or any(_changes(each, value) for each in differences):
            return None
        return place._replace(label=_former_label(value, new, old, object_id))


def has_field(subject: SceneObject, label: str) -> bool:
    """Return whether a row of the diff with this name can be followed."""
    return label in _ROLES or _find(subject, label) is not None


def _name(subject: SceneObject) -> str | None:
    value = subject.fields.get(NAME)
    return value.text if value else None


def _with_parts(values: Iterable[Value | None]) -> Iterator[Value]:
    """Yield values, and all the parts and items inside them."""
    waiting = [value for value in values if value]
    while waiting:
        yield (value := waiting.pop())
        parts = value.parts()
        waiting += (value.items() or ()) if parts is None else parts.values()


def _find(subject: SceneObject, label: str) -> Value | None:
    fields = subject.fields.values()
    found = (each for each in (*fields, *_with_parts(fields)) if each.label == label)
    return next(found, None)


def _holds(value: Value | None, label: str) -> bool:
    return any(each.label == label for each in _with_parts([value]))


def _removes(difference: Difference, label: str) -> bool:
    old, new = difference
    return _holds(old, label) and not _holds(new, label)


def _changes(difference: Difference, value: Value) -> bool:
    """Return whether a difference is in a value of the newer version, or takes it in."""
    old, new = difference
    if new:
        return _holds(new, value.label) or _holds(value, new.label)
    # A removed item with the value's own label is the one whose place it took.
    return old is not None and bool(re.match(rf"{re.escape(value.label)}\W", old.label))


def _former_label(value: Value, new: Version, old: Version, object_id: str) -> str:
    """Return an unchanged value's older label, which has another number if its list has shifted."""
    meaning, stem = new.meaning(value.text), re.sub(r"\d+", "", value.label)
    labels = [
        each.label
        for each in _with_parts(old.objects[object_id].fields.values())
        if re.sub(r"\d+", "", each.label) == stem and old.meaning(each.text) == meaning
    ]
    return value.label if value.label in labels or not labels else labels[0]
