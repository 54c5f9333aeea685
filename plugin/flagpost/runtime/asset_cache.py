"""Decoded assets, kept by content beside the history. They are safe to lose."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from flagpost import disk
from flagpost.base.decoded import Decoded
from flagpost.base.logged import log_and_continue

MAX_SIZE = 512 * 2**20
# A window may still be reading what was used this many seconds ago, or a decoder writing it.
_IN_USE = 120
_RESULT = "decoded.json"


def cached(cache: Path, key: str, make: Callable[[Path], Decoded]) -> Decoded:
    """Return what is kept under a key, or else have `make` produce it in an empty folder."""
    folder = cache / key
    if found := _read(folder):
        return found
    disk.remove_tree(folder)  # what is left of an entry that is not whole
    cache.mkdir(parents=True, exist_ok=True)
    _trim(cache)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as scratch:
        decoded, draft = make(Path(scratch)), Path(scratch, "kept")
        draft.mkdir()
        for name in decoded.files:
            Path(scratch, name).rename(draft / name)
        (draft / _RESULT).write_bytes(msgspec.json.encode(decoded))
        with log_and_continue("A preview was not kept", OSError):  # another request was first
            draft.rename(folder)
    return _located(decoded, folder)


def _located(decoded: Decoded, folder: Path) -> Decoded:
    return msgspec.structs.replace(decoded, files=[str(folder / name) for name in decoded.files])


def _read(folder: Path) -> Decoded | None:
    """Return a whole entry, and mark it as used."""
    with contextlib.suppress(OSError, msgspec.DecodeError):  # it is made again
        found = _located(msgspec.json.decode((folder / _RESULT).read_bytes(), type=Decoded), folder)
        if all(map(os.path.getsize, found.files)):
            os.utime(folder)
            return found
    return None


def _trim(cache: Path) -> None:
    """Remove the entries that were used longest ago, until the rest fit."""
    with log_and_continue("Old previews were not removed", OSError):
        size = 0
        for used, folder in sorted(((f.stat().st_mtime, f) for f in cache.iterdir()), reverse=True):
            size += sum(file.stat().st_size for file in folder.iterdir())
            if size > MAX_SIZE and time.time() - used > _IN_USE:
                disk.remove_tree(folder)
