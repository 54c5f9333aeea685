"""Three-way merging of text. Bytes that neither side changed stay exactly as they are."""

import codecs
import itertools
import re
from typing import TypeVar

from flagpost.formats.format import ConflictReason
from flagpost.formats.text.kept_lines import kept_lines

T = TypeVar("T")

MAX_MERGE = 2 * 2**20
_MAX_LINES = 50_000
_UTF16_BOMS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | ConflictReason:
    """Merge two changed versions of a text file, or return why that cannot be done."""
    versions = (base, ours, theirs)
    # Latin-1 maps each byte to itself, which serves every encoding whose line ends are ASCII's.
    encodings = [_UTF16_BOMS.get(data[:2], "latin-1") for data in versions]
    try:
        texts = [v.decode(e, "surrogatepass") for v, e in zip(versions, encodings, strict=True)]
    except UnicodeError:
        return ConflictReason.NOT_TEXT
    if any("\0" in text for text in texts):
        return ConflictReason.NOT_TEXT
    utf8_or_not = {_is_utf8(data) for data in versions if not data.isascii()}
    if len(set(encodings)) > 1 or len(utf8_or_not) > 1:
        return ConflictReason.ENCODING
    if any(text.count("\n") > _MAX_LINES for text in texts):
        return ConflictReason.TOO_LARGE
    encoding = encodings[0]
    bom = codecs.BOM_UTF8.decode(encoding) if encoding == "latin-1" else "\ufeff"
    if (merged := _merge_with_style(texts, bom)) is None:
        return ConflictReason.SAME_LINES
    return merged.encode(encoding, "surrogatepass")


def _merge_with_style(texts: list[str], bom: str) -> str | None:
    """Merge the byte order mark, the line ends and the last line's end apart from the lines.

    Assistants often rewrite those in a whole file, which would otherwise clash with every edit.
    """
    has_bom = _merge_value(*(text.startswith(bom) for text in texts))
    texts = [text.removeprefix(bom) for text in texts]

    base_ends, our_ends, their_ends = ends = [set(re.findall(r"\r?\n", text)) for text in texts]
    line_end = "\n"
    if all(len(each) <= 1 for each in ends):  # mixed line ends stay as they are
        chosen = _merge_value(base_ends, our_ends, their_ends) or our_ends or their_ends
        line_end = min(chosen, default="\n")
        texts = [text.replace("\r\n", "\n") for text in texts]

    lacks_last_end = _merge_value(*map(_lacks_last_end, texts))
    texts = [text + "\n" if _lacks_last_end(text) else text for text in texts]

    if (merged := _merge_lines(*texts)) is None:
        return None
    if lacks_last_end:
        merged = re.sub(r"\r?\n\Z", "", merged)
    merged = merged.replace("\n", line_end)
    return bom + merged if has_bom else merged


def _merge_value(base: T, ours: T, theirs: T) -> T:
    """Return the side that differs from the base."""
    return ours if theirs == base else theirs


def _lacks_last_end(text: str) -> bool:
    return bool(text) and not text.endswith("\n")


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _merge_lines(*texts: str) -> str | None:
    """Merge each stretch between lines that both sides kept. Return None if they differ in one.

    So edits that touch are a conflict: only an unchanged line between them shows them unrelated.
    """
    base, ours, theirs = versions = [re.findall(r"[^\n]*\n", text) for text in texts]
    in_ours, in_theirs = kept_lines(base, ours), kept_lines(base, theirs)
    kept = [(n, in_ours[n], in_theirs[n]) for n in in_ours if n in in_theirs]
    merged: list[str] = []
    for after, until in itertools.pairwise([(-1, -1, -1), *kept, tuple(map(len, versions))]):
        was, our, their = (v[a + 1 : b] for v, a, b in zip(versions, after, until, strict=True))
        if was != our != their != was:
            return None
        merged += _merge_value(was, our, their) + base[until[0] : until[0] + 1]
    return "".join(merged)
