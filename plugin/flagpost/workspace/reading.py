"""Reading one file so that a torn version is never recorded."""

import errno
import os
import stat
import time
from collections.abc import Callable

from flagpost import disk
from flagpost.store import files
from flagpost.store.trees import Entry, Kind

# FAT keeps times in steps of two seconds. A file written again within a step keeps its times.
MARGIN_NS = 2_100_000_000
_RETRY_PAUSES = (0.0, 0.05, 0.2)


def _stamp(descriptor: int) -> tuple[int, int, int, int]:
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_nlink


def read_file(
    location: str, mode: int, put: files.Put, advance: Callable[[int], None]
) -> tuple[Entry, int]:
    """Read a file into `put`, and return its entry and its number of hard links.

    A file that changes meanwhile is read again. Raises OSError for a problem with the source.
    """
    for pause in _RETRY_PAUSES:
        if pause:
            time.sleep(pause)
        with disk.open_to_read(location) as file:
            size, modified, _, links = before = _stamp(file.fileno())
            recent = abs(time.time_ns() - modified) < MARGIN_NS
            entry = files.ingest(file, size, mode, put, advance)
            if entry.size != size or _stamp(file.fileno()) != before:
                continue
            if recent and entry.chunks:  # its times prove nothing yet, so only a second read can
                file.seek(0)
                if files.digest_of_file(file) != entry.digest:
                    continue
            return entry, links
    raise OSError(errno.EBUSY, "it kept changing while it was read")


def read_link(location: str) -> Entry:
    """Return a link's entry, without following it."""
    target, link_type = disk.read_link(location)
    return Entry(Kind.LINK, link_type, target=os.fsencode(target))


def has_content(location: str, entry: Entry) -> bool:
    """Return whether the disk has this entry's content now, by its bytes and not its metadata."""
    mode = disk.mode_of(location) or 0
    if entry.kind == Kind.FOLDER:
        return stat.S_ISDIR(mode)
    if entry.kind == Kind.LINK:
        return stat.S_ISLNK(mode) and read_link(location).target == entry.target
    if not stat.S_ISREG(mode):
        return False
    with disk.open_to_read(location) as file:
        return files.digest_of_file(file) == entry.digest
