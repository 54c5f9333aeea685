"""Bytes to and from text and structs."""

import contextlib
import json
from typing import Any, NamedTuple, TypeVar, overload

import msgspec

from flagpost.errors import FlagpostError

T = TypeVar("T")

# Unicode and the common Windows code pages. The Central European and Turkish ones are left out:
# Western text is taken for them too often. Such files show wrong accents, and keep their bytes.
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "latin_1", "cp1251", "gb18030", "cp950", "cp932", "cp949"),
]
# The library's default suits prose, and turns away some source code.
_CHAOS_THRESHOLD = 0.5


# The standard library writes the JSON because msgspec refuses the surrogates of odd file names.
def dumps(value: object) -> bytes:
    """Encode a struct or a plain value as compact JSON."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


@overload
def loads(data: bytes, shape: type[T]) -> T: ...
@overload
def loads(data: bytes, shape: object) -> Any: ...
def loads(data: bytes, shape: object) -> Any:
    """Decode JSON of this shape. Raises ValueError for anything else."""
    try:
        return msgspec.convert(json.loads(data), shape)
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(str(error)) from error


def loads_or(data: bytes | None, shape: type[T], default: T) -> T:
    """Decode JSON of this shape, or return `default`.

    It is for what the catalog holds only to show it, where damage must not stop the work.
    """
    try:
        return loads(data or b"", shape)
    except (ValueError, TypeError):
        return default


def decode_settings(data: bytes, name: str) -> str:
    """Decode a settings file: UTF-8, or UTF-16 or UTF-32 with a byte order mark."""
    with contextlib.suppress(UnicodeDecodeError):  # reported below
        if "\0" not in (text := data.decode(json.detect_encoding(data))):
            return text
    raise FlagpostError(f"{name} is not in a Unicode encoding; save it as UTF-8.")


class Decoded(NamedTuple):
    """A file's text, with what is needed to write it back in the same encoding."""

    text: str
    encoding: str
    bom: bool

    @property
    def label(self) -> str:
        name = self.encoding.replace("_", "-").upper()
        return f"{name} with a byte order mark" if self.bom else name


def decode_text(data: bytes) -> Decoded | None:
    """Decode a project's file in whichever encoding fits, or return None for a binary one."""
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        data, threshold=_CHAOS_THRESHOLD, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    # The library ranks by language, which can put a code page first for source code in UTF-8.
    match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
    if match is None:
        return None
    encoding = match.encoding
    if encoding in ("utf_16", "utf_32"):  # these codecs would write the machine's byte order
        encoding += "_le" if data.startswith(b"\xff\xfe") else "_be"
    whole = data.decode(encoding, "replace")
    if "\0" in whole:
        return None
    return Decoded(whole.removeprefix("\ufeff"), encoding, whole.startswith("\ufeff"))


def storable(text: str) -> str:
    """Return text that SQLite accepts: lone surrogates become escapes."""
    return text.encode(errors="backslashreplace").decode()
