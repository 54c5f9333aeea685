"""A file's content as objects: one for a small file, content-defined chunks for a large one."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO, FileIO

from blake3 import blake3
from pyfastcdc import FastCDC

from flagpost.errors import Damaged
from flagpost.store.packs import Packs
from flagpost.store.trees import Entry, Kind

CHUNK = 64 * 1024
SMALL = 4 * CHUNK  # also the largest chunk
_DIGEST_SIZE = 32
# A list ends after a digest that begins with a zero byte, so an edit rewrites only its own list.
_SHORTEST_LIST, _LONGEST_LIST = 16, 2048
_READ_TOGETHER = 16  # chunks that share one look-up

Put = Callable[[bytes | memoryview], bytes]


def ingest(
    file: FileIO | BytesIO, size: int, mode: int, put: Put, advance: Callable[[int], None]
) -> Entry:
    """Stream a file of about this size into `put`. The entry has the size that was really read."""
    if size <= SMALL:
        data = file.read(size + 1)
        advance(len(data))
        return Entry(Kind.FILE, mode, len(data), put(data))
    whole = blake3()
    read = 0

    def chunks() -> Iterator[bytes]:
        nonlocal read
        for chunk in FastCDC(CHUNK).cut_stream(file):
            whole.update(chunk.data)
            read += chunk.length
            advance(chunk.length)
            yield put(chunk.data)
            if read > size:  # a file that keeps growing has no end to wait for
                return

    top = _put_lists(chunks(), 0, put)
    return Entry(Kind.FILE, mode, read, whole.digest(), top)


def _put_lists(digests: Iterator[bytes], level: int, put: Put) -> bytes:
    """Store digests as a tree of lists, and return the digest of its top.

    Each list begins with its level. Those of level 0 name chunks.
    """
    lists = (put(bytes([level]) + b"".join(group)) for group in _group(digests))
    first, second = next(lists, b""), next(lists, None)
    if second is None:
        return first
    return _put_lists(itertools.chain((first, second), lists), level + 1, put)


def _group(digests: Iterator[bytes]) -> Iterator[list[bytes]]:
    """Cut digests into lists, at places that the digests themselves decide."""
    group: list[bytes] = []
    for digest in digests:
        group.append(digest)
        if len(group) >= (_LONGEST_LIST if digest[0] else _SHORTEST_LIST):
            yield group
            group = []
    if group:
        yield group


def _walk_list(packs: Packs, top: bytes) -> Iterator[tuple[bytes, bool]]:
    """Yield each digest from a chunk list down, in order, and whether it names content."""
    yield top, False
    data = packs.get(top)
    if len(data) % _DIGEST_SIZE != 1:
        raise Damaged("A stored list of chunks cannot be read.")
    level = data[0]
    for start in range(1, len(data), _DIGEST_SIZE):
        digest = data[start : start + _DIGEST_SIZE]
        if level:
            yield from _walk_list(packs, digest)
        else:
            yield digest, True


def _walk_objects(packs: Packs, entry: Entry) -> Iterator[tuple[bytes, bool]]:
    return _walk_list(packs, entry.chunks) if entry.chunks else iter([(entry.digest, True)])


def objects_of(packs: Packs, entry: Entry) -> Iterator[bytes]:
    """Yield the digest of every object that a file needs, its chunk lists included."""
    return (digest for digest, _ in _walk_objects(packs, entry))


def is_stored(packs: Packs, entry: Entry) -> bool:
    """Return whether the store has every object of this file, with none marked as damaged."""
    try:
        return all(packs.has(digest) for digest in objects_of(packs, entry))
    except Damaged:
        return False


def content(packs: Packs, entry: Entry) -> Iterator[bytes]:
    """Yield a file's bytes piece by piece.

    Each piece is verified, and at the end so is the whole.
    """
    whole = blake3()
    digests = (digest for digest, is_content in _walk_objects(packs, entry) if is_content)
    while batch := list(itertools.islice(digests, _READ_TOGETHER)):
        found = dict(packs.get_readable(batch))
        for digest in batch:
            try:
                piece = found.get(digest) or packs.get(digest)
            except Damaged:
                damaged_objects(packs, entry)  # notes them all, so that one scan mends the file
                raise
            whole.update(piece)
            yield piece
    if whole.digest() != entry.digest:
        raise Damaged("A stored file does not match its hash.")


def small_contents(packs: Packs, entries: Iterable[Entry]) -> dict[bytes, bytes]:
    """Return by digest the verified bytes of those of some entries that are files of one object.

    Any that cannot be read are left out, and `content` says why.
    """
    digests = {entry.digest for entry in entries if entry.kind == Kind.FILE and not entry.chunks}
    return dict(packs.get_readable(digests))


def damaged_objects(
    packs: Packs, entry: Entry, advance: Callable[[int], None] = lambda _: None
) -> set[bytes]:
    """Read back all of a file, and return those of its objects that are damaged."""
    damaged = set()
    digest = b""
    try:
        for digest, is_content in _walk_objects(packs, entry):
            try:
                advance(len(packs.get(digest)) if is_content else 0)
            except Damaged:
                damaged.add(digest)
    except Damaged:  # the last digest is that of a list, which hides the rest
        damaged.add(digest)
    return damaged


def digest_of_file(file: FileIO) -> bytes:
    """Hash an open file from its position to its end."""
    hasher = blake3()
    while piece := file.read(2**16):  # hashlib's own loop first clears 256 KB, for any size
        hasher.update(piece)
    return hasher.digest()
