"""Comparing the two versions of a file, or of every file as a patch."""

from contextlib import suppress

from flagpost import api
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.task import Task
from flagpost.changes.moves import find_moves, is_within
from flagpost.errors import Damaged
from flagpost.formats import file_types, text
from flagpost.formats.format import Comparer, Comparison
from flagpost.formats.registry import format_of
from flagpost.formats.text.diff import MAX_TEXT
from flagpost.formats.text.patch import rename_header, unified_diff
from flagpost.runtime.asset_finder import asset_finder
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import SpanReader, TreeReader, difference, readers_for
from flagpost.store.trees import Entry, Kind
from flagpost.workspace.plan import Step

MAX_PATCH = 32 * 2**20


@operation
def compare(request: api.Compare, project: OpenProject, task: Task) -> api.Compared:
    """Compare one file's two versions in the way that its format has."""
    old, new = readers_for(request.span, project, task)
    path, old_path = request.path, request.moved_from or request.path
    before, after = None if request.added else _file_entry(old, old_path), _file_entry(new, path)
    entries = [entry for entry in (before, after) if entry]
    versions_of = (old, old_path, before), (new, path, after)
    beginnings = [r.beginning(p, e) for r, p, e in versions_of if e and e.kind == Kind.FILE]
    comparer = format_of(path, *beginnings).compare
    has_link = any(entry.kind == Kind.LINK for entry in entries)
    if request.as_text or (has_link and not isinstance(comparer, Comparer)):
        comparer = text.FORMAT.compare

    if not entries:
        found = Comparison("other")
    elif not isinstance(comparer, Comparer):
        found = Comparison(comparer)
    elif max(entry.size for entry in entries) > comparer.max_size:
        found = Comparison("other", ["It is too large to compare here."])
    else:
        versions = _content(old, old_path, before), _content(new, path, after)
        found = comparer.run(*versions, asset_finder([new, old], task), task)

    notes = _entry_notes(before, after)
    if (request.moved_from or request.added) and _file_entry(old, path):
        notes.append("Another file had this name before.")
    return api.Compared(
        kind=found.preview,
        what=file_types.describe(path) if entries else "folder",
        notes=[*notes, *found.notes],
        old_size=before.size if before else None,
        new_size=after.size if after else None,
        lines=list(found.lines),
        objects=list(found.objects),
        hunks=list(found.hunks),
    )


@operation
def patch(request: api.Patch, project: OpenProject, task: Task) -> api.Text:
    """Return every changed file as one unified diff."""
    old, new = readers_for(request.span, project, task)
    pieces, size = [], 0
    found = difference(old, new)
    if len(request.paths) == 1 and (
        moved := _moved_file_patch(request.paths[0], found.steps, SpanReader(old, new, task))
    ):
        return api.Text(moved)
    for change in found.changes():
        task.check()
        path = change.path
        if request.paths and not is_within(path, request.paths):
            continue
        before, after = _file_entry(old, path), _file_entry(new, path)
        if not (entries := [entry for entry in (before, after) if entry]):
            continue
        is_link = any(entry.kind == Kind.LINK for entry in entries)
        if is_link or size > MAX_PATCH or max(entry.size for entry in entries) > MAX_TEXT:
            why = "not a plain file" if is_link else "too large to show"
            pieces.append(_not_shown(path, why))
            continue
        try:
            first = _content(old, path, before) if before else None
            second = _content(new, path, after) if after else None
        except Damaged:
            pieces.append(_not_shown(path, "its stored copy is damaged"))
            continue
        pieces.append(unified_diff(path, first, second, task))
        size += len(pieces[-1])
    return api.Text("".join(pieces))


def _moved_file_patch(name: ProjectPath, steps: list[Step], reader: SpanReader) -> str | None:
    """Compare a moved file with its old self, given either name, unless the other is in use too."""
    old, new, task = reader
    if old.view.entry(name) and new.view.entry(name):
        return None
    for path, source in find_moves(steps, reader).items():
        if name not in (path, source) or old.view.entry(path) or new.view.entry(source):
            continue
        before, after = _file_entry(old, source), _file_entry(new, path)
        if not (before and after and before.kind == after.kind == Kind.FILE):
            return None
        if before.digest == after.digest:
            return rename_header(source, path)
        if max(before.size, after.size) > MAX_TEXT:
            return None
        with suppress(Damaged):  # the plain patch names the damage
            versions = _content(old, source, before), _content(new, path, after)
            return rename_header(source, path) + unified_diff(path, *versions, task, source)
    return None


def _not_shown(path: ProjectPath, why: str) -> str:
    return f"Files a/{printable(path)} and b/{printable(path)} differ; {why}\n"


def _file_entry(reader: TreeReader, path: ProjectPath) -> Entry | None:
    """Return the file or link at a path, and None for a folder or nothing."""
    entry = reader.view.entry(path)
    return entry if entry and entry.kind in (Kind.FILE, Kind.LINK) else None


def _content(reader: TreeReader, path: ProjectPath, entry: Entry | None) -> bytes:
    if entry and entry.kind == Kind.LINK:
        return b"link to " + entry.target + b"\n"
    return b"".join(reader.pieces(path, entry)) if entry else b""


def _entry_notes(before: Entry | None, after: Entry | None) -> list[str]:
    """Name the changes that the content does not show: a bare move, or new permissions."""
    if before and before == after:
        return ["It was moved, and its content is the same."]
    if before and after and before.mode != after.mode and before.kind == after.kind == Kind.FILE:
        return [f"Its permissions changed from {before.mode:o} to {after.mode:o}."]
    return []
