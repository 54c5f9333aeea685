"""The GUIDs that a Unity project once had.

Packages and Unity itself hold GUIDs that no snapshot does, so only these can be called missing.
"""

import itertools
import os
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath
from flagpost.checks.files import Files
from flagpost.checks.unity.index import Index, index
from flagpost.errors import Damaged
from flagpost.runtime.tree_reader import PlannedReader, TreeReader
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import diff


class _Departures(Struct, array_like=True):
    """The assets that lost their GUID from one state to the next. Paths are bytes."""

    paths: dict[str, bytes] = {}  # by GUID
    stayed: set[str] = set()  # the GUIDs whose file stayed, without its .meta
    unseen: set[bytes] = set()  # as the earlier state's index has it


_decode = msgspec.msgpack.Decoder(_Departures).decode


def departed(
    files: Files, project: ProjectPath, now: Index
) -> Iterator[tuple[str, ProjectPath, bool]]:
    """Yield each GUID that left, its path, and whether only its .meta went. The oldest come first.

    One is left out if a package, a link or an excluded path has come since, as it may be there.
    """
    unseen = set(map(os.fsencode, now.unseen))
    for old, new in itertools.pairwise(_states(files)):
        with log_and_continue("A snapshot was not searched for GUIDs", Damaged):
            step = _between(files, project, old, new)
            if step.paths and unseen <= step.unseen:
                for guid, path in step.paths.items():
                    yield guid, os.fsdecode(path), guid in step.stayed


def _states(files: Files) -> list[Snapshot | TreeReader]:
    """Return the states that led to this one, and itself."""
    reader, earlier = files.reader, files.history()
    if isinstance(reader, PlannedReader):
        return [*earlier, reader.present, reader]
    return [*earlier] if reader.snapshot else [*earlier, reader]


def _between(
    files: Files, project: ProjectPath, old: Snapshot | TreeReader, new: Snapshot | TreeReader
) -> _Departures:
    def opened(state: Snapshot | TreeReader) -> Files:
        if isinstance(state, Snapshot):
            state = TreeReader.at(files.reader.project, state, files.task)
        return Files(state, files.cache, files.task)

    if not (isinstance(old, Snapshot) and isinstance(new, Snapshot)):
        return _compare(opened(old), opened(new), project)
    key = b"unity departures\0" + old.manifest + new.manifest + os.fsencode(project)
    if (cached := files.cache.load(key, _decode)) is not None:
        return cached
    files.task.check()
    before, after = opened(old), opened(new)
    found = _compare(before, after, project)
    if not (before.has_missed or after.has_missed):
        files.cache.put(key, msgspec.msgpack.encode(found))
    return found


def _compare(old: Files, new: Files, project: ProjectPath) -> _Departures:
    found = _Departures()
    steps = diff(old.view, new.view)
    if not any(
        each.displaces and (not each.places or each.path.endswith(".meta")) for each in steps
    ):
        return found
    before, after = index(old, project), index(new, project)
    kept = {meta.guid for meta in after.metas.values()}
    for path, meta in before.metas.items():
        if meta.guid and meta.guid not in kept:
            found.paths[meta.guid] = os.fsencode(path)
            if not (meta.is_folder or new.is_absent(path)) and new.is_absent(f"{path}.meta"):
                found.stayed.add(meta.guid)
    if found.paths:
        found.unseen = set(map(os.fsencode, before.unseen))
    return found
