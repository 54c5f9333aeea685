"""The edges of merging text: where two changes touch, and what is merged apart from the lines."""

import codecs

import pytest

from flagpost.formats.format import ConflictReason
from flagpost.formats.text.merge_lines import MAX_MERGE, merge

BOM = codecs.BOM_UTF8


def both_ways(base, ours, theirs):
    merged = merge(base, ours, theirs)
    assert merge(base, theirs, ours) == merged
    return merged


def lines(letters):
    return "".join(f"{letter}\n" for letter in letters).encode()


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("Abcd", "aBcd", "ABcd"),
        ("Abcd", "Abcd", "Abcd"),
        ("axbcd", "axbcd", "axbcd"),
        ("axbcd", "aBcd", "axBcd"),
        ("axbcd", "Abcd", "Axbcd"),
        ("axbcd", "abycd", "axbycd"),
        ("acd", "abd", "ad"),
        ("", "abcd", ""),
    ],
)
def test_changes_that_only_touch_are_both_kept(ours, theirs, merged):
    assert both_ways(lines("abcd"), lines(ours), lines(theirs)) == lines(merged)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("axbcd", "aybcd"), ("aBcd", "aXcd"), ("aBcd", "acd"), ("aBCd", "abXY"), ("ad", "abxcd")],
)
def test_changes_that_overlap_or_insert_at_one_place_conflict(ours, theirs):
    assert both_ways(lines("abcd"), lines(ours), lines(theirs)) == ConflictReason.SAME_LINES


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (b"a\r\nb\r\n", b"a\nB\n", b"A\r\nb\r\n", b"A\nB\n"),
        (b"a\nb\n", b"a\r\nB\r\n", b"A\nb\n", b"A\r\nB\r\n"),
        (b"a\nb\nc\n", b"a\nb\r\nc\n", b"A\nb\nc\n", b"A\nb\r\nc\n"),
        (b"a\r\nb\r\n", b"a", b"x\r\na\r\nb\r\n", b"x\r\na"),
        (b"a\nb\n", b"a\nb", b"A\nb\n", b"A\nb"),
        (b"a\nb", b"a\nb\n", b"A\nb", b"A\nb\n"),
        (b"a\nb\n\n", b"A\nb\n\n", b"a\nB\n\n", b"A\nB\n\n"),
        (b"a\nb", b"a\nb\n", b"a\nb\nc", b"a\nb\nc\n"),
        (b"a\n", b"", b"a\nb\n", b"b\n"),
        (b"", b"", b"a", b"a"),
        (b"", b"", b"a\n", b"a\n"),
        (BOM + b"a\nb\n", b"a\nB\n", BOM + b"A\nb\n", b"A\nB\n"),
        (b"a\nb\n", BOM + b"a\nB\n", b"A\nb\n", BOM + b"A\nB\n"),
        (b"a\nb\n", b"\xe9\nb\n", b"a\n\xfc\n", b"\xe9\n\xfc\n"),
        (b"a\nb\n", "é\nb\n".encode(), b"a\nB\n", "é\nB\n".encode()),
    ],
)
def test_line_ends_marks_and_encodings_survive_the_other_sides_edit(base, ours, theirs, merged):
    assert both_ways(base, ours, theirs) == merged


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_merged_by_its_own_lines(encoding):
    texts = ("a\nb\ud800\n", "A\nb\ud800\n", "top\na\nb\ud800\n", "top\nA\nb\ud800\n")
    *versions, merged = (f"\ufeff{text}".encode(encoding, "surrogatepass") for text in texts)
    assert both_ways(*versions) == merged


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        (b"a\nb\n\0", b"A\nb\n", ConflictReason.NOT_TEXT),
        (codecs.BOM_UTF16_LE + b"odd", b"A\nb\n", ConflictReason.NOT_TEXT),
        ("a\nb\n".encode("utf-16"), b"A\nb\n", ConflictReason.ENCODING),
        (b"\xe9\nb\n", "a\nü\n".encode(), ConflictReason.ENCODING),
    ],
)
def test_one_side_that_is_not_text_of_the_same_kind_is_a_conflict(ours, theirs, reason):
    assert both_ways(b"a\nb\n", ours, theirs) == reason


def test_limits_are_50000_lines_and_2_mib():
    assert merge(b"", b"", b"\n" * 50_000) == b"\n" * 50_000
    assert merge(b"", b"", b"\n" * 50_001) == ConflictReason.TOO_LARGE
    assert MAX_MERGE == 2 * 1024 * 1024
