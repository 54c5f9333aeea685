"""Reading objects by hash. A pack is a header and then records, each of which names itself."""

import contextlib
import itertools
import struct
import threading
from collections.abc import Collection, Iterator
from io import FileIO
from pathlib import Path

import zstandard
from blake3 import blake3

from flagpost import disk
from flagpost.errors import Damaged, PackUnreadable, cause
from flagpost.store.catalog import Catalog

MAGIC = b"FLAGPACK\x01"
RECORD = struct.Struct("<32sBI")  # digest, flags, length of the payload
COMPRESSED, SPLIT = 1, 2
# The largest object is the tree of one folder, and this is a few million names.
MAX_OBJECT = 256 * 2**20
_CHECKSUM_SIZE = 8
_DIGEST_SIZE = 32
SPLIT_RECORD_SIZE = RECORD.size + _CHECKSUM_SIZE + 2 * _DIGEST_SIZE
_BATCH = 500


class _PerThread(threading.local):
    """A decompressor takes longer to make than a small object to read, and is not thread-safe."""

    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_thread = _PerThread()


def digest_of(data: bytes | memoryview) -> bytes:
    """Return the hash that names these bytes in the store."""
    return blake3(data).digest()


def add_checksum(data: bytes) -> bytes:
    """Prefix a checksum, for a blob of the catalog whose damage could do harm.

    SQLite has no checksums.
    """
    return digest_of(data)[:_CHECKSUM_SIZE] + data


def strip_checksum(blob: bytes) -> bytes:
    """Return what `add_checksum` was given. Raises ValueError if the blob has been altered."""
    if not isinstance(blob, bytes) or add_checksum(blob[_CHECKSUM_SIZE:]) != blob:
        raise ValueError("it does not match its hash")
    return blob[_CHECKSUM_SIZE:]


def unpack(record: bytes, digest: bytes) -> bytes:
    """Return the object in a record. Raises ValueError unless it has this digest."""
    try:
        _, flags, _ = RECORD.unpack_from(record)
        data = record[RECORD.size :]
        if flags & COMPRESSED:
            if not 0 <= zstandard.frame_content_size(data) <= MAX_OBJECT:
                raise ValueError("its size is impossible")
            data = _thread.decompressor.decompress(data)
    except (struct.error, zstandard.ZstdError) as error:
        raise ValueError("it is cut short or altered") from error
    if digest_of(data) != digest:
        raise ValueError("it does not match its hash")
    return data


def split_record(digest: bytes, piece_list: bytes) -> bytes:
    """Return the record of an object that is stored as the pieces which another object lists."""
    payload = add_checksum(digest + piece_list)
    return RECORD.pack(digest, SPLIT, len(payload)) + payload


def piece_list_of(record: bytes, digest: bytes) -> bytes | None:
    """Return the digest of the list of pieces, if this is a sound record of a split object."""
    if len(record) != SPLIT_RECORD_SIZE:
        return None
    piece_list = record[-_DIGEST_SIZE:]
    return piece_list if record == split_record(digest, piece_list) else None


def check_record(record: bytes, digest: bytes) -> None:
    """Raise ValueError unless a record is sound. The pieces of a split object are not read."""
    if not piece_list_of(record, digest):
        unpack(record, digest)


def _read_at(file: FileIO, start: int, length: int) -> bytes:
    file.seek(start)
    return file.read(min(length, MAX_OBJECT + RECORD.size))


class Packs:
    """Reads a store's objects, which the catalog locates. It needs no lock."""

    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self.folder = folder
        self.catalog = catalog
        # Objects that failed to read. Readers hold no lock, so the next writer records them.
        self.unreadable: set[bytes] = set()

    def path(self, pack: int) -> Path:
        return self.folder / f"{pack:08}.pack"

    def punched_mark(self, pack: int) -> Path:
        """Return the empty file which says that rows may name bytes that this pack has given up."""
        return self.folder / f"{pack:08}.punched"

    def has(self, digest: bytes) -> bool:
        sql = "select 1 from objects where digest = ? and not damaged"
        return bool(self.catalog.rows(sql, digest))

    def stored_among(self, digests: Collection[bytes]) -> list[bytes]:
        """Return those of up to some hundred objects that the store has."""
        marks = ",".join("?" * len(digests))
        sql = f"select digest from objects where digest in ({marks}) and not damaged"
        return self.catalog.column(sql, *digests)

    def any_damaged(self) -> bool:
        """Return whether any object is marked as damaged. It reads the whole index."""
        return bool(self.catalog.rows("select 1 from objects where damaged limit 1"))

    def get(self, digest: bytes) -> bytes:
        """Return an object, verified. Raises Damaged if it is missing or altered."""
        tried = None
        reason = "it is missing"
        refused = False
        # A cleanup in another process may move the object between the look-up and the read.
        while (place := self._locate(digest)) and place != tried:
            tried = place
            try:
                return self._object_in(self.read_record(*place), digest)
            except Damaged:  # one of its pieces
                self.unreadable.add(digest)
                raise
            except (OSError, ValueError, OverflowError) as error:
                reason = f"{self.path(place[0]).name}: {cause(error)}"
                refused = isinstance(error, OSError)
        self.unreadable.add(digest)
        text = (
            f"Part of the history in {self.folder.parent} cannot be read ({reason}); "
            "`flagpost verify` names what is affected."
        )
        raise PackUnreadable(text, tried[0]) if refused and tried else Damaged(text)

    def get_readable(self, digests: Collection[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Yield up to some hundred objects by digest, verified, opening each pack once.

        Those that cannot be read so are left out, and `get` says why.
        """
        places = self.catalog.rows(
            "select pack, start, length, digest from objects"
            f" where digest in ({','.join('?' * len(digests))}) order by pack, start",
            *digests,
        )
        for pack, records in itertools.groupby(places, key=lambda place: place[0]):
            with (
                contextlib.suppress(OSError, ValueError, OverflowError, Damaged),
                disk.open_to_read(self.path(pack)) as file,
            ):
                for _, start, length, digest in records:
                    yield digest, self._object_in(_read_at(file, start, length), digest)

    def _object_in(self, record: bytes, digest: bytes) -> bytes:
        """Return a record's object, joining its pieces if it is split.

        Raises ValueError unless it has this digest, and Damaged if a piece cannot be read.
        """
        if not (piece_list := piece_list_of(record, digest)):
            return unpack(record, digest)
        pieces = self._pieces(piece_list)
        found: dict[bytes, bytes] = {}
        for start in range(0, len(pieces), _BATCH):
            found.update(self.get_readable(pieces[start : start + _BATCH]))
        data = b"".join(found.get(piece) or self.get(piece) for piece in pieces)
        if digest_of(data) != digest:
            raise ValueError("it does not match its hash")
        return data

    def _pieces(self, piece_list: bytes) -> list[bytes]:
        data = self.get(piece_list)
        return [data[start : start + _DIGEST_SIZE] for start in range(0, len(data), _DIGEST_SIZE)]

    def maybe_split(self) -> list[bytes]:
        """Return every split object, and the few others whose records are as long as theirs."""
        return self.catalog.column("select digest from objects where length = ?", SPLIT_RECORD_SIZE)

    def parts_of(self, digest: bytes) -> Iterator[bytes]:
        """Yield the lists and pieces that an object is stored as. One that is whole has none.

        Raises Damaged if they cannot all be known. Needs the project's lock.
        """
        place = self._locate(digest)
        if not place or place[2] != SPLIT_RECORD_SIZE:
            return
        try:
            piece_list = piece_list_of(self.read_record(*place), digest)
        except OSError as error:
            raise PackUnreadable(f"{self.path(place[0])}: {cause(error)}.", place[0]) from error
        if piece_list:
            yield piece_list
            yield from self.parts_of(piece_list)
            yield from self._pieces(piece_list)

    def _locate(self, digest: bytes) -> tuple[int, int, int] | None:
        """Return an object's pack, start and length."""
        rows = self.catalog.rows("select pack, start, length from objects where digest = ?", digest)
        return rows[0] if rows else None

    def read_record(self, pack: int, start: int, length: int) -> bytes:
        """Return the bytes at a place in a pack, unchecked."""
        with disk.open_to_read(self.path(pack)) as file:
            return _read_at(file, start, length)

    def verified_record(self, digest: bytes, pack: int, start: int, length: int) -> bytes | None:
        """Return an object's record as stored, or None if it is damaged, which is noted."""
        try:
            record = self.read_record(pack, start, length)
            check_record(record, digest)
        except (OSError, ValueError):
            self.unreadable.add(digest)
            return None
        return record

    def generation(self) -> int:
        """Return a number that grows whenever objects are lost or removed.

        That voids what was known to be stored.
        """
        return int(self.catalog.get("generation") or 0)

    def next_generation(self) -> None:
        self.catalog.set("generation", self.generation() + 1)
