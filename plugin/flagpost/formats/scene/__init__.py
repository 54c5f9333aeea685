"""Godot and Unity files, read as trees of objects, and compared and merged object by object.

Each engine's package keeps a file's every byte and reads it into the model of `objects`. The diff
and the merge know only that model.
"""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from flagpost.base.task import Task
from flagpost.base.values import ObjectChange
from flagpost.formats import text
from flagpost.formats.format import (
    CannotRevert,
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
from flagpost.formats.scene.engine import Engine
from flagpost.formats.scene.objects import MAX_SIZE, Unreadable
from flagpost.formats.scene.revert_objects import Revert
from flagpost.formats.scene.sides import Sides

ONLY_NOISE = "No object changed; only ids, order or bookkeeping did."


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the garbage collector, which would walk a scene's objects again and again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_gc_paused()
def changes(
    old: bytes, new: bytes, find_asset: FindAsset, task: Task, limits: diff.Limits
) -> list[ObjectChange]:
    """Return the tree of changed objects. Raises Unreadable."""
    before, after = files.read_all([old, new], find_asset, task)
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


@_gc_paused()
def _merge(base: bytes, ours: bytes, theirs: bytes, options: MergeOptions) -> MergeResult:
    find_asset, task = options.find_asset, options.task
    read = files.read_all([base, ours, theirs], find_asset, task)
    base_file, our_file, their_file = read
    if not (base_file.engine and their_file.engine and (engine := our_file.engine)):
        raise Unreadable("it is empty")
    first, second, third = files.versions(read, task)
    base_file = files.spelled_like(base_file, first, second, find_asset, task)
    their_file = files.spelled_like(their_file, third, second, find_asset, task)
    if [base_file, our_file, their_file] != read:
        first, second, third = files.versions([base_file, our_file, their_file], task)
    sides = Sides(first, second, third, options.pick)
    merged = merge_objects.merge(sides, task)
    written = engine.write(our_file.scene, their_file.scene, merged)
    _check(engine, written, [our_file, their_file], find_asset, task)
    saved_as = style.merge(base_file.style, our_file.style, their_file.style)
    if saved_as.crlf != our_file.style.crlf:  # our odd lines already end as all will
        written = written.replace("\r\n", "\n")
    return MergeResult(saved_as.encode(written), sides.clashes)


@_gc_paused()
def revert(
    old: bytes, new: bytes, ids: Collection[str], find_asset: FindAsset, task: Task
) -> bytes:
    """Return the new version without the edits that have these ids. Raises CannotRevert."""
    try:
        before, after = read = files.read_all([old, new], find_asset, task)
        if not (before.engine and (engine := after.engine)):
            raise Unreadable("it is empty")
        old_version, new_version = files.versions(read, task)
        merged = Revert(old_version, new_version, ids, task).run()
        written = engine.write(after.scene, before.scene, merged)
        _check(engine, written, read, find_asset, task)
    except (Unreadable, merge_objects.Broken) as error:
        raise CannotRevert(error) from error
    return after.style.encode(written)


def check_reverted(old: bytes, new: bytes, data: bytes, find_asset: FindAsset, task: Task) -> None:
    """Raise CannotRevert if a mix of two scenes' lines is broken where neither of them is."""
    try:
        read = files.read_all([old, new], find_asset, task)
    except Unreadable:
        return  # it is no scene, or was broken before
    try:
        if engine := read[1].engine:
            _check(engine, style.decode(data)[0], read, find_asset, task)
    except merge_objects.Broken as error:
        raise CannotRevert(f"the scene would break: {error}") from error


def _check(
    engine: Engine[Any],
    text: str,
    sources: list[files.SceneFile],
    find_asset: FindAsset,
    task: Task,
) -> None:
    """Raise Broken if a text has a problem that none of its sources has."""
    like = next(each.scene for each in sources if each.engine is engine)
    try:
        scene = engine.read(text, find_asset, task, like)
        problems = set() if scene.shares_tree(like) else set(engine.problems(scene))
    except Unreadable as error:
        raise merge_objects.Broken(error) from error
    for each in sources:
        if problems and each.engine is engine:
            problems.difference_update(engine.problems(each.scene))
    if problems:
        raise merge_objects.Broken(min(problems))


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
    references=references.in_settings,
)
