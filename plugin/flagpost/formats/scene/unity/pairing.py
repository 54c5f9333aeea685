"""Finding the objects that two versions of a Unity file share."""

from collections.abc import Hashable, Iterable

from flagpost.base.task import Task
from flagpost.formats.scene.objects import SceneObject
from flagpost.formats.scene.unity.model import HEADING_KEY, UnityObject
from flagpost.formats.scene.unity.tree import UnityScene


def pair(old: UnityScene, new: UnityScene, task: Task) -> dict[str, str]:
    """Return old keys by new key: by file ID, and for the rest by parent, name and type."""
    pairs = {
        key: key
        for key, each in new.by_id.items()
        if key in old.by_id and _class(old.by_id[key]) == _class(each)
    }
    taken = set(pairs)
    has_leftovers = len(pairs) < min(len(old.by_id), len(new.by_id))
    parents: list[SceneObject | None] = [None] if has_leftovers else []
    for parent in parents:  # parents first
        task.check()
        children = new.children.get(parent, [])
        parents += children
        if (parent and parent.key not in pairs) or all(each.key in pairs for each in children):
            continue
        old_children = old.children.get(parent and old.objects[pairs[parent.key]], [])
        before = _by_likeness(each for each in old_children if each.key not in taken)
        after = _by_likeness(each for each in children if each.key not in pairs)
        for likeness, twins in after.items():
            # With more or fewer twins than before, nothing says which of them is which.
            if len(twins) == len(before.get(likeness, [])):
                pairs.update(zip(twins, before[likeness], strict=True))
    if HEADING_KEY in old.objects and HEADING_KEY in new.objects:
        pairs[HEADING_KEY] = HEADING_KEY
    return pairs


def _class(each: UnityObject) -> Hashable:
    """Return what must agree for one file ID to be one object. A Transform may become a rect."""
    return "transform" if each.is_transform else (each.document.class_id, each.document.stripped)


def _by_likeness(objects: Iterable[SceneObject]) -> dict[Hashable, list[str]]:
    found: dict[Hashable, list[str]] = {}
    for each in sorted(objects, key=lambda each: each.rank or 0):
        if isinstance(each, UnityObject):
            likeness = _class(each), each.origin, *sorted(each.given_names)
            found.setdefault(likeness, []).append(each.key)
    return found
