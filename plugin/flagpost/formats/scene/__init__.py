"""Godot and Unity files, read as trees of objects, and compared and merged object by object.

Each engine's package keeps a file's every byte and reads it into the model of `objects`. The diff
and the merge know only that model.
"""

from flagpost.base.task import Task
from flagpost.base.values import ObjectChange
from flagpost.formats import text
from flagpost.formats.format import (
    Comparer,
    Comparison,
    ConflictReason,
    FindAsset,
    Format,
    MergeOptions,
    Merger,
    MergeResult,
)
from flagpost.formats.scene import diff, files, merge_objects, references, style
from flagpost.formats.scene.objects import MAX_SIZE, Unreadable
from flagpost.formats.scene.sides import Sides

ONLY_NOISE = "No object changed; only ids, order or bookkeeping did."


def changes(
    old: bytes, new: bytes, find_asset: FindAsset, task: Task, limits: diff.Limits
) -> list[ObjectChange]:
    """Return the tree of changed objects. Raises Unreadable."""
    before, after = (files.read(data, find_asset, task) for data in (old, new))
    old_version, new_version = files.versions([before, after], task)
    objects = diff.compare(old_version, new_version, task, limits)
    if old and new and (restyled := style.changed_fields(before.style, after.style)):
        objects.append(ObjectChange(name="File", type="", kind="changed", fields=restyled))
    return objects


def why_unreadable(error: Unreadable) -> str:
    """Return the sentence that stands in for a file's objects."""
    return f"It could not be read as a scene, because {error}."


def compare(old: bytes, new: bytes, find_asset: FindAsset, task: Task) -> Comparison:
    """Compare two versions by object, or as text if either is no scene."""
    try:
        objects = changes(old, new, find_asset, task, diff.FOR_A_WINDOW)
    except Unreadable as error:
        as_text = text.compare(old, new, find_asset, task)
        return as_text._replace(notes=[why_unreadable(error), *as_text.notes])
    if not objects and old != new:
        return Comparison("scene", [ONLY_NOISE])
    return Comparison("scene", objects=objects)


def merge(base: bytes, ours: bytes, theirs: bytes, options: MergeOptions) -> MergeResult:
    """Put their changes into our file."""
    if theirs in (base, ours) or ours == base:
        return MergeResult(theirs if ours == base else ours)
    try:
        return _merge(base, ours, theirs, options)
    except Unreadable as error:
        return MergeResult(ConflictReason.UNREADABLE, detail=str(error))
    except merge_objects.Broken as error:
        return MergeResult(ConflictReason.WOULD_BREAK, detail=str(error))


def merge_settings(base: bytes, ours: bytes, theirs: bytes, options: MergeOptions) -> MergeResult:
    """Merge by object, or as text where the file is another program's with the same ending."""
    by_object = any(map(files.engine_for, (base, ours, theirs)))
    return (merge if by_object else text.merge)(base, ours, theirs, options)


def _merge(base: bytes, ours: bytes, theirs: bytes, options: MergeOptions) -> MergeResult:
    find_asset, task = options.find_asset, options.task
    read = [files.read(data, find_asset, task) for data in (base, ours, theirs)]
    base_file, our_file, their_file = read
    if not (base_file.engine and their_file.engine and (engine := our_file.engine)):
        raise Unreadable("it is empty")
    first, second, third = files.versions(read, task)
    sides = Sides(first, second, third, options.pick)
    merged = merge_objects.merge(sides, task)
    written = engine.write(our_file.scene, their_file.scene, merged)
    try:
        problems = set(engine.problems(engine.read(written, find_asset, task)))
    except Unreadable as error:
        raise merge_objects.Broken(error) from error
    for each in (our_file, their_file):
        if problems:
            problems.difference_update(engine.problems(each.scene))
    if problems:
        raise merge_objects.Broken(min(problems))
    saved_as = style.merge(base_file.style, our_file.style, their_file.style)
    if saved_as.crlf != our_file.style.crlf:  # our odd lines already end as all will
        written = written.replace("\r\n", "\n")
    return MergeResult(saved_as.encode(written), sides.clashes)


FORMAT = Format(
    endings=(".tscn", ".tres", ".escn", ".unity", ".prefab"),
    headers=(b"%YAML 1.1\n%TAG !u! ", b"[gd_scene ", b"[gd_resource "),
    compare=Comparer(compare, MAX_SIZE),
    merge=Merger(merge, MAX_SIZE),
    references=references.references,
)
SETTINGS_FORMAT = Format(
    endings=(".godot", ".import", ".meta"),
    compare=Comparer(compare, MAX_SIZE),
    merge=Merger(merge_settings, MAX_SIZE),
)
