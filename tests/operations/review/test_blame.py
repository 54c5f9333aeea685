import pytest

from flagpost import api
from flagpost.errors import FlagpostError
from flagpost.operations.review import file_history
from small_scenes import level, node, prefab


def turn(game, prompt, files, **options):
    game.now += 1
    begun = game.call(api.BeginTurn(prompt, "test", **options))
    files() if callable(files) else game.write(files)
    game.call(api.EndTurn("test", id=begun.id))
    return begun.id


def who(game, span, path, spot, moved_from=None):
    blamed = game.call(api.Blame(span, path, spot, moved_from))
    name = blamed.message.summary if blamed.by == "turn" else blamed.by
    return f"{name}, brought back" if blamed.brought_back else name


def lines(game, span, path="a.gd", moved_from=None):
    """The author of each row of a text's diff, by its sign and text."""
    signs = {"added": "+", "removed": "-", "same": ""}
    return {
        signs[line.kind] + line.text: who(
            game,
            span,
            path,
            api.Spot("new" if line.new else "old", line.new or line.old),
            moved_from,
        )
        for line in game.call(api.Compare(span, path, moved_from)).lines
    }


def rows(game, span, path="a.tscn"):
    """The author of each row of a scene's diff."""
    found, waiting = {}, list(game.call(api.Compare(span, path)).objects)
    while waiting:
        waiting += (each := waiting.pop()).children
        if each.kind in ("added", "removed", "moved"):
            spot = api.Spot("old" if each.kind == "removed" else "new", object=each.id)
            found[each.name] = who(game, span, path, spot)
        for field in each.fields:
            spot = api.Spot("old" if field.new is None else "new", 0, each.id, field.name)
            found[f"{each.name}.{field.name}"] = who(game, span, path, spot)
    return found


def test_each_line_names_its_prompt_or_the_user_through_a_move_and_new_line_ends(game):
    game.write({"a.gd": "old\ndoomed\nmine\n"})
    first = turn(game, "one", {"a.gd": "1\nold\ndoomed\nmine\n"})
    game.write({"a.gd": "1\nold\ndoomed\n"})
    turn(game, "move", lambda: (game.root / "a.gd").rename(game.root / "b.gd"))
    turn(game, "two", {"b.gd": b"\xef\xbb\xbf2\r\n1\r\nold\r\n"})
    game.write({"b.gd": "2\n1\nold\nunsent\n"})
    assert lines(game, api.Span(first), "b.gd", "a.gd") == {
        "+2": "two",
        "+1": "one",
        "old": "older",
        "-doomed": "two",
        "-mine": "user",
        "+unsent": "user",
    }
    assert lines(game, api.Span(first, turn=True))["+1"] == "one"


def test_a_move_since_the_newest_snapshot_is_followed(game):
    first = turn(game, "one", {"a.gd": "speed = 1\n"})
    (game.root / "a.gd").rename(game.root / "b.gd")
    assert lines(game, api.Span(first), "b.gd") == {"+speed = 1": "one"}


def test_a_restored_line_is_its_first_authors_and_not_an_archived_twins(game):
    game.write({"a.gd": "0\n"})
    first = turn(game, "one", {"a.gd": "1\n"})
    second = turn(game, "two", {"a.gd": "2\n"})
    turn(game, "one again", {"a.gd": "1\n"})
    turn(game, "three", {"a.gd": "3\n"})
    game.restore(second)
    assert lines(game, api.Span(first)) == {"-0": "one", "+1": "one, brought back"}
    assert lines(game, api.Span(second, turn=True))["+2"] == "two"
    game.undo()
    assert lines(game, api.Span(first))["+3"] == "three, brought back"


def test_a_line_that_a_restore_removed_leads_to_the_marker(game):
    game.write({"a.gd": "0\n"})
    first = turn(game, "one", {"a.gd": "0\n1\n"})
    second = game.checkpoint()
    game.restore(first)
    blamed = game.call(api.Blame(api.Span(second), "a.gd", api.Spot("old", 2)))
    assert (blamed.by, blamed.message.id) == ("restore", game.log()[-1].id)


def test_a_span_that_runs_backwards_and_a_deleted_file(game):
    first = turn(game, "one", {"a.gd": "1\n"})
    second = turn(game, "two", {"a.gd": "2\n"})
    third = turn(game, "delete", (game.root / "a.gd").unlink)
    assert lines(game, api.Span(third, second)) == {"-2": "two", "+1": "one"}
    assert lines(game, api.Span(third)) == {"-2": "delete"}
    assert lines(game, api.Span(first, third)) == {"+2": "two"}
    for span, removed in [(api.Span(third, second), False), (api.Span(third), True)]:
        assert game.call(api.Blame(span, "a.gd", api.Spot("old", 1))).removed == removed


def test_a_gap_in_the_snapshots_is_not_blamed_on_the_next_prompt(game):
    game.write({"a.gd": "0\n"})
    first = game.checkpoint()
    lost = turn(game, "one", {"a.gd": "0\n1\n"})
    turn(game, "two", {"a.gd": "0\n1\n2\n"})
    game.store.catalog.run("delete from snapshots where id = ?1 or turn = ?1", lost)
    assert lines(game, api.Span(first)) == {"0": "older", "+1": "unknown", "+2": "two"}


def test_the_search_stops_at_its_limit_and_a_line_past_the_end_is_refused(game, monkeypatch):
    monkeypatch.setattr(file_history, "MAX_READS", 2)
    first = turn(game, "one", {"a.gd": "1\n"})
    turn(game, "two", {"a.gd": "1\n2\n"})
    turn(game, "three", {"a.gd": "1\n2\n3\n"})
    found = lines(game, api.Span(first))
    assert (found["+1"], found["+3"]) == ("too_far", "three")
    with pytest.raises(FlagpostError, match="no longer in the file"):
        who(game, api.Span(first), "a.gd", api.Spot("new", 4))


def test_each_field_and_object_of_a_scene_names_its_prompt_through_a_rename(game):
    trap = node("Trap", fields="damage = 1\nreach = 2\n")
    game.write({"a.tscn": level(more="z_index = 1\n" + node("Door", fields="locked = true\n"))})
    first = turn(game, "faster", {"a.tscn": level(350, more="z_index = 1\n")})
    turn(game, "trap", {"a.tscn": level(350, more="z_index = 1\n" + trap)})
    trap = trap.replace("reach = 2", "reach = 5")
    game.write({"a.tscn": level(350, more="z_index = 1\n" + trap)})
    turn(game, "flatten", {"a.tscn": level(350, more=trap)})
    renaming = turn(game, "rename", {"a.tscn": level(350, hero="Hero", more=trap)})
    found = rows(game, api.Span(first, game.checkpoint()))
    assert (found["Door"], found["Door.locked"]) == ("faster", "faster")
    assert (found["Trap"], found["Trap.damage"], found["Trap.reach"]) == ("trap", "trap", "user")
    assert (found["Hero"], found["Hero.speed"]) == ("rename", "faster")
    assert rows(game, api.Span(first, renaming))["Player.z_index"] == "flatten"


def test_an_item_keeps_its_author_when_its_list_shifts(game):
    def drops(*names):
        return {"a.prefab": prefab() + "  drops:\n" + "".join(f"  - {name}\n" for name in names)}

    game.write(drops("coin", "key"))
    first = turn(game, "gem", drops("coin", "key", "gem"))
    turn(game, "axe", drops("axe", "coin", "key", "gem"))
    assert list(rows(game, api.Span(first), "a.prefab").values()) == ["axe", "gem"]


def test_undoing_a_turn_gives_its_lines_back_to_their_authors(game):
    def script(speed, jump):
        return {"a.gd": f"speed = {speed}\nvar a\nvar b\nvar c\njump = {jump}\n"}

    game.write(script(0, 0))
    first = turn(game, "one", script(1, 0))
    second = turn(game, "two", script(2, 0))
    third = turn(game, "three", script(2, 3))
    game.call(api.UndoTurn(second))
    found = lines(game, api.Span(first))
    assert (found["+speed = 1"], found["+jump = 3"]) == ("one, brought back", "three")
    assert lines(game, api.Span(third))["-speed = 2"] == "restore"
    game.undo()
    found = lines(game, api.Span(first))
    assert (found["+speed = 2"], found["+jump = 3"]) == ("two, brought back", "three")


def test_undoing_a_turn_gives_its_fields_back_to_their_authors(game):
    game.write({"a.tscn": level()})
    first = turn(game, "one", {"a.tscn": level(300)})
    second = turn(game, "two", {"a.tscn": level(400)})
    turn(game, "three", {"a.tscn": level(400, more="z_index = 1\n")})
    game.call(api.UndoTurn(second))
    assert rows(game, api.Span(first)) == {
        "Player.speed": "one, brought back",
        "Player.z_index": "three",
    }


@pytest.mark.parametrize("mover", ["move", "user"])
def test_a_file_that_was_moved_and_edited_keeps_the_authors_of_its_other_lines(game, mover):
    text = "".join(f"var speed_of_enemy_{number} = {number}\n" for number in range(20))

    def move():
        (game.root / "a.gd").unlink()
        game.write({"b.gd": text + "var jump\n"})

    first = turn(game, "one", {"a.gd": text})
    turn(game, "move", move) if mover == "move" else move()
    found = lines(game, api.Span(first), "b.gd")
    assert found.pop("+var jump") == mover
    assert set(found.values()) == {"one"}
