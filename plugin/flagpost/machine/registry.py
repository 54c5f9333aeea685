"""The projects that this machine has a history for, and where each one's store is."""

import contextlib
import functools
import os
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from flagpost import disk
from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import native, same_folder
from flagpost.errors import FlagpostError, StoreError
from flagpost.machine import home, locations, preferences
from flagpost.machine.data_path import data_path


class Record(Struct, frozen=True):
    """Where one project and its store are."""

    id: str
    root: str  # empty once it is forgotten, until its store is wholly removed
    store: str
    inode: int = 0  # the root's, which a rename keeps
    catalog: int = 0  # how often the catalog has been rebuilt
    leftover: str = ""  # a copy of the store that a move or a Forget has yet to remove
    followed: str = ""  # the root before a rename that Flagpost followed by itself
    offered: tuple[str, ...] = ()  # the IDs of other histories that may be this folder's


def _file(project_id: str) -> Path:
    return Path(data_path(), "projects", f"{project_id}.json")


def read(project_id: str) -> Record | None:
    """Return a project's record, or None if it has none that can be read.

    The store holds a copy of its record, so that one damaged file does not orphan it.
    """
    try:
        record = _load(_file(project_id))
    except FileNotFoundError:
        return None
    except ValueError:
        try:
            record = _load(preferences.load().stores() / project_id / "project.json")
        except (OSError, ValueError):  # both copies are lost, so the project counts as new
            return None
    if record.store and not os.path.isdir(record.store):
        # It was moved by hand, or its drive has another letter, and the preference says where.
        with contextlib.suppress(FlagpostError):  # opening the store reports that it is missing
            if (found := preferences.load().stores() / record.id).is_dir():
                return replace(record, store=str(found))
    return record


def _load(file: Path) -> Record:
    return _decode(file.read_bytes(), data_path())


@functools.lru_cache(maxsize=8)
def _decode(data: bytes, data_folder: str) -> Record:
    """Decode a record and make its paths absolute. Cached, as every request reads one."""
    record = codec.loads(data, Record)
    record = replace(record, root=native(record.root))
    return _map_paths(record, lambda path: Path(data_folder, native(path)))


def _map_paths(record: Record, change: Callable[[str], Path]) -> Record:
    store = str(change(record.store)) if record.store else ""
    leftover = str(change(record.leftover)) if record.leftover else ""
    return replace(record, store=store, leftover=leftover)


def _make_portable(path: str) -> Path:
    """Return a store's path from the data folder, if it is in its usual place there.

    So a copy of the data folder uses its own stores, and never the original's.
    """
    inside = Path(path).parent == home.data_folder() / "stores"
    return Path(path).relative_to(home.data_folder()) if inside else Path(path)


def _registered() -> list[Record]:
    files = sorted(_file("").parent.glob("*.json"))
    return [record for file in files if (record := read(file.stem))]


def all_records() -> list[Record]:
    """Return every record, including those of forgotten projects whose stores remain."""
    # There are none after a reinstall, which may have spared the preferences and the stores.
    return _registered() or rediscover()


def rediscover() -> list[Record]:
    """Register the stores in the preferred location that have no record, and return theirs.

    Each store holds a copy of its record. If its folder has begun another history since, it is set
    aside and offered to that folder. It takes no lock, as all who race here write the same.
    """
    try:
        stores = preferences.load().stores()
    except FlagpostError:  # whoever needs the preferences reports this
        return []
    found = []
    for store in sorted(stores.glob("[0-9a-f]" * 16)):
        with log_and_continue("A store was not registered", OSError):
            if _file(store.name).exists() or (record := _record_in(store)) is None:
                continue
            if rival := next((r for r in _registered() if same_folder(r.root, record.root)), None):
                record = set_aside(record)
                save(replace(rival, offered=(*rival.offered, record.id)))
            save(record)
            found.append(record)
    return found


def _record_in(store: Path) -> Record | None:
    """Return the record for a store, or None if it holds no history.

    If its own copy is lost, it gets a root that does not exist, from which it can be relinked.
    """
    catalogs = [file.stem.partition("-")[2] for file in store.glob("catalog*.sqlite")]
    if not (catalogs or any(store.glob("packs/*"))):
        return None
    with contextlib.suppress(FileNotFoundError, ValueError):  # it is lost or damaged
        return replace(_load(store / "project.json"), id=store.name, store=str(store), leftover="")
    edition = max((int(each) for each in catalogs if each.isdecimal()), default=0)
    return set_aside(Record(store.name, str(Path.home() / "unknown"), str(store), catalog=edition))


def set_aside(record: Record) -> Record:
    """Return a record under a root of its own that does not exist, so that its folder is free."""
    root = f"{record.root}-history-{record.id[:6]}"
    return replace(record, root=root, inode=0, followed="", offered=())


def has_moved_away(record: Record, root: Path) -> bool:
    """Return whether a project has left its recorded path.

    That path is then empty or a link, or another folder has taken the name that `root` had.
    """
    if not disk.is_folder(record.root):
        return True
    there, here = os.stat(record.root), root.stat()
    return there.st_dev == here.st_dev and there.st_ino != here.st_ino == record.inode


def records() -> list[Record]:
    """Return the records of the projects that are not forgotten."""
    return [record for record in all_records() if record.root]


def find(root: Path) -> Record | None:
    """Return the record of the project with this root, if there is one."""
    return next((record for record in records() if same_folder(record.root, root)), None)


def save(record: Record) -> None:
    """Write a record durably: first the copy in its store, then the registry's own."""
    disk.make_folders(_file(record.id).parent)
    data = codec.dumps(_map_paths(record, _make_portable))
    if os.path.isdir(record.store):
        disk.write_atomically(Path(record.store, "project.json"), data)
    disk.write_atomically(_file(record.id), data)


def sync() -> None:
    """Make durable a `save` that was cut off just before its end."""
    disk.sync_folder(_file("").parent)


def remove(record: Record) -> None:
    """Delete a record from the registry. Its store is the caller's to remove."""
    disk.remove_tree(_file(record.id))


def locked() -> AbstractContextManager[object]:
    """Return the lock that is held while a folder is given a record, so that none gets two."""
    return FileLock(home.private_folder("locks") / "projects", timeout=30)


def add(root: Path) -> Record:
    """Return a folder's record, first making one and an empty store if it has none."""
    with locked():
        rediscover()  # the stores' drive may have been away until now
        if record := find(root):
            return record
        project_id = secrets.token_hex(8)
        stores = preferences.load().stores()
        locations.refuse_unsafe(stores)
        if not stores.parent.is_dir():
            raise StoreError(
                f"store.location, {stores.parent}, is not there; is its drive connected?"
            )
        record = Record(project_id, str(root), str(stores / project_id), os.stat(root).st_ino)
        try:
            disk.make_folders(stores / project_id)
            save(record)
        except OSError:
            with log_and_continue("An unregistered store could not be removed", OSError):
                if not disk.exists(_file(project_id)):
                    disk.remove_tree(record.store)
            raise
        return record
