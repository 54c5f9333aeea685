"""A project's folder that was deleted, replaced or moved: recognising it, and the way back."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeAlias

from flagpost import disk
from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import printable, shell_quote
from flagpost.errors import FlagpostError
from flagpost.machine import registry
from flagpost.machine.registry import Record
from flagpost.runtime.writer import Scan, Writer
from flagpost.store.catalog import Catalog
from flagpost.store.store import Store
from flagpost.store.trees import Kind
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import reading
from flagpost.workspace.plan import diff
from flagpost.workspace.roots import folder_identity, locate

Likeness: TypeAlias = Literal["same folder", "alike", "unlike"]

_FOLDER = "folder"
_SAMPLED_FILES, _SAMPLED_SIZE = 64, 2**20


@contextlib.contextmanager
def _opened(record: Record) -> Iterator[Store]:
    with contextlib.closing(Store(Path(record.store), record.catalog)) as store:
        yield store


def likeness(record: Record, root: Path) -> Likeness:
    """Compare a folder with a sample of a history's newest snapshot.

    An inode alone proves no rename, since a deleted folder's is used again at once. With it must
    come a file that is in the snapshot, and that has not been touched since that was taken.
    """
    with log_and_continue("A history was not compared", FlagpostError, OSError):
        with _opened(record) as store:
            if (newest := snapshots.newest(store.catalog)) is None:
                return "unlike"
            small = (
                (locate(root, path), entry)
                for path, entry in store.view(newest.manifest).walk()
                if entry.kind == Kind.FILE and entry.size <= _SAMPLED_SIZE
            )
            sample = list(itertools.islice(small, _SAMPLED_FILES))
        kept = [location for location, entry in sample if reading.has_content(location, entry)]
        same_inode = newest.folder == str(root.stat().st_ino) != "0"
        if same_inode and any(os.stat(each).st_ctime <= newest.created for each in kept):
            return "same folder"
        if 2 * len(kept) > len(sample):
            return "alike"
    return "unlike"


def _last_with_files(store: Store) -> Snapshot | None:
    """Return the newest snapshot that `export` takes and that holds any file."""
    clause = f"where kind = 'checkpoint' or {snapshots.IN_HISTORY} order by position desc"
    found = snapshots.select(store.catalog, clause)
    return next((each for each in found if store.manifest(each.manifest).files), None)


def gone(root: Path) -> str:
    """Say that a project's folder is not there, and how to get its files back."""
    sentence = f"{printable(str(root))} is no longer there"
    if (record := registry.find(root)) is None:
        return f"{sentence}."
    folder = printable(shell_quote(str(root)))
    sentence += f", but its history is kept in {printable(record.store)}."
    with (
        log_and_continue("A history was not read", FlagpostError, OSError),
        _opened(record) as store,
    ):
        if last := _last_with_files(store):
            command = f"flagpost export {last.id[:8]} {folder} -C {folder}"
            sentence += f" To get its files back, run `{command}`."
    return f"{sentence} If it was moved, run `flagpost relink {folder}` in its new place."


def _last_of_earlier_folder(catalog: Catalog, root: Path, then: list[str]) -> Snapshot | None:
    """Return the last snapshot of the folder that was at this path before, if one was.

    A restore or an editor's save may have taken snapshots of the new folder since.
    """
    newest_first = snapshots.select(catalog, "order by position desc")
    if not then:  # opening a project takes its first snapshot, and remembers no folder
        return next((s for s in newest_first[:1] if s.kind == "first" and not s.is_of(root)), None)
    if then[0] != str(root):  # it was relinked
        return None
    inode = then[-1].partition(":")[0]
    earlier = [snapshot for snapshot in newest_first if snapshot.folder == inode]
    if inode == str(root.stat().st_ino):  # used again, so only these kinds are surely the old one's
        earlier = [each for each in earlier if each.kind in ("checkpoint", "result")] or earlier
    return next(iter(earlier), None)


def take_replacement(writer: Writer, scan: Scan) -> list[str]:
    """Notice that another folder has taken the project's name, and pin the last state of the old.

    Call it before the scan is recorded. Some disks renumber their folders each time that they are
    connected, so nothing is said unless files were lost or changed too.
    """
    catalog, root = writer.catalog, writer.root
    now = [str(root), folder_identity(root)]
    then = codec.loads_or(catalog.get(_FOLDER), list[str], [])
    if then == now:
        return []
    catalog.set(_FOLDER, codec.dumps(now))
    if (last := _last_of_earlier_folder(catalog, root, then)) is None:
        return []
    with log_and_continue("A replaced folder was not compared", FlagpostError):
        if any(step.displaces for step in diff(writer.store.view(last.manifest), scan.view)):
            snapshots.pin(catalog, last.id, True)
            folder = printable(shell_quote(str(root)))
            copy = printable(shell_quote(str(_free_name(root, last.id[:8]))))
            return [
                "The project's folder was replaced by another. The last snapshot of the earlier "
                "one is pinned in its history; to get those files back, run "
                f"`flagpost export {last.id[:8]} {copy} -C {folder}`."
            ]
    return []


def _free_name(root: Path, suffix: str) -> Path:
    path = root.with_name(f"{root.name}-{suffix}")
    return _free_name(path, "2") if disk.exists(path) else path
