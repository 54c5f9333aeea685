import pytest

from flagpost import api
from flagpost.operations.review.summarize import MAX_SUMMARIZED
from flagpost.store import files
from small_scenes import level, meta, node, prefab


def summaries(game, before, after):
    game.write(before)
    first = game.checkpoint()
    game.write(after)
    return game.call(api.Summarize(api.Span(first, game.checkpoint()), list(after))).lines


def count_reads(monkeypatch):
    reads, content = [], files.content
    monkeypatch.setattr(files, "content", lambda *given: reads.append(given[1]) or content(*given))
    return reads


@pytest.mark.parametrize(
    ("after", "line"),
    [
        (
            level(350, more=node("Trap") + node("Teeth", "Trap")),
            "Added Trap; Player: speed 200 → 350",
        ),
        (level(hero="Hero"), "Renamed Player to Hero"),
        (level(more="".join(node(name) for name in "ABCDE")), "Added A, B, C; and 2 more"),
        (
            level(f'"{"long " * 20}"', more="z_index = 2\n"),
            "Player: speed changed, z_index set to 2",
        ),
    ],
)
def test_godot_scene_in_a_line(game, after, line):
    assert summaries(game, {"a.tscn": level()}, {"a.tscn": after}) == {"a.tscn": line}


def test_many_changed_objects_are_only_named(game):
    before, after = (
        {"a.tscn": level(more="".join(node(name, fields=f"a = {n}\nb = {n}\n") for name in "ABCD"))}
        for n in (1, 2)
    )
    assert summaries(game, before, after) == {"a.tscn": "Changed A, B, C; and 1 more"}


def test_component_goes_by_its_game_object(game):
    before = {"a.prefab": prefab(), "b.prefab": prefab(with_script=False), "Run.cs.meta": meta()}
    assert summaries(game, before, {"a.prefab": prefab(350), "b.prefab": prefab()}) == {
        "a.prefab": "Player: speed 200 → 350",
        "b.prefab": "Added Player's Run",
    }


def test_other_files_get_no_line(game):
    before = {"a.gd": "1", "a.meta": meta(), "cut.tscn": level(), "big.tscn": level()}
    after = {
        "a.gd": "2",
        "a.meta": meta("1" * 32),
        "cut.tscn": level('"unclosed'),
        "big.tscn": level("1" * MAX_SUMMARIZED),
        "new.tscn": level(),
    }
    assert summaries(game, before, after) == {}


def test_same_contents_are_not_read_again(game, monkeypatch):
    first = summaries(game, {"a.tscn": level()}, {"a.tscn": level(1)})
    span = api.Span(*(message.id for message in game.log()))
    reads = count_reads(monkeypatch)
    assert game.call(api.Summarize(span, ["a.tscn"])).lines == first != {}
    assert reads == []


def test_guid_is_read_once_and_follows_its_file(game, monkeypatch):
    game.write({"a.prefab": prefab(), "Run.cs.meta": meta()})
    request = api.DetailedDiff(api.Span(game.checkpoint()), ["a.prefab"], True, origins=False)
    game.write({"a.prefab": prefab(350)})
    assert game.call(request).changes[0].objects[0].object == "Player/Run"
    (game.root / "Run.cs.meta").rename(game.root / "Walk.cs.meta")
    assert game.call(request).changes[0].objects[0].object == "Player/Walk"
    # A span with the move in it reads the sidecar to pair the two names.
    request = api.DetailedDiff(api.Span(game.checkpoint()), ["a.prefab"], True, origins=False)
    game.write({"a.prefab": prefab(400)})
    reads = count_reads(monkeypatch)
    assert game.call(request).changes[0].objects[0].object == "Player/Walk"
    assert len(meta()) not in [entry.size for entry in reads]
