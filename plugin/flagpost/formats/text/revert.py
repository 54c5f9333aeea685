"""Reverting some hunks of a text. Every byte outside them stays as it is."""

import codecs
import re
from collections.abc import Collection

from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.formats.format import CannotRevert
from flagpost.formats.text.diff import hunk_id, split_lines
from flagpost.formats.text.matching import hunks

_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n|\n|\r|\Z)")


def revert(old: bytes, new: bytes, ids: Collection[str], task: Task) -> bytes:
    """Return the new version with these hunks as the old one has them. Raises CannotRevert."""
    if not ((first := codec.decode_text(old)) and (second := codec.decode_text(new))):
        raise CannotRevert.outdated()
    before, after = split_lines(first.text), split_lines(second.text)
    by_id = {hunk_id(hunk, after): hunk for hunk in hunks(before, after, task.check)}
    if not by_id.keys() >= set(ids):
        raise CannotRevert.outdated()

    # Latin-1 maps each byte to itself, so a code page that was guessed wrong does no harm.

    encoding = "latin_1" if _is_bytewise(second) else second.encoding
    bom = "\ufeff".encode(second.encoding) if second.bom else b""
    lines = _LINE.findall(new.removeprefix(bom).decode(encoding))
    old_lines = _LINE.findall(first.text)
    ends = [end for _, end in lines if end] or [end for _, end in old_lines if end] or ["\n"]
    is_mixed = len(set(ends)) > 1
    keeps_bytes = _is_bytewise(first) and _is_bytewise(second) and _same_family(first, second)
    if keeps_bytes:
        old_lines = _LINE.findall(old.removeprefix(codecs.BOM_UTF8).decode("latin_1"))

    ends_open = bool(lines) and not lines[-1][1]
    for hunk in sorted((by_id[each] for each in set(ids)), reverse=True):
        if hunk.new_end == len(after):
            ends_open = bool(old_lines) and not old_lines[-1][1]
        lines[hunk.new_start : hunk.new_end] = [
            (text if keeps_bytes else _recode(text, second, encoding), end if is_mixed else "")
            for text, end in old_lines[hunk.start : hunk.end]
        ]
    whole = [text + (end or ends[0]) for text, end in lines]
    if lines and ends_open:
        whole[-1] = lines[-1][0]
    return bom + "".join(whole).encode(encoding)


def _is_bytewise(version: codec.Decoded) -> bool:
    return not version.encoding.startswith(("utf_16", "utf_32"))


def _same_family(old: codec.Decoded, new: codec.Decoded) -> bool:
    """Return whether both are UTF-8, or both in a code page. Plain ASCII goes with either."""
    is_ascii = new.text.isascii() and not new.bom
    return is_ascii or (old.encoding == "utf_8") == (new.encoding == "utf_8")


def _recode(line: str, new: codec.Decoded, read_as: str) -> str:
    try:
        return line.encode(new.encoding).decode(read_as)
    except UnicodeEncodeError as error:
        raise CannotRevert(f"its encoding, {new.label}, cannot hold the earlier text") from error
