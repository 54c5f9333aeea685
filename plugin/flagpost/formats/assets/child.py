"""The process that runs one decoder, in a folder that holds its input and takes its output."""

import faulthandler
import sys
from pathlib import Path

import msgspec

from flagpost.base.decoded import Bounds, Decoded
from flagpost.formats.assets.isolated import MAX_SECONDS, RESULT
from flagpost.formats.format import CannotDecode, Source
from flagpost.formats.registry import format_of


def _decode(source: Source) -> Decoded:
    with source.file.open("rb") as file:
        beginning = file.read(64)
    if not beginning:
        return Decoded(problem="This file is empty.")
    if beginning.startswith(b"version https://git-lfs"):
        return Decoded(problem="This is a Git LFS pointer, whose content was not fetched.")
    decode = format_of(source.file.name).decode
    assert decode
    try:
        return decode(source)
    except CannotDecode as error:
        return Decoded(problem=str(error))


if __name__ == "__main__":
    # In case the parent has died. This timer runs even while a native parser hangs.
    faulthandler.dump_traceback_later(2 * MAX_SECONDS, exit=True)
    name, companions, frame = msgspec.json.decode(
        sys.stdin.buffer.read(), type=tuple[str, dict[str, str] | None, Bounds | None]
    )
    Path(RESULT).write_bytes(msgspec.json.encode(_decode(Source(Path(name), companions, frame))))
