"""Files that a merge would take away from under a scene, a script or the settings."""

from collections.abc import Container, Iterator, Mapping

from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_path, join
from flagpost.changes.file_merge import Contents
from flagpost.changes.likeness import Likeness
from flagpost.formats.format import Reference
from flagpost.formats.godot_settings import PROJECT_FILE
from flagpost.formats.registry import format_of
from flagpost.store.trees import Entry, Kind, View


def used_by(
    path: ProjectPath,
    entry: Entry,
    going: Container[ProjectPath],
    moving: Container[ProjectPath],
    now: View,
    contents: Contents,
    uids: Mapping[str, ProjectPath] = {},
) -> Iterator[ProjectPath]:
    """Yield the files that are `going` and that this version of a file refers to.

    One that is only `moving` is still found by a reference that has its id. One that has
    nothing but a uid is looked up in `uids`.
    """
    if entry.kind != Kind.FILE:
        return
    kind = format_of(path, contents.beginning(path, entry))
    if kind.references is None or entry.size > kind.merge.max_size:
        return
    for reference in sorted(kind.references(contents.read(path, entry))):
        target = _resolve(reference, path, now, contents, uids)
        if target and target in going and not (reference.id and target in moving):
            yield target


def paths_by_uid(files: Mapping[ProjectPath, Entry], contents: Contents) -> dict[str, ProjectPath]:
    """Return the assets whose Godot uid is in one of these scenes or sidecars."""
    likeness = Likeness(contents)
    ids = {path: likeness.id(path, e) for path, e in files.items() if not path.endswith(".meta")}
    return {f"uid://{uid.decode()}": asset_path(path) or path for path, uid in ids.items() if uid}


def _resolve(
    reference: Reference,
    source: ProjectPath,
    now: View,
    contents: Contents,
    uids: Mapping[str, ProjectPath],
) -> ProjectPath | None:
    if not reference.godot_path:
        if reference.id.startswith("uid://"):
            return uids.get(reference.id)
        return contents.find_asset(reference.id)
    folders = sorted(ancestors(source), key=len, reverse=True)
    project = next((each for each in folders if now.entry(join(each, PROJECT_FILE))), ROOT)
    return join(project, reference.godot_path)
