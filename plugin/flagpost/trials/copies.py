"""Lending a project's scratch copies, and keeping all of them within their limit."""

import contextlib
import math
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.base.values import Skipped
from flagpost.errors import Busy, FlagpostError
from flagpost.machine import home, registry
from flagpost.runtime.locks import Lock
from flagpost.runtime.open_project import OpenProject
from flagpost.store import files
from flagpost.store.trees import View
from flagpost.trials.checkout import Checkout, Index, Pieces

# Each has its own copy, so that a game that is being played holds up no background work.
Purpose: TypeAlias = Literal["play", "search", "background"]

_UNUSED_SECONDS = 7 * 24 * 3600
_GIGABYTE = 2**30
_SHARING_VIOLATION = 32


class Copy(NamedTuple):
    """A lent copy of the project."""

    folder: Path  # stands for the project's root
    user_data: Path  # begins empty, and takes what a program would keep in the user's folders
    left_out: list[Skipped]


@contextmanager
def lend(
    project: OpenProject,
    view: View,
    task: Task,
    purpose: Purpose = "background",
    *,
    wait: float = math.inf,
    pieces: Pieces | None = None,
) -> Iterator[Copy]:
    """Lend a copy of the project as in a stored view, which the borrower may change freely.

    It waits, cancellably, for an earlier borrower with that purpose, and raises Busy after `wait`
    seconds. None of the project's own locks is taken. A view that is not stored needs `pieces`.
    """
    if project.record is None:
        raise FlagpostError("This project has no checkpoint yet.")
    limit = project.preferences().copies.max_gb * _GIGABYTE or math.inf
    if view.manifest.size > limit:
        raise FlagpostError(
            f"A copy of this project would be larger than the {limit / _GIGABYTE:g} GB that copies "
            "may take. Raise it in Preferences, or with `flagpost config set copies.max_gb`."
        )
    pieces = pieces or (lambda _, entry: files.content(project.store.packs, entry))
    place = home.private_folder("copies") / f"{project.record.id}-{purpose}"
    with _lock(place).held("a copy of it is in use", task, wait):
        _make_room(limit - max(view.manifest.size, _size(place)), but=place)
        try:
            with _explaining_files_in_use():
                copy = _prepare(place, project, view, pieces, task)
            yield copy
        finally:
            with log_and_continue("A copy was not measured", OSError):
                (place / "size").write_text(str(_measure(place)))
    # Import caches count too. The copy just used stays, or each use would import afresh.
    _make_room(limit - _size(place), but=place)


@contextmanager
def _explaining_files_in_use() -> Iterator[None]:
    """Say what to close, since Windows removes no file that a program has open."""
    try:
        yield
    except PermissionError as error:
        if getattr(error, "winerror", None) != _SHARING_VIOLATION:
            raise
        name = printable(os.path.basename(error.filename))
        raise FlagpostError(
            f"Another program is using {name} in Flagpost's copy of the project. "
            "Close the editor or game that has the copy open, and try again."
        ) from error


def _prepare(place: Path, project: OpenProject, view: View, pieces: Pieces, task: Task) -> Copy:
    folder, user_data, index_file = place / "files", place / "user", place / "index"
    disk.remove_tree(disk.extended(user_data))
    user_data.mkdir(parents=True)
    if not disk.is_folder(folder):
        disk.remove_tree(folder)
        folder.mkdir()
    try:
        index = msgspec.msgpack.decode(index_file.read_bytes(), type=Index)
    except (FileNotFoundError, msgspec.DecodeError):  # then every file is written afresh
        index = Index()
    try:
        left_out = Checkout(folder, index, pieces, view, task).run(project.root)
    finally:  # so that a cancelled copy is carried on
        index_file.write_bytes(msgspec.msgpack.encode(index))
    return Copy(folder, user_data, left_out)


def cache_folder(project: OpenProject, name: str) -> Path:
    """Return where to keep what was made from copies. It is counted and removed with them."""
    if project.record is None:
        raise FlagpostError("This project has no checkpoint yet.")
    return home.private_folder("copies") / f"{project.record.id}-{name}"


@contextmanager
def writing_cache(place: Path, task: Task) -> Iterator[None]:
    """Hold a cache's folder against other writers, and against its removal."""
    with _lock(place).held("a cache is being written", task, math.inf):
        place.mkdir(exist_ok=True)
        (place / "index").touch()
        yield


def _lock(place: Path) -> Lock:
    return Lock(f"copy-{place.name}")


def _places(project_id: str = "") -> list[Path]:
    return list((home.data_folder() / "copies").glob(f"{project_id or '*'}-*"))


def _measure(place: Path) -> int:
    """Add up a copy's files. `os.walk` would follow junctions."""
    total, pending = 0, [disk.extended(place)]
    while pending:
        folder = pending.pop()
        with contextlib.suppress(OSError):  # a running game has just removed it
            for name, mode, (length, *_) in disk.list_folder(folder):
                if stat.S_ISDIR(mode):
                    pending.append(os.path.join(folder, name))
                else:
                    total += length
    return total


def _size(place: Path) -> int:
    try:
        return int((place / "size").read_text())
    except (OSError, ValueError):  # its first use has not ended
        return _measure(place)


def _last_used(place: Path) -> float:
    try:
        return (place / "index").stat().st_mtime
    except OSError:  # it was never finished
        return 0


def _remove(place: Path, *, dry_run: bool = False) -> int:
    """Remove a copy unless it is in use, and return the bytes that this freed."""
    with (
        log_and_continue("A copy was not removed", OSError),
        contextlib.suppress(Busy),
        _lock(place).held("a copy of it is being removed", Task(), 0),
    ):
        freed = _size(place)
        if not dry_run:
            disk.remove_tree(disk.extended(place))
        return freed
    return 0


def _make_room(allowed: float, but: Path) -> None:
    """Remove the other copies, the longest unused first, until they take no more than allowed."""
    others = sorted((place for place in _places() if place != but), key=_last_used)
    total = sum(map(_size, others))
    for place in others:
        if total > allowed:
            total -= _remove(place)


def size(project_id: str) -> int:
    """Return what a project's copies took on disk when they were last used."""
    return sum(map(_size, _places(project_id)))


def remove(project_id: str = "", *, dry_run: bool = False) -> int:
    """Remove the copies that are not in use, of one project or of all. Return the bytes freed."""
    return sum(_remove(place, dry_run=dry_run) for place in _places(project_id))


def remove_unused() -> None:
    """Remove the copies that have not been used for a week, and those of forgotten projects."""
    known = {record.id for record in registry.records()}
    for place in _places():
        is_old = time.time() - _last_used(place) > _UNUSED_SECONDS
        if is_old or place.name.rpartition("-")[0] not in known:
            _remove(place)
