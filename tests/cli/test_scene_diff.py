import json
import sys

import pytest

import flagpost as package
from flagpost.base.values import Change
from flagpost.cli.main import run
from flagpost.formats.scene import diff
from flagpost.formats.scene.objects import MAX_SIZE
from flagpost.runtime.tree_reader import TreeReader
from small_scenes import level, meta, node, prefab


@pytest.fixture
def printed(root, capsys):
    def command(*arguments, status=0):
        assert run(["-C", str(root), *arguments]) == status
        return capsys.readouterr()

    return command


@pytest.fixture
def changes(printed):
    def command(*arguments):
        found = json.loads(printed("diff", "--json", *arguments).out)["changes"]
        return {change["path"]: change for change in found}

    return command


def edited(game, before, after):
    game.write(before)
    first = game.checkpoint()
    game.write(after)
    return first


def turn(game, before, after):
    game.write(before)
    with package.open(game.root) as project, project.turn("a prompt") as running:
        game.write(after)
    return running.id


def rows(change):
    return [tuple(row.values()) for row in change["objects"]]


def test_each_edit_is_one_row(game, changes, printed):
    more = node("Trap", fields="damage = 5\n") + node("Teeth", "Trap")
    first = edited(game, {"a.tscn": level()}, {"a.tscn": level(350, more=more), "a.gd": ""})
    found = changes(first, "--objects")
    assert found["a.gd"]["objects"] is None
    assert rows(found["a.tscn"]) == [
        ("Level/Player", "changed", "speed", "200", "350"),
        ("Level/Trap", "added", None, None, "Area2D (damage = 5)"),
        ("Level/Trap/Teeth", "added", None, None, "Area2D"),
    ]
    assert printed("diff", first, "--objects").out == (
        "added     a.gd\n"
        "modified  a.tscn\n"
        "  ~ Level/Player\n"
        "      speed: 200 -> 350\n"
        "  + Level/Trap: Area2D (damage = 5)\n"
        "  + Level/Trap/Teeth: Area2D\n"
    )


def test_settings_have_rows_unless_they_are_another_programs(game, changes):
    settings = 'config_version=5\n\n[application]\n\nconfig/name="{}"\n'
    before = {"project.godot": settings.format("A"), "a.cs.meta": meta(), "notes.meta": "one"}
    after = {"project.godot": settings.format("B"), "a.cs.meta": meta("1" * 32), "notes.meta": ""}
    found = changes(edited(game, before, after), "--objects")
    assert [row[3:] for row in rows(found["project.godot"])] == [('"A"', '"B"')]
    assert [row[4] for row in rows(found["a.cs.meta"])] == ["1" * 32]
    assert (found["notes.meta"]["objects"], found["notes.meta"]["note"]) == (None, None)


def test_renamed_node_is_one_row(game, changes):
    first = edited(game, {"a.tscn": level()}, {"a.tscn": level(hero="Hero")})
    moved = ("Level/Hero", "moved", None, "Level/Player", "Level/Hero")
    assert rows(changes(first, "--objects")["a.tscn"]) == [moved]


def test_removed_game_object_takes_its_components_into_its_row(game, changes):
    first = edited(game, {"a.prefab": prefab(), "Run.cs.meta": meta()}, {})
    (game.root / "a.prefab").unlink()
    (row,) = [row for row in rows(changes(first, "--objects")["a.prefab"]) if "Player" in row[0]]
    assert (*row[:3], row[4]) == ("Player", "removed", None, None)
    assert "Transform (Position = " in row[3] and "speed = 200" in row[3]


def test_moved_scene_is_compared_with_its_old_self(game, changes):
    before = {"old/a.tscn": level(), "old/a.gd": "the same"}
    first = edited(game, before, {})
    (game.root / "old").rename(game.root / "new")
    game.write({"new/a.tscn": level(350)})
    found = changes(first, "--objects")
    assert (found["old/a.tscn"]["kind"], found["old/a.tscn"]["objects"]) == ("deleted", [])
    assert found["new/a.tscn"]["note"] == "It was moved from old/a.tscn."
    assert rows(found["new/a.tscn"]) == [("Level/Player", "changed", "speed", "200", "350")]


def test_turn_and_paths_choose_what_is_compared(game, changes, printed):
    message = turn(game, {"a": "1\n", "art/b": "1\n"}, {"a": "2\n", "art/b": "2\n"})
    game.write({"a": "3\n", "artist": ""})
    origins = {path: change["origin"] for path, change in changes(message).items()}
    assert origins == {"a": "both", "art/b": "turn", "artist": "user"}
    assert [change["origin"] for change in changes(message, "--turn").values()] == ["turn"] * 2
    assert list(changes(message, "--path", "./art/")) == ["art/b"]
    patch = printed("diff", message, "--turn", "--patch", "--path", str(game.root / "a")).out
    assert "-1\n+2\n" in patch and "art/b" not in patch
    assert "ar is in neither" in printed("diff", message, "--path", "ar", status=1).err
    assert "one ID" in printed("diff", message, message, "--turn", status=2).err


def test_unreadable_scene_says_why(game, changes):
    first = edited(game, {"a.tscn": level()}, {"a.tscn": level('"unclosed')})
    change = changes(first, "--objects")["a.tscn"]
    assert change["objects"] is None
    assert change["note"].startswith("It could not be read as a scene, because")


def test_scene_past_the_limit_is_refused_unread(game, changes, monkeypatch):
    first = edited(game, {}, {"a.tscn": level()})
    with (game.root / "a.tscn").open("r+b") as file:
        file.truncate(MAX_SIZE + 1)
    read, pieces = [], TreeReader.pieces

    def counting(*arguments):
        for piece in pieces(*arguments):
            read.append(piece)
            yield piece

    monkeypatch.setattr(TreeReader, "pieces", counting)
    assert "larger than 64 MiB" in changes(first, "--objects")["a.tscn"]["note"]
    assert len(read) == 1  # the beginning, which tells its kind


def test_rows_go_past_the_windows_limit_and_say_where_they_end(game, changes, monkeypatch):
    count = diff.FOR_A_WINDOW.fields + 1
    more = "".join(f"field{n} = 1\n" for n in range(count)) + node("A") + node("B")
    first = edited(game, {"a.tscn": level()}, {"a.tscn": level(more=more)})
    assert len(rows(changes(first, "--objects")["a.tscn"])) == count + 2
    monkeypatch.setattr(diff, "FOR_A_LIST", diff.Limits(2, 1))
    found = rows(changes(first, "--objects")["a.tscn"])
    assert found[1][2] == f"… and {count - 1} more"
    assert found[-1][0] == "Level/… more are not shown"


def test_terminal_gets_swatches_and_no_control_characters(game, printed, monkeypatch):
    before, after = level("Color(1, 0, 0, 1)"), level('"\x1b[2J[bold]"')
    first = edited(game, {"a.tscn": before}, {"a.tscn": after})
    assert "\x1b" not in printed("diff", first, "--objects").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = printed("diff", first, "--objects").out
    assert "\x1b[48;2;255;0;0m" in shown and r"\x1b[2J[bold]" in shown


def test_refused_restore_names_each_clash(game, printed):
    message = turn(game, {"a.tscn": level()}, {"a.tscn": level(350, more=node("Trap"))})
    game.write({"a.tscn": level(500, more=node("Trap"))})
    before = game.tree()
    out, err = printed("restore", message, "--keep-my-edits", "--yes", "--json", status=1)
    assert "\n    Level/Player, speed: yours 500; the checkpoint's 200\n" in err
    clash = {"path": "a.tscn", "object": "Level/Player", "field": "speed"}
    assert json.loads(out)["clashes"] == [{**clash, "mine": "500", "checkpoint": "200"}]
    named = pytest.raises(package.FlagpostError, match=r"a.tscn \(Level/Player, speed\)")
    with package.open(game.root) as project, named:
        project.restore(message, keep_my_edits=True)
    assert game.tree() == before


def test_a_plan_does_not_call_a_scene_merged_while_an_object_clashes(game, printed):
    message = turn(game, {"a.tscn": level()}, {"a.tscn": level(350, more=node("Trap"))})
    game.write({"a.tscn": level(350, more=node("Trap") + "damage = 5\n")})
    plan = printed("restore", message, "--keep-my-edits", "--dry-run").out
    assert "damage = 5; the checkpoint's (removed)\n" in plan and "Merged" not in plan


def test_clash_names_the_part_that_differs_and_a_components_game_object(game):
    def files(n):
        placed = f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, {n})\n"
        return {"a.tscn": level(more=placed), "a.prefab": prefab(n), "Run.cs.meta": meta()}

    message = turn(game, files(1), files(2))
    game.write(files(3))
    with package.open(game.root) as project:
        clashes = project.restore(message, keep_my_edits=True, dry_run=True).clashes
    assert {path: (c.name, c.field, c.mine) for path, (c,) in clashes.items()} == {
        "a.tscn": ("Player", "position", "(0, 0, 3)"),
        "a.prefab": ("Player", "speed", "3"),
    }


def test_python_gives_plain_changes_unless_asked_for_more(game):
    message = turn(game, {"a.tscn": level()}, {"a.tscn": level(350)})
    with package.open(game.root) as project:
        assert project.diff(message) == [Change("a.tscn", "modified")]
        (change,) = project.diff(message, objects=True, paths="a.tscn", turn=True)
    assert isinstance(change, Change) and change.origin == "turn"
    assert [(row.field, row.old, row.new) for row in change.objects] == [("speed", "200", "350")]
