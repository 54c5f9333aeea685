"""Godot's uids, as text and in the header of a binary resource."""

import struct

import zstandard

_DIGITS = "abcdefghijklmnopqrstuvwxy012345678"
_LARGEST = 2**63 - 1
_HAS_UID = 2  # a flag of the header
_ZSTD = 2
_HEADER_SIZE = 4096


def canonical(text: str) -> str:
    """Return a uid as Godot would write it again, or nothing if Godot takes it for none.

    One that was made up by hand may be too long, or have a "z" or a "9", which carry over.
    """
    digits = text.removeprefix("uid://")
    if digits == text or not (digits.isascii() and digits.isalnum()):
        return ""
    number = 0
    for digit in digits:
        value = int(digit) + 25 if digit.isdigit() else ord(digit) - ord("a")
        number = (number * len(_DIGITS) + value) & _LARGEST
    return _text(number)


def of_binary(beginning: bytes) -> str:
    """Return the uid of a binary resource, or nothing if it has none."""
    try:
        header = _header(beginning)
        order = "<" if header.startswith(bytes(4)) else ">"
        (type_length,) = struct.unpack_from(f"{order}I", header, 20)
        flags, number = struct.unpack_from(f"{order}Iq", header, 24 + type_length + 8)
    except (struct.error, zstandard.ZstdError, ZeroDivisionError):  # Godot cannot read it either
        return ""
    return _text(number) if flags & _HAS_UID and number >= 0 else ""


def _header(data: bytes) -> bytes:
    if data.startswith(b"RSRC"):
        return data[4:]
    magic, method, block_size, size = struct.unpack_from("<4sIII", data)
    if (magic, method) != (b"RSCC", _ZSTD):
        return b""
    (first_size,) = struct.unpack_from("<I", data, 16)
    start = 16 + 4 * (size // block_size + 1)
    first_block = data[start : start + first_size]
    return zstandard.ZstdDecompressor().stream_reader(first_block).read(_HEADER_SIZE)


def _text(number: int) -> str:
    text = ""
    while number or not text:
        number, digit = divmod(number, len(_DIGITS))
        text = _DIGITS[digit] + text
    return f"uid://{text}"
