"""Telling the user's save during a turn from the turn's own work."""

import io

from msgspec.structs import replace

from flagpost import api
from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, ancestors, printable
from flagpost.base.task import Task
from flagpost.changes.overlay import overlay
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Scan, Writer
from flagpost.store import files
from flagpost.store.split import put_tree
from flagpost.store.trees import Entry, Kind, View, encode_tree
from flagpost.timeline import messages, snapshots


@operation
def record_save(request: api.RecordSave, project: OpenProject, task: Task) -> api.Done:
    """Record the project without the save and with it, so that nothing else is between the two."""
    if _has_turn_to_split(project):
        with writing(project, "a save is being recorded", task) as writer:
            if _has_turn_to_split(project):  # it may have ended during the wait
                _record(writer, request)
    return api.Done()


def _has_turn_to_split(project: OpenProject) -> bool:
    return any(row.checkpoint for row in messages.running(project.catalog))


def _record(writer: Writer, save: api.RecordSave) -> None:
    view = writer.scan().view
    present = view.entry(save.path)
    if not (present and present.kind == Kind.FILE):
        return

    def store(data: bytes) -> Entry:
        put = writer.packer.put
        return files.ingest(io.BytesIO(data), len(data), present.mode, put, lambda _: None)

    after = store(save.after)
    newest = snapshots.newest(writer.catalog)
    if newest and writer.store.view(newest.manifest).entry(save.path) == after:
        return  # it was saved just before the turn's checkpoint
    before = None if save.before is None else store(save.before)
    without_save = _store_with(writer, view, save.path, before)
    with_save = _store_with(writer, view, save.path, after)
    with writer.packer.committing():
        writer.record(without_save, "result", f"Before you saved {printable(save.path)}")
        writer.record(with_save, "saved", f"You saved {printable(save.path)}")


def _store_with(writer: Writer, view: View, path: ProjectPath, entry: Entry | None) -> Scan:
    """Store a view with another version of one of its files. The turn may have rewritten it."""
    changed = overlay(view, {path: entry})
    for folder in {ROOT, *ancestors(path)}:
        tree = changed.children(changed.entry(folder))
        put_tree(writer.packer, encode_tree(dict(sorted(tree.items()))))
    replaced = view.entry(path)
    assert replaced, "the scan has the file"
    manifest = replace(
        changed.manifest,
        files=view.manifest.files - (entry is None),
        size=view.manifest.size - replaced.size + (entry.size if entry else 0),
    )
    return Scan(writer.packer.put(codec.dumps(manifest)), View(manifest, changed.read))
