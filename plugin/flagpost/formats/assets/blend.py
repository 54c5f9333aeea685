"""Blender's files, shown by the thumbnail that Blender saves in them."""

import re
import struct
from pathlib import Path

from flagpost.base.decoded import Decoded
from flagpost.formats import text
from flagpost.formats.assets.picture import save
from flagpost.formats.format import Format, Source

# The thumbnail follows one small block for each scene, and is at most 256 pixels wide.
_BEGINNING = 4 * 2**20
_HEADER = re.compile(rb"BLENDER(?P<layout>_|-|17-01)(?P<order>[vV])(?P<version>\d{3,4})")
# A block's code and length, with 32-bit pointers, with 64-bit ones, and since Blender 5.
_BLOCKS = {b"_": "4sI12x", b"-": "4sI16x", b"17-01": "4s12xQ8x"}


def decode(source: Source) -> Decoded:
    """Read the thumbnail, and the version of Blender that saved the file."""
    from PIL import Image

    data = _read_beginning(source.file)
    if not (header := _HEADER.match(data)):
        raise ValueError("no Blender header")
    facts = {"Saved by": "Blender {}.{}".format(*divmod(int(header["version"]), 100))}
    order = "<" if header["order"] == b"v" else ">"
    block = struct.Struct(order + _BLOCKS[header["layout"]])
    offset = header.end()
    while True:
        code, length = block.unpack_from(data, offset)
        offset += block.size
        if code == b"TEST":
            size = struct.unpack_from(order + "II", data, offset)
            pixels = data[offset + 8 : offset + length]
            image = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, -1)  # bottom row first
            return Decoded(facts=facts, files=[save(image)])
        if code != b"REND":
            return Decoded(facts=facts, problem="It was saved without a thumbnail.")
        offset += length


def _read_beginning(path: Path) -> bytes:
    """Return a file's first bytes, unpacked if Blender compressed it."""
    import gzip

    import zstandard

    with path.open("rb") as file:
        magic = file.peek(4)
        if magic.startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=file).read(_BEGINNING)
        if magic.startswith(zstandard.FRAME_HEADER):
            unpacker = zstandard.ZstdDecompressor()
            return unpacker.stream_reader(file, read_across_frames=True).read(_BEGINNING)
        return file.read(_BEGINNING)


FORMAT = Format(
    endings=(".blend",),
    compare="picture",
    merge=text.FORMAT.merge,
    decode=decode,
    decodes_only=_BEGINNING,
)
