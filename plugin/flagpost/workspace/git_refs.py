"""A Git repository's branches, tags and stashes, and which of them were lost between two readings.

Git replaces a ref by renaming a file, so a folder of refs whose times are unchanged is not listed.
"""

import os
import re
import stat
import time
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec import Struct

from flagpost import disk
from flagpost.workspace.git_objects import Objects
from flagpost.workspace.reading import MARGIN_NS

_LINE = re.compile(rb"^([0-9a-f]{40,64}) (refs/(?:heads|tags)/[^ \r\n]+)(?: (\d+))?\r?$", re.M)
_STASH_LINE = re.compile(rb"^[0-9a-f]{40,64} ([0-9a-f]{40,64}) ", re.M)
_HASH = re.compile(rb"[0-9a-f]{40,64}")
_PACKED, _STASHES = b"packed-refs", b"logs/refs/stash"
# A folder with less text than this is always listed, since FAT keeps no times for folders.
_SMALL = 2048

RefKind: TypeAlias = Literal["branch", "tag", "stash"]
_PREFIXES: dict[RefKind, bytes] = {"branch": b"refs/heads/", "tag": b"refs/tags/"}


class Source(Struct, frozen=True, array_like=True):
    """A file or a folder of refs, as it was read. It is parsed only once something has changed."""

    stamp: str = ""  # empty if it was too new to trust
    text: bytes = b""  # for a folder, a line for each ref: its object, its name and its time
    folders: list[bytes] = []


Sources: TypeAlias = dict[bytes, Source]  # by their paths inside the repository


class Loss(Struct, frozen=True):
    """A ref that was deleted, or moved other than forward."""

    kind: RefKind
    name: str  # a stash has only its commit for a name
    old: str  # the object that it named
    commit: str | None  # the commit of that object, or None if Git no longer has it
    new: str | None = None  # where it was moved to
    renamed_to: str | None = None


def read(common: Path, known: Sources) -> Sources:
    """Read the refs, taking from `known` what cannot have changed. Raises OSError."""
    trusted_before = time.time_ns() - MARGIN_NS
    found: Sources = {}
    # Loose refs come first, because packing writes the packed ones before it removes those.
    pending = [_STASHES, _PACKED, b"refs/tags", b"refs/heads"]
    while pending:
        name = pending.pop()
        location, old = str(common / os.fsdecode(name)), known.get(name, Source())
        try:
            status = os.stat(location)
            stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"
            is_unchanged = stamp == old.stamp and len(old.text) > _SMALL
            stamp = stamp if status.st_mtime_ns < trusted_before else ""
            if is_unchanged:
                found[name] = old
            elif stat.S_ISDIR(status.st_mode):
                found[name] = Source(stamp, *_read_folder(location, name, old, trusted_before))
            else:
                found[name] = Source(stamp, _read_file(location))
        except FileNotFoundError:  # there are no such refs
            continue
        pending += found[name].folders
    return found


def _read_file(location: str) -> bytes:
    with disk.open_to_read(location) as file:
        return file.read()


def _read_folder(
    location: str, folder: bytes, old: Source, trusted_before: int
) -> tuple[bytes, list[bytes]]:
    """Return the lines of a folder's refs, and the folders inside it."""
    known = {(name, written): target for target, name, written in _LINE.findall(old.text)}
    lines, folders = [], []
    for entry, mode, stamp in sorted(disk.list_folder(location)):
        name = folder + b"/" + os.fsencode(entry)
        if stat.S_ISDIR(mode):
            folders.append(name)
        elif stat.S_ISREG(mode) and not entry.endswith(".lock"):
            written = b"%d" % stamp[1] if 0 < stamp[1] < trusted_before else b""
            target = known.get((name, written)) if written else None
            try:
                target = target or _read_file(os.path.join(location, entry)).strip()
            except FileNotFoundError:  # it has just been packed or deleted
                continue
            if _HASH.fullmatch(target):
                lines.append(b" ".join(filter(None, (target, name, written))))
    return b"\n".join(lines), folders


def parse(sources: Sources) -> dict[tuple[RefKind, str], str]:
    """Return the object that each ref names."""
    texts = [sources.get(_PACKED, Source()).text]  # first, as a loose ref overrides a packed one
    texts += [source.text for name, source in sources.items() if name.startswith(b"refs/")]
    refs: dict[tuple[RefKind, str], str] = {}
    for target, name, _ in _LINE.findall(b"\n".join(texts)):
        kind: RefKind = "branch" if name.startswith(_PREFIXES["branch"]) else "tag"
        refs[kind, os.fsdecode(name.removeprefix(_PREFIXES[kind]))] = target.decode()
    for target in _STASH_LINE.findall(sources.get(_STASHES, Source()).text):
        refs["stash", target.decode()] = target.decode()
    return refs


def losses(common: Path, then: Sources, now: Sources) -> list[Loss]:
    """Return the refs that were deleted, or moved other than forward, between two readings."""
    if [each.text for each in then.values()] == [each.text for each in now.values()]:
        return []
    before, after = parse(then), parse(now)
    made = {(key[0], target): key[1] for key, target in after.items() if key not in before}
    found = []
    with Objects(common) as objects:
        for (kind, name), old in sorted(before.items() - after.items()):
            new = after.get((kind, name))
            if not is_kept(objects, kind, old, new):
                commit = objects.commit_of(old) if objects.read(old) is not None else None
                renamed_to = made.pop((kind, old), None) if kind == "branch" and not new else None
                found.append(Loss(kind, name, old, commit, new, renamed_to))
    return found


def is_kept(objects: Objects, kind: RefKind, old: str, new: str | None) -> bool:
    """Return whether a ref is where it was or, for a branch, further on."""
    return new == old or bool(new and kind == "branch" and objects.descends_from(new, old))
