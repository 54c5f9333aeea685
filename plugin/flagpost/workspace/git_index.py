"""Finding the changes in Git's index that a restore would leave staged."""

import io
import os
import struct
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath
from flagpost.workspace.git import Repository
from flagpost.workspace.git_objects import Objects, read_offset
from flagpost.workspace.plan import Step
from flagpost.workspace.reading import MARGIN_NS
from flagpost.workspace.roots import locate

_HEADER = struct.Struct(">4xII")
_STATUS = struct.Struct(">8xII20xI")  # of the file when it was staged: its time and its size
_EXTENDED, _STAGE = 0x4000, 0x3000


class _Staged(NamedTuple):
    """An entry of the index."""

    blob: str
    in_conflict: bool
    seconds: int
    nanoseconds: int  # 0 where Git does not record them
    size: int


def left_staged(
    repository: Repository, root: Path, steps: Sequence[Step], since: float
) -> list[ProjectPath]:
    """Return the paths whose change the steps undo on disk, while the index keeps it.

    `since` is the time that they go back to.
    """
    index, state = repository.folder / "index", repository.state()
    if not (state and os.path.isfile(index)):
        return []
    with (
        log_and_continue(
            "Git's index was not read", OSError, ValueError, LookupError, struct.error
        ),
        Objects(repository.common) as objects,
    ):
        if index.stat().st_mtime < since - MARGIN_NS / 1e9:
            return []
        if any(repository.folder.glob("sharedindex.*")):  # most entries are in another file
            return []
        with disk.open_to_read(str(index)) as file:
            data = file.read()
        tree = objects.tree_of(state.head) if state.head else None
        # An index with nothing staged usually has HEAD's tree in the cache at its end.
        if state.head and (not tree or data.rfind(b"\n" + bytes.fromhex(tree)) >= 0):
            return []
        by_name = {
            os.fsencode((root / step.path).relative_to(repository.top).as_posix()): step
            for step in steps
            if step.displaces or step.places
        }
        entries = _entries(data, by_name, len(tree) // 2 if tree else 20)
        found = []
        for name, step in by_name.items():
            entry = entries.get(name)
            if entry and entry.in_conflict:
                found.append(step.path)
            elif _is_undone(entry, step, root, since):
                committed = objects.lookup(tree, name) if tree else None
                if committed != (entry.blob if entry else None):
                    found.append(step.path)
        return found
    return []


def _is_undone(entry: _Staged | None, step: Step, root: Path, since: float) -> bool:
    """Return whether the index has a version that the step takes back.

    Times and sizes tell, as Git's filters and line ends give a file another hash there.
    """
    if entry is None:
        return not step.displaces
    if entry.seconds + entry.nanoseconds / 1e9 > since and not (
        step.after and step.after.size == entry.size
    ):
        return True
    if not step.displaces:
        return False
    status = os.lstat(locate(root, step.path))
    seconds, nanoseconds = divmod(status.st_mtime_ns, 10**9)
    same_time = entry.seconds == seconds and entry.nanoseconds in (0, nanoseconds)
    return same_time and entry.size == status.st_size % 2**32


def _entries(data: bytes, wanted: Container[bytes], hash_size: int) -> dict[bytes, _Staged]:
    """Return the wanted entries of an index in version 2, 3 or 4."""
    version, count = _HEADER.unpack_from(data)
    found = {}
    stream = io.BytesIO(data)
    start, name = _HEADER.size, b""
    for _ in range(count):
        flags_at = start + _STATUS.size + hash_size
        flags = data[flags_at] << 8
        name_at = flags_at + (4 if flags & _EXTENDED else 2)
        shared = b""
        if version == 4:  # a name is stored as its difference from the one before
            stream.seek(name_at)
            shared = name[: len(name) - read_offset(stream)]
            name_at = stream.tell()
        end = data.index(0, name_at)
        name = shared + data[name_at:end]
        if name in wanted:
            blob = data[flags_at - hash_size : flags_at].hex()
            found[name] = _Staged(blob, bool(flags & _STAGE), *_STATUS.unpack_from(data, start))
        start = end + 1 if version == 4 else end + 8 - (end - start) % 8
    return found
