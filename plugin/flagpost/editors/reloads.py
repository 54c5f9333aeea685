"""The editors' pending reloads. Each stays in the catalog until it is done, or its editor exits."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Conflict
from flagpost.editors.client import Editor
from flagpost.store.catalog import Catalog
from flagpost.workspace.roots import locate


def queue(catalog: Catalog, editors: Iterable[Editor], paths: Collection[ProjectPath]) -> None:
    """Record that each of these editors must reload these paths."""
    rows = ((editor.id, os.fsencode(path)) for editor in editors for path in paths)
    catalog.run_many("insert or ignore into reloads (editor, path) values (?, ?)", rows)


def forget_all_but(catalog: Catalog, editors: Iterable[Editor]) -> None:
    """Drop the pending reloads and the reported notes of every editor but these."""
    present = {editor.id for editor in editors}
    for table in ("reloads", "told"):
        for gone in set(catalog.column(f"select distinct editor from {table}")) - present:
            catalog.run(f"delete from {table} where editor = ?", gone)


def take_new_notes(catalog: Catalog, editor: Editor) -> list[str]:
    """Return the editor's notes that were not reported yet, and record them as reported."""
    reported = catalog.column("select note from told where editor = ?", editor.id)
    new_notes = [note for note in dict.fromkeys(editor.notes) if note not in reported]
    for note in new_notes:
        catalog.insert("told", editor=editor.id, note=note)
    return new_notes


def pending(catalog: Catalog, editor: Editor) -> list[ProjectPath]:
    """Return the paths that an editor has yet to reload."""
    sql = "select path from reloads where editor = ?"
    return [os.fsdecode(path) for path in catalog.column(sql, editor.id)]


def run_pending(catalog: Catalog, root: Path, editor: Editor, task: Task) -> list[ProjectPath]:
    """Have an editor do its pending reloads, and return the paths that conflict.

    Those stay pending. The call also ends a hold.
    """
    paths = pending(catalog, editor)
    removed = {path for path in paths if not disk.exists(locate(root, path))}
    kept = editor.reload([path for path in paths if path not in removed], sorted(removed), task)
    if paths or kept:
        with catalog.transaction():
            catalog.run("delete from reloads where editor = ?", editor.id)
            rows = ((editor.id, os.fsencode(path)) for path in set(kept))
            catalog.run_many("insert into reloads values (?, ?, 1)", rows)
    return kept


def conflicts(catalog: Catalog, editor: Editor, unsaved: Collection[ProjectPath]) -> list[Conflict]:
    """Return an editor's conflicts, without those resolved there by saving or closing."""
    sql = "select path from reloads where editor = ? and conflict"
    paths = map(os.fsdecode, catalog.column(sql, editor.id))
    return [Conflict(editor.name, path) for path in paths if path in unsaved]
