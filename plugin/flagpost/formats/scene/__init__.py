"""Godot and Unity scenes, read as trees of objects and compared object by object."""

from flagpost.base.task import Task
from flagpost.formats import text
from flagpost.formats.format import Comparer, Comparison, ConflictReason, FindAsset, Format
from flagpost.formats.scene import diff


def compare(old: bytes, new: bytes, find_asset: FindAsset, task: Task) -> Comparison:
    """Compare two versions by object, or as text if either is no scene."""
    objects = diff.compare(old, new, task, find_asset)
    if objects is None:
        as_text = text.compare(old, new, find_asset, task)
        return as_text._replace(notes=["It could not be read as a scene.", *as_text.notes])
    if not objects and old != new:
        return Comparison("scene", ["No object changed; only ids, order or formatting did."])
    return Comparison("scene", objects=objects)


FORMAT = Format(
    endings=(".tscn", ".tres", ".unity", ".prefab", ".asset", ".mat"),
    compare=Comparer(compare, diff.MAX_SCENE),
    merge=ConflictReason.SCENE,
)
