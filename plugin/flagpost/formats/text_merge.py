"""Three-way merging of text. Bytes that neither side changed stay exactly as they are."""

import codecs
import itertools
import re
from typing import TypeVar

from flagpost.formats.matching import hunks

T = TypeVar("T")

MAX_MERGE = 2 * 2**20
_MAX_LINES = 50_000
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None where the changes overlap, or the versions are not text in one encoding."""
    versions = (base, ours, theirs)
    # Latin-1 maps each byte to itself, which serves every encoding whose line ends are ASCII's.
    encodings = {_MARKS.get(data[:2], "latin-1") for data in versions}
    encoding = encodings.pop()
    if encodings or len({_is_utf8(data) for data in versions if not data.isascii()}) > 1:
        return None
    try:
        texts = [data.decode(encoding, "surrogatepass") for data in versions]
    except UnicodeError:
        return None
    if any("\0" in text or text.count("\n") > _MAX_LINES for text in texts):
        return None
    # Assistants often rewrite a whole file's style. Each part of that is merged as one setting.
    mark = codecs.BOM_UTF8.decode(encoding) if encoding == "latin-1" else "\ufeff"
    marked = _setting(*(text.startswith(mark) for text in texts))
    texts = [text.removeprefix(mark) for text in texts]
    ends = [set(re.findall(r"\r?\n", text)) for text in texts]
    end = "\n"
    if all(len(each) <= 1 for each in ends):
        end = min(_setting(*ends) or ends[1] or ends[2] or {end})
        texts = [text.replace("\r\n", "\n") for text in texts]
    unended = [bool(text) and not text.endswith("\n") for text in texts]
    merged = _merge_lines(*(text + "\n" * bare for text, bare in zip(texts, unended, strict=True)))
    if merged is None:
        return None
    if _setting(*unended):
        merged = re.sub(r"\r?\n\Z", "", merged)
    return (mark * marked + merged.replace("\n", end)).encode(encoding, "surrogatepass")


def _setting(base: T, ours: T, theirs: T) -> T:
    return ours if theirs == base else theirs


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _merge_lines(*texts: str) -> str | None:
    base, *sides = (re.findall(r"[^\n]*\n", text) for text in texts)
    changes = sorted(
        {
            (hunk.start, hunk.end, "".join(side[hunk.new_start : hunk.new_end]))
            for side in sides
            for hunk in hunks(base, side)
        }
    )
    for (start, end, _), (next_start, next_end, _) in itertools.pairwise(changes):
        if next_start < end or start == end == next_start == next_end:
            return None
    pieces, done = [], 0
    for start, end, text in changes:
        pieces += ["".join(base[done:start]), text]
        done = end
    return "".join(pieces + base[done:])
