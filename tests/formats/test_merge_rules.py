"""The edges of merging text: where two changes touch, and what is merged apart from the lines."""

import codecs
import itertools

import pytest

from flagpost.formats.format import ConflictReason
from flagpost.formats.text import kept_lines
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
        ("Abcd", "abCd", "AbCd"),
        ("Abcd", "Abcd", "Abcd"),
        ("axbcd", "axbcd", "axbcd"),
        ("axbcd", "abCd", "axbCd"),
        ("abxcd", "Abcd", "Abxcd"),
        ("axbcd", "abycd", "axbycd"),
        ("acd", "abc", "ac"),
        ("", "abcd", ""),
    ],
)
def test_changes_with_a_line_between_them_are_both_kept(ours, theirs, merged):
    assert both_ways(lines("abcd"), lines(ours), lines(theirs)) == lines(merged)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("Abcd", "aBcd"), ("axbcd", "aBcd"), ("axbcd", "Abcd"), ("acd", "abd"), ("", "abcde")],
)
def test_changes_that_touch_conflict(ours, theirs):
    assert both_ways(lines("abcd"), lines(ours), lines(theirs)) == ConflictReason.SAME_LINES


@pytest.mark.parametrize("below", [b"", b"\nfunc stop():\n\tmove()\n"])
@pytest.mark.parametrize("last_line", [b"\tleap()\n", b"\tmove()\n"])
def test_line_added_to_a_removed_function_never_lands_in_the_one_above(below, last_line):
    above, added = b"func run():\n\tmove()\n", b"\nfunc jump():\n" + last_line
    merged = both_ways(above + added + below, above + added + b"\tmine()\n" + below, above + below)
    assert merged == ConflictReason.SAME_LINES


def test_kept_lines_are_those_that_every_shortest_diff_matches():
    texts = [text for size in range(5) for text in itertools.product("ab", repeat=size)]
    for old, new in itertools.product([*texts, "abcab", "cbaca"], repeat=2):
        matchings = [
            set(zip(xs, ys, strict=True))
            for size in range(6)
            for xs in itertools.combinations(range(len(old)), size)
            for ys in itertools.combinations(range(len(new)), size)
            if all(old[x] == new[y] for x, y in zip(xs, ys, strict=True))
        ]
        longest = [each for each in matchings if len(each) == len(matchings[-1])]
        assert kept_lines.kept_lines(old, new) == dict(set.intersection(*longest))


def test_search_that_gives_up_is_a_conflict(monkeypatch):
    versions = lines("abcdefg"), lines("dcbaefg"), lines("abcdefG")
    assert both_ways(*versions) == lines("dcbaefG")
    monkeypatch.setattr(kept_lines, "MAX_STEPS", 10)
    assert both_ways(*versions) == ConflictReason.SAME_LINES


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("axbcd", "aybcd"), ("aBcd", "aXcd"), ("aBcd", "acd"), ("aBCd", "abXY"), ("ad", "abxcd")],
)
def test_changes_that_overlap_or_insert_at_one_place_conflict(ours, theirs):
    assert both_ways(lines("abcd"), lines(ours), lines(theirs)) == ConflictReason.SAME_LINES


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (b"a\r\n-\r\nb\r\n", b"a\n-\nB\n", b"A\r\n-\r\nb\r\n", b"A\n-\nB\n"),
        (b"a\n-\nb\n", b"a\r\n-\r\nB\r\n", b"A\n-\nb\n", b"A\r\n-\r\nB\r\n"),
        (b"a\n-\nb\nc\n", b"a\n-\nb\r\nc\n", b"A\n-\nb\nc\n", b"A\n-\nb\r\nc\n"),
        (b"a\r\nb\r\n", b"a", b"x\r\na\r\nb\r\n", b"x\r\na"),
        (b"a\nb\n", b"a\nb", b"A\nb\n", b"A\nb"),
        (b"a\nb", b"a\nb\n", b"A\nb", b"A\nb\n"),
        (b"a\n-\nb\n\n", b"A\n-\nb\n\n", b"a\n-\nB\n\n", b"A\n-\nB\n\n"),
        (b"a\nb", b"a\nb\n", b"a\nb\nc", b"a\nb\nc\n"),
        (b"a\n", b"", b"a\r\n", b""),
        (b"", b"", b"a", b"a"),
        (b"", b"", b"a\n", b"a\n"),
        (BOM + b"a\n-\nb\n", b"a\n-\nB\n", BOM + b"A\n-\nb\n", b"A\n-\nB\n"),
        (b"a\n-\nb\n", BOM + b"a\n-\nB\n", b"A\n-\nb\n", BOM + b"A\n-\nB\n"),
        (b"a\n-\nb\n", b"\xe9\n-\nb\n", b"a\n-\n\xfc\n", b"\xe9\n-\n\xfc\n"),
        (b"a\n-\nb\n", "é\n-\nb\n".encode(), b"a\n-\nB\n", "é\n-\nB\n".encode()),
    ],
)
def test_line_ends_marks_and_encodings_survive_the_other_sides_edit(base, ours, theirs, merged):
    assert both_ways(base, ours, theirs) == merged


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_merged_by_its_own_lines(encoding):
    texts = ("a\nb\ud800\n", "a\nB\ud800\n", "top\na\nb\ud800\n", "top\na\nB\ud800\n")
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
