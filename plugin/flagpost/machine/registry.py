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
from flagpost.base.paths import same_folder
from flagpost.errors import FlagpostError, StoreError
from flagpost.machine import home, preferences
from flagpost.machine.data_path import data_path


class Record(Struct, frozen=True):
    id: str
    root: str  # empty once it is forgotten, until its store is wholly removed
    store: str
    inode: int = 0  # the root's, which a rename keeps
    catalog: int = 0  # how often the catalog has been rebuilt
    leftover: str = ""  # a copy of the store that a move or a Forget has yet to remove


def _file(project_id: str) -> Path:
    return Path(data_path(), "projects", f"{project_id}.json")


def read(project_id: str) -> Record | None:
    """The store holds a copy of its record, so that one damaged file does not orphan it."""
    try:
        record = _load(_file(project_id))
    except FileNotFoundError:
        return None
    except ValueError:
        try:
            record = _load(preferences.load().stores() / project_id / "project.json")
        except (OSError, ValueError):
            return None
    if record.store and not os.path.isdir(record.store):
        # It was moved by hand, or its drive has another letter, and the preference says where.
        with contextlib.suppress(FlagpostError):
            if (found := preferences.load().stores() / record.id).is_dir():
                return replace(record, store=str(found))
    return record


def _load(file: Path) -> Record:
    return _decoded(file.read_bytes(), data_path())


@functools.lru_cache(maxsize=8)
def _decoded(data: bytes, data_folder: str) -> Record:
    """Every request reads its project's record."""
    return _with_paths(codec.loads(data, Record), Path(data_folder).joinpath)


def _with_paths(record: Record, change: Callable[[str], Path]) -> Record:
    store, leftover = (path and str(change(path)) for path in (record.store, record.leftover))
    return replace(record, store=store, leftover=leftover)


def _portable(path: str) -> Path:
    """So that a copy of the data folder uses its own stores, and never the original's."""
    inside = Path(path).parent == home.data_folder() / "stores"
    return Path(path).relative_to(home.data_folder()) if inside else Path(path)


def everything() -> list[Record]:
    files = sorted(_file("").parent.glob("*.json"))
    return [record for file in files if (record := read(file.stem))]


def records() -> list[Record]:
    return [record for record in everything() if record.root]


def find(root: Path) -> Record | None:
    return next((record for record in records() if same_folder(record.root, root)), None)


def save(record: Record) -> None:
    disk.make_folders(_file(record.id).parent)
    data = codec.dumps(_with_paths(record, _portable))
    if os.path.isdir(record.store):
        disk.write_atomically(Path(record.store, "project.json"), data)
    disk.write_atomically(_file(record.id), data)


def sync() -> None:
    """Make durable a `save` that was cut off just before its end."""
    disk.sync_folder(_file("").parent)


def remove(record: Record) -> None:
    disk.remove(_file(record.id))


def locked() -> AbstractContextManager[object]:
    """Held while a folder is given a record, so that none gets two."""
    return FileLock(home.private_folder("locks") / "projects", timeout=30)


def add(root: Path) -> Record:
    with locked():
        if record := find(root):
            return record
        project_id, stores = secrets.token_hex(8), preferences.load().stores()
        if not stores.parent.is_dir():
            raise StoreError(
                f"store.location, {stores.parent}, is not there; is its drive connected?"
            )
        record = Record(project_id, str(root), str(stores / project_id), os.stat(root).st_ino)
        try:
            disk.make_folders(stores / project_id)
            save(record)
        except OSError:
            with contextlib.suppress(OSError):
                if not disk.exists(_file(project_id)):
                    disk.remove_tree(record.store)
            raise
        return record
