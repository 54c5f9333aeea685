"""Files that a merge would take away from under a scene, a script or the settings."""

from collections.abc import Container, Iterator, Mapping

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_path, join
from flagpost.changes.file_merge import Contents
from flagpost.changes.likeness import Likeness
from flagpost.changes.lineages import Lineage, Place
from flagpost.errors import Damaged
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


def dangling(
    places: Mapping[Lineage, Place], merged: View, contents: Contents
) -> list[tuple[ProjectPath, ProjectPath]]:
    """Return each file that refers again to one that was deleted or moved since, with that one."""
    originals = {each.names[0]: each.original for each in places if each.original}
    gone = {path for path in originals if not merged.entry(path)}
    moved = {each.names[0] for each, place in places.items() if each.original and place.entry}
    uids = paths_by_uid(gone, originals, contents)

    def missing(path: ProjectPath, entry: Entry | None) -> set[ProjectPath]:
        return set(used_by(path, entry, gone, moved, merged, contents, uids) if entry else ())

    found: list[tuple[ProjectPath, ProjectPath]] = []
    for lineage, (path, entry, *_) in places.items():
        if gone and entry != lineage.present:
            with log_and_continue("A file was not read for its references", Damaged):
                if needed := missing(path, entry):
                    needed -= missing(lineage.names[-1], lineage.present)
                found += [(path, each) for each in needed]
    return sorted(found)


def paths_by_uid(
    assets: Container[ProjectPath], files: Mapping[ProjectPath, Entry], contents: Contents
) -> dict[str, ProjectPath]:
    """Return these assets by their Godot uid, which `files` has in a scene or a sidecar."""
    likeness = Likeness(contents)
    found = {}
    for path, entry in files.items():
        asset = asset_path(path) or path
        if asset in assets and not path.endswith(".meta") and (uid := likeness.id(path, entry)):
            found[f"uid://{uid.decode()}"] = asset
    return found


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
