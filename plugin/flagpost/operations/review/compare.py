"""One file at two moments: as text, as a scene, or as copies to look at."""

import contextlib
import functools
import os
import re
import stat
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from flagpost import api, disk
from flagpost.base.paths import ProjectPath, printable, split
from flagpost.base.task import Task
from flagpost.base.values import Line, ObjectChange
from flagpost.errors import Damaged, FlagpostError
from flagpost.formats import kinds, matching, text_diff
from flagpost.formats.scene import diff as scene_diff
from flagpost.machine import home
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader, difference, moments
from flagpost.store.trees import Entry, Kind
from flagpost.timeline import ids

_COPIES_LAST = 86_400
MAX_PATCH = 32 * 2**20


def _file(moment: TreeReader, path: ProjectPath) -> Entry | None:
    entry = moment.view.entry(path)
    return entry if entry and entry.kind in (Kind.FILE, Kind.LINK) else None


def _bytes(moment: TreeReader, path: ProjectPath, entry: Entry | None) -> bytes:
    if entry and entry.kind == Kind.LINK:
        return b"link to " + entry.target + b"\n"
    return b"".join(moment.pieces(path, entry)) if entry else b""


def _unity_assets(sides: tuple[TreeReader, ...], task: Task) -> Callable[[str], str | None]:
    """Paths by GUID, from as many sidecars as can be read in a moment, and only when asked."""

    @functools.cache
    def paths() -> dict[str, str]:
        found: dict[str, str] = {}
        read, deadline = set(), time.monotonic() + matching.SECONDS
        for moment in sides:
            for path, entry in moment.view.walk():
                if path.endswith(".meta") and entry.kind == Kind.FILE and (path, entry) not in read:
                    task.check()
                    if time.monotonic() > deadline:
                        return found
                    read.add((path, entry))
                    with contextlib.suppress(OSError, Damaged):
                        if guid := re.search(
                            rb"guid: (\w+)", next(moment.pieces(path, entry), b"")
                        ):
                            found.setdefault(guid[1].decode(), path.removesuffix(".meta"))
        return found

    return lambda guid: paths().get(guid)


@operation
def compare(request: api.Compare, project: OpenProject, task: Task) -> api.Compared:
    (old, new), path = moments(request.span, project, task), request.path
    old_path = request.moved_from or path
    before, after = _file(old, old_path), _file(new, path)
    entries = [entry for entry in (before, after) if entry]
    sizes = [entry.size if entry else None for entry in (before, after)]
    notes = []
    if before and before == after:
        notes.append("It was moved, and its content is the same.")
    if before and after and before.mode != after.mode and before.kind == after.kind == Kind.FILE:
        notes.append(f"Its permissions changed from {before.mode:o} to {after.mode:o}.")

    def result(
        kind: api.Showing, lines: Sequence[Line] = (), objects: Sequence[ObjectChange] = ()
    ) -> api.Compared:
        what = kinds.described(path) if entries else "folder"
        return api.Compared(kind, what, notes, sizes[0], sizes[1], list(lines), list(objects))

    plain_files = all(entry.kind == Kind.FILE for entry in entries)
    if not entries or (kinds.is_image(path) and plain_files and not request.as_text):
        return result("image" if entries else "other")
    as_scene = kinds.is_scene(path) and not request.as_text
    largest = max(entry.size for entry in entries)
    if largest > (scene_diff.MAX_SCENE if as_scene else text_diff.MAX_TEXT):
        notes.append("It is too large to compare here.")
        return result("other")
    first, second = _bytes(old, old_path, before), _bytes(new, path, after)
    if as_scene:
        if (
            objects := scene_diff.compare(first, second, task, _unity_assets((new, old), task))
        ) is not None:
            if not objects and first != second:
                notes.append("No object changed; only ids, order or formatting did.")
            return result("scene", objects=objects)
        notes.append("It could not be read as a scene.")
    if (diff := text_diff.compare(first, second, task)) is None:
        return result("other")
    notes += diff.notes
    return result("text", lines=diff.lines)


@operation
def patch(request: api.Patch, project: OpenProject, task: Task) -> api.Text:
    (old, new), pieces, size = moments(request.span, project, task), [], 0
    for change in difference(old, new).changes():
        task.check()
        path = change.path
        before, after = _file(old, path), _file(new, path)
        if not (entries := [entry for entry in (before, after) if entry]):
            continue
        is_link = any(entry.kind == Kind.LINK for entry in entries)
        if is_link or size > MAX_PATCH or max(entry.size for entry in entries) > text_diff.MAX_TEXT:
            why = "not a plain file" if is_link else "too large to show"
            pieces.append(f"Files a/{printable(path)} and b/{printable(path)} differ; {why}\n")
            continue
        first, second = (
            _bytes(m, path, e) if e else None for m, e in ((old, before), (new, after))
        )
        pieces.append(text_diff.patch(path, first, second, task))
        size += len(pieces[-1])
    return api.Text("".join(pieces))


@operation
def extract(request: api.Extract, project: OpenProject, task: Task) -> api.Extracted:
    moment, path = moments(request.span, project, task)[request.side == "new"], request.path
    if (entry := moment.view.entry(path)) is None or entry.kind != Kind.FILE:
        raise FlagpostError(f"There is no file {printable(path)} on that side.")
    copies = home.private_folder("copies")
    for folder in copies.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _COPIES_LAST:
                disk.remove_tree(folder)
    copy = copies / entry.digest.hex()[:16] / split(path)[1]
    if not copy.exists():
        _write_copy(copy, moment, path, entry, task)
    with copy.open("rb") as file:
        return api.Extracted(str(copy), kinds.may_open(path, file.read(32)))


def _write_copy(
    copy: Path, moment: TreeReader, path: ProjectPath, entry: Entry, task: Task
) -> None:
    copy.parent.mkdir(exist_ok=True)
    draft = copy.with_name(ids.new_id())
    task.begin("copying", entry.size)
    try:
        with disk.create(draft) as file:
            for piece in moment.pieces(path, entry):
                disk.write(file, piece)
                task.advance(len(piece))
        os.chmod(draft, stat.S_IRUSR)
        with contextlib.suppress(FileExistsError):
            disk.move(draft, copy)
    finally:
        disk.remove_tree(draft)
