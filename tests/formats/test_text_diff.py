import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from flagpost import api
from flagpost.base.values import Line
from flagpost.formats.text import diff as text_diff
from flagpost.formats.text import matching
from projects import posix_only, tree


def compared(game, name, old, new):
    game.write({name: old})
    span = api.Span(game.checkpoint())
    game.write({name: new})
    return span, game.call(api.Compare(span, name))


def test_lines_come_with_context_gaps_and_changed_words(game):
    lines = [f"line {number}\n" for number in range(20)]
    old, new = ("".join([*lines[:10], f"speed = {n}\n", *lines[10:]]) for n in (200, 350))
    _, diff = compared(game, "player.gd", old, new)
    assert [line.kind[0] for line in diff.lines] == list("gsssrasssg")
    assert diff.lines[0].old == 7
    assert diff.lines[5] == Line("added", "speed = 350", 0, 11, [(8, 11)])


@pytest.mark.parametrize(
    ("new", "note"),
    [
        ("größe\r\nb\r\n".encode(), "Only its line ends changed, from LF to CRLF."),
        ("größe\nb\n".encode("utf-16"), "Only its encoding changed, from UTF-8 to UTF-16-LE with"),
    ],
)
def test_change_only_of_line_ends_or_encoding_is_named(game, new, note):
    _, diff = compared(game, "a.txt", "größe\nb\n", new)
    assert (diff.lines, len(diff.notes)) == ([], 1)
    assert diff.notes[0].startswith(note)


def test_huge_and_hard_files_get_a_summary_or_a_coarser_diff(game, monkeypatch):
    _, diff = compared(game, "huge.txt", "a", "a" * (text_diff.MAX_TEXT + 1))
    assert (diff.kind, diff.notes) == ("other", ["It is too large to compare here."])
    monkeypatch.setattr(matching, "SECONDS", -1)
    _, diff = compared(game, "hard.txt", "a\nb\nc\n", "x\nb\ny\n")
    assert [line.kind for line in diff.lines] == ["removed"] * 3 + ["added"] * 3


@pytest.mark.parametrize(
    ("name", "data", "may_open"),
    [("a.mp4", b"ftyp\0", True), ("a.exe", b"\0", False), ("b.mp4", b"MZ\0", False)],
)
def test_other_assets_are_read_only_copies_and_programs_never_open(game, name, data, may_open):
    span, diff = compared(game, name, data, data + b"\0")
    assert (diff.kind, diff.old_size, diff.new_size) == ("other", len(data), len(data) + 1)
    copy = game.call(api.Extract(span, "old", name))
    assert (Path(copy.file).read_bytes(), copy.may_open) == (data, may_open)
    assert not os.stat(copy.file).st_mode & 0o333


@posix_only
def test_patch_names_a_link_so_that_no_tool_applies_it_as_text(game):
    span = api.Span(game.checkpoint())
    os.symlink("target", game.root / "link")
    assert game.call(api.Patch(span)).text == "Files a/link and b/link differ; not a plain file\n"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_applies_the_patch_and_gets_the_same_bytes(game, tmp_path):
    chance = random.Random(0)

    def version():
        lines = chance.choices(
            ["a\n", "b\r\n", "é\n", "\n", *["same\n"] * 9], k=chance.randint(1, 40)
        )
        return "".join(lines) + chance.choice(["", "last"])

    game.write({f"d/file {number}": version() for number in range(40)})
    copy, span = shutil.copytree(game.root, tmp_path / "copy"), api.Span(game.checkpoint())
    game.write({f"d/file {number}": version() for number in range(1, 42)})
    (game.root / "d/file 0").unlink()
    patch = game.call(api.Patch(span)).text.encode()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=copy, check=True)
    assert tree(copy) == game.tree()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize(("asked", "added"), [("a é", "last\n"), ("d/b", "last\n"), ("d/b", "")])
def test_a_moved_file_is_compared_with_its_old_self_by_either_name(game, tmp_path, asked, added):
    lines = "".join(f"line {number}\n" for number in range(20))
    game.write({"a é": lines})
    copy, span = shutil.copytree(game.root, tmp_path / "copy"), api.Span(game.checkpoint())
    (game.root / "a é").unlink()
    game.write({"d/b": lines + added})
    assert game.call(api.DetailedDiff(span, [asked])).changes[-1].moved_from == "a é"
    patch = game.call(api.Patch(span, [asked])).text
    assert "line 0" not in patch
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=copy, check=True)
    assert tree(copy) == game.tree()
