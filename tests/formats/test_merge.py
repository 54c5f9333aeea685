import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flagpost.formats.format import ConflictReason
from flagpost.formats.text.merge_lines import merge

BOM = b"\xef\xbb\xbf"
BASE = [f"line {number}" for number in range(8)]
edits = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2), st.integers(0, 2)), max_size=3)
styles = st.tuples(st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-16", "gbk"]))


def edited(lines, changes, who):
    lines = list(lines)
    for number, (at, removed, added) in enumerate(changes):
        lines[at : at + removed] = [f"{who} 写 {number}.{n}" for n in range(added)]
    return lines


@settings(max_examples=500)
@given(by_turn=edits, by_user=edits, style=styles, last_end=st.booleans())
def test_merge_never_drops_a_users_line_or_keeps_a_turns(by_turn, by_user, style, last_end):
    end, encoding = style
    after_turn = edited(BASE, by_turn, "turn")
    now = edited(after_turn, by_user, "user")
    files = [
        (end.join(lines) + end * last_end).encode(encoding) for lines in (after_turn, BASE, now)
    ]
    if (merged := merge(*files)) == ConflictReason.SAME_LINES:
        assert by_turn and by_user
        return
    text = merged.decode(encoding)
    lines = text.splitlines()
    assert [x for x in lines if "user" in x] == [x for x in now if "user" in x]
    assert not any("turn" in line for line in lines)
    deleted_by_user = set(after_turn) - set(now)
    assert [x for x in lines if x.startswith("line")] == [
        x for x in BASE if x not in deleted_by_user
    ]
    assert end == "\n" or "\n" not in text.replace(end, "") or len(after_turn) < 2 or len(now) < 2


@settings(max_examples=300)
@given(
    st.lists(
        st.lists(st.sampled_from(["{\n", "}\n", "\n", "pass\n"]), max_size=8),
        min_size=3,
        max_size=3,
    ),
    st.integers(0, 8),
)
def test_users_line_survives_among_repeated_lines(versions, at):
    versions[2].insert(at, "mine\n")
    merged = merge(*("".join(lines).encode() for lines in versions))
    assert merged == ConflictReason.SAME_LINES or merged.splitlines().count(b"mine") == 1


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        (b"a\n-\nB\n", b"a\r\n-\r\nb\r\n", b"A\n-\nB\n", b"A\r\n-\r\nb\r\n"),
        (b"a\r\nB\n-\nc", b"a\r\nb\n-\nc", b"a\r\nB\n-\nC", b"a\r\nb\n-\nC"),
        (b"a\n", b"b\n", b"c\n", ConflictReason.SAME_LINES),
        (b"\0\n1\n2", b"\0\n3\n2", b"\0\n1\n4", ConflictReason.NOT_TEXT),
        ("é\nB\n".encode(), b"\xe9\nb\n", "é\nB\nü\n".encode(), ConflictReason.ENCODING),
        (b"a\nB\n", BOM + b"a\nb\n", b"top\na\nB\n", BOM + b"top\na\nb\n"),
        (BOM + b"a\nB\n", BOM + b"a\nb\n", BOM + b"top\na\nB\n", BOM + b"top\na\nb\n"),
        (b"A\nb", b"a\nb", b"A\nb\nend", b"a\nb\nend"),
        (b"a", b"a\r\nb", b"top\r\na", b"top\r\na\r\nb"),
    ],
    ids=[
        "line ends rewritten",
        "mixed ends",
        "overlap",
        "binary",
        "two encodings",
        "mark dropped by the turn",
        "line put before the marked one",
        "line put after one with no end",
        "one line",
    ],
)
def test_cases(base, ours, theirs, expected):
    assert merge(base, ours, theirs) == expected
