import os

from flagpost import api
from flagpost.machine import preferences


def test_biggest_folders_are_marked_and_can_be_excluded_and_brought_back(game):
    rules = "# mine\r\n*.log"
    game.write({"art [old]/a": "x" * 900, "out/a": "x" * 500, "project.godot": "", ".godot/a": ""})
    game.write({".gitignore": "out/\n", ".flagpostignore": rules.encode("utf-16"), "a.log": ""})
    covered = game.call(api.Coverage())
    assert [(f.path, f.size, f.git_ignored) for f in covered.biggest] == [
        ("art [old]", 900, False),
        ("out", 500, True),
    ]
    assert [(each.path, each.reason) for each in covered.left_out] == [
        (".godot", "Godot regenerates it"),
        ("a.log", ".flagpostignore excludes it"),
    ]

    biggest = game.call(api.Exclude("art [old]")).biggest[0]
    assert (biggest.size, biggest.excluded) == (900, True)
    assert "art [old]/a" not in game.covered()
    game.call(api.Exclude("art [old]", False))
    assert (game.root / ".flagpostignore").read_bytes() == rules.encode() + b"\r\n"


def test_gitignore_counts_only_when_asked_and_never_parts_a_sidecar(game):
    game.write({".gitignore": "*.psd\n*.meta\n!\n", "keep/.gitignore": "!*.psd\n"})
    game.write(dict.fromkeys(["a.psd", "keep/b.psd", "c.png", "c.png.meta"], ""))
    everything = game.covered()
    preferences.change({"coverage.respect_gitignore": True})
    assert everything - game.covered() == {"a.psd"}


def test_first_snapshot_above_two_gigabytes_is_announced(game):
    game.write({"movies/intro.mov": ""})
    os.truncate(game.root / "movies/intro.mov", 2**31)
    assert game.call(api.Survey()).large is None
    game.write({"one more byte": "x"})
    large = game.call(api.Survey()).large
    assert (large.size, large.biggest[0].path) == (2**31 + 1, "movies")
    assert large.free > 0
