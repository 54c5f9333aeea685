"""Folders as Merkle trees, and the manifest that makes a tree a snapshot."""

import os
import sys
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Annotated, Any, NamedTuple, TypeAlias

import msgspec
from msgspec import Meta, Struct

from flagpost.base.paths import ROOT, VERSION_CONTROL, ProjectPath, join
from flagpost.base.values import Skipped
from flagpost.errors import Damaged


class Kind(IntEnum):
    """What a name in a folder is. The numbers are stored."""

    FILE = 0
    FOLDER = 1
    LINK = 2
    # Something was there and was not recorded, which is not the same as nothing being there.
    EXCLUDED = 3
    SKIPPED = 4


class Entry(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What a tree holds for one name. The fields' order is the stored format."""

    kind: Kind
    mode: Annotated[int, Meta(ge=0, le=0o7777)] = 0  # permission bits; for a link, its type
    size: int = 0
    digest: bytes = b""  # of a file's whole content, or of a folder's tree
    chunks: bytes = b""  # a large file's chunk list
    target: bytes = b""  # a link's

    @property
    def recorded(self) -> bool:
        """Whether it is a file, folder or link, and not the mere sign that something was there."""
        return self.kind < Kind.EXCLUDED


Tree: TypeAlias = dict[str, Entry]


class Layer(Struct, frozen=True):
    """Patterns in gitignore syntax, relative to `base`. `source` says whose they are."""

    base: ProjectPath
    source: str
    patterns: tuple[str, ...]


class Manifest(Struct, frozen=True):
    """A snapshot's root tree, the rules that it was taken under, and its totals."""

    tree: bytes
    rules: list[Layer]
    skipped: list[Skipped]
    files: int
    size: int


class View(NamedTuple):
    """A project at one moment: a snapshot, or the disk as just scanned."""

    manifest: Manifest
    read: Callable[[bytes], Tree]

    def entry(self, path: ProjectPath) -> Entry | None:
        entry: Entry | None = Entry(Kind.FOLDER, digest=self.manifest.tree)
        for name in path.split("/") if path else ():
            entry = self.children(entry).get(name)
        return entry

    def children(self, entry: Entry | None) -> Tree:
        """Return a folder's tree. Any other entry has an empty one."""
        return self.read(entry.digest) if entry and entry.kind == Kind.FOLDER else {}

    def walk(self, folder: ProjectPath = ROOT) -> Iterator[tuple[ProjectPath, Entry]]:
        """Yield everything below a folder, each folder before its content."""
        stack = [(folder, self.entry(folder))]
        while stack:
            folder, parent = stack.pop()
            for name, entry in self.children(parent).items():
                path = join(folder, name)
                yield path, entry
                if entry.kind == Kind.FOLDER:
                    stack.append((path, entry))


_encoder = msgspec.msgpack.Encoder()
_decoder = msgspec.msgpack.Decoder(dict[Any, Entry])
_SEPARATORS = frozenset("/\0\\:" if sys.platform == "win32" else "/\0")


def encode_tree(tree: Tree) -> bytes:
    """Encode a tree whose names are already sorted.

    They are written as strings, or all as bytes where one is not valid Unicode.
    """
    try:
        return _encoder.encode(tree)
    except UnicodeEncodeError:
        return msgspec.msgpack.encode({os.fsencode(name): entry for name, entry in tree.items()})


def decode_tree(data: bytes) -> Tree:
    """Decode a stored tree. Raises Damaged if it cannot be read.

    No name that this returns leads out of its folder, or into version control.
    """
    try:
        tree = {os.fsdecode(name): entry for name, entry in _decoder.decode(data).items()}
    except (msgspec.DecodeError, UnicodeError, TypeError, RecursionError) as error:
        raise Damaged(f"A stored folder cannot be read ({error}).") from error
    for name, entry in tree.items():
        escapes = name in ("", ".", "..") or not _SEPARATORS.isdisjoint(name)
        if escapes or (name.lower() in VERSION_CONTROL and entry.recorded):
            raise Damaged(f"A stored folder holds the impossible name {name!r}.")
    return tree
