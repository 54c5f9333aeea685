import pytest

from flagpost.changes.file_merge import Choices
from flagpost.changes.lineages import follow
from flagpost.changes.tree_merge import merge_trees
from flagpost.errors import Damaged, FlagpostError
from flagpost.formats.format import ConflictReason
from views import SKIPPED, Contents, content_of, folder, listing, view


def script(name, *edited):
    return "".join(f"var {name}_{n} = {'2' if n in edited else '1'}\n" for n in range(12))


def scene(path, uid=""):
    uid = uid and f' uid="uid://{uid}"'
    return f'[gd_scene format=3]\n\n[ext_resource type="Script"{uid} path="res://{path}" id="1"]\n'


A, B = script("a"), script("b")


def undo(before, after, now, sides=None, contents=None, **options):
    """Undo the turn from `before` to `after`."""
    views = [each if hasattr(each, "manifest") else view(each) for each in (after, now, before)]
    return merge_trees(*views, Choices(sides or {}), contents or Contents(), **options)


def check(merge, paths, conflicts=None):
    assert {each.path: each.reason for each in merge.conflicts} == (conflicts or {})
    assert listing(merge.view) == listing(view(paths))


@pytest.mark.parametrize(
    ("before", "after", "now", "result"),
    [("a", "a", "d/b", "d/b"), ("a", "d/b", "d/b", "a"), ("a", "b", "c", "c")],
    ids=["moved since", "moved by the turn", "moved by both"],
)
def test_file_that_both_edited_is_merged_through_its_moves(before, after, now, result):
    merge = undo({before: A}, {after: script("a", 0)}, {now: script("a", 0, 8)})
    check(merge, {result: script("a", 8)})
    assert merge.merged == [result]


def test_turns_new_file_goes_from_where_it_was_moved_to():
    check(undo({}, {"a": A}, {"d/b": A}), {"d": folder()})


def test_folder_moves_back_and_leaves_a_later_file_where_it_was_made():
    merge = undo({"old/a": A}, {"new/a": A}, {"new/a": script("a", 1), "new/b": B})
    check(merge, {"old/a": script("a", 1), "new/b": B})


def test_file_returns_under_the_path_that_others_know_though_its_folder_has_moved():
    merge = undo({"old/a": A, "old/in/b": B}, {"old/a": A}, {"new/a": A})
    check(merge, {"new/a": A, "old/in/b": B})


def test_file_that_took_a_moved_files_name_is_not_merged_with_it():
    check(undo({"a": A}, {"a": script("a", 0)}, {"a": B, "b": script("a", 0)}), {"a": B, "b": A})


def test_swap_is_undone_with_the_later_edits():
    merge = undo({"a": A, "b": B}, {"a": B, "b": A}, {"a": script("b", 3), "b": A})
    check(merge, {"a": A, "b": script("b", 3)})


def test_file_that_a_move_replaced_comes_back():
    merge = undo({"a": A, "b": B}, {"b": A}, {"b": script("a", 3)})
    check(merge, {"a": script("a", 3), "b": B})


@pytest.mark.parametrize(("side", "paths"), [("mine", {"a": B, "b": A}), ("checkpoint", {"a": A})])
def test_move_back_onto_a_taken_name_is_a_conflict(side, paths):
    merge = undo({"a": A}, {"b": A}, {"a": B, "b": A}, {"a": side})
    check(merge, paths, {"a": ConflictReason.NAME_TAKEN})


def test_file_that_was_moved_twice_and_rewritten_between_is_followed():
    steps = [{"a": A}, {"b": A}, {"b": B}, {"c": B}]
    moved = follow(["a"], map(view, steps), Contents())
    merge = undo({}, steps[0], steps[-1], moved=moved)
    check(merge, {"c": B}, {"c": ConflictReason.ADDED_OR_DELETED})


def test_binary_is_followed_by_its_guid():
    meta = "guid: 0123\n"
    before, after = {"a.png": "\0one", "a.png.meta": meta}, {"b.png": "\0one", "b.png.meta": meta}
    merge = undo(before, after, after | {"b.png": "\0two"})
    check(merge, before | {"a.png": "\0two"})


def test_sidecar_that_the_engine_made_later_moves_back_with_its_asset():
    merge = undo({"a.gd": A}, {"b.gd": A}, {"b.gd": A, "b.gd.uid": "uid://b"})
    check(merge, {"a.gd": A, "a.gd.uid": "uid://b"})


def test_turn_that_is_already_undone_changes_nothing():
    before = {"a": A, "gone": "1", "c.gd": B}
    now = before | {"a": script("a", 8)}
    check(undo(before, {"a": script("a", 0), "new": "2", "d.gd": B}, now), now)


@pytest.mark.parametrize(
    ("user", "text"),
    [
        ("level.tscn", scene("enemy.gd")),
        ("level.gd", 'const Enemy = preload("res://enemy.gd")\n'),
        ("boss.gd", "extends 'res://enemy.gd'\n"),
        ("project.godot", 'config_version=5\n\n[autoload]\n\nEnemy="*res://enemy.gd"\n'),
    ],
)
def test_turns_new_file_that_later_work_uses_is_a_conflict(user, text):
    now = {"enemy.gd": A, user: text}
    conflicts = {"enemy.gd": ConflictReason.STILL_USED}
    check(undo({}, {"enemy.gd": A}, now), now, conflicts)
    check(undo({}, {"enemy.gd": A}, now, {"enemy.gd": "checkpoint"}), {user: text}, conflicts)


def test_comment_that_names_a_file_does_not_use_it():
    later = {"level.gd": '# preload("res://enemy.gd")\nvar hash = "#" # "res://enemy.gd"\n'}
    check(undo({}, {"enemy.gd": A}, {"enemy.gd": A} | later), later)


def test_file_moves_back_only_from_under_a_reference_that_has_its_uid():
    by_path, by_uid = ({"level.tscn": scene("b.gd", uid)} for uid in ("", "x"))
    before, after = {"a.gd": A}, {"b.gd": A}
    check(undo(before, after, after | by_uid), before | by_uid)
    check(undo(before, after, after | by_path), after | by_path, {"b.gd": ConflictReason.USED_HERE})


@pytest.mark.parametrize("where", ["before", "after", "now"])
@pytest.mark.parametrize("hole", ["unreadable", "excluded"])
def test_what_a_view_does_not_cover_is_not_taken_for_absent(where, hole):
    trees = {"before": {"a": "1", "b": "1"}, "after": {"a": "2", "b": "2"}}
    trees["now"] = trees["after"]
    rest = {"b": trees[where]["b"]}
    trees[where] = view(rest | {"a": SKIPPED}) if hole == "unreadable" else view(rest, ["a"])
    now = trees["now"] if where == "now" else view(trees["now"])
    merge = undo(**trees)
    assert (merge.conflicts, merge.view.entry("a")) == ([], now.entry("a"))
    assert content_of(merge.view.entry("b")) == b"1"


def test_file_with_a_damaged_version_stays_and_the_rest_is_undone():
    class Damaging(Contents):
        def read(self, path, entry):
            if content_of(entry) == A.encode():
                raise Damaged("lost")
            return super().read(path, entry)

    after, now = {"a": script("a", 0), "b": "2"}, {"a": script("a", 0, 8), "b": "2"}
    merge = undo({"a": A, "b": "1"}, after, now, contents=Damaging())
    check(merge, now | {"b": "1"})
    assert merge.damaged == ["a"]


@pytest.mark.parametrize("name", ["a", "b", "d/c", "d"])
def test_one_file_is_chosen_by_any_of_its_names(name):
    after, now = {"b": script("a", 0), "z": "2"}, {"d/c": script("a", 0), "z": "2"}
    check(undo({"a": A, "z": "1"}, after, now, only=[name]), {"d/c": A, "z": "2"})


def test_path_that_only_later_work_changed_is_refused():
    with pytest.raises(FlagpostError, match="did not change b"):
        undo({}, {"a": A}, {"a": A, "b": B}, only=["b"])


@pytest.mark.parametrize(("side", "text"), [(None, "2"), ("mine", "2"), ("checkpoint", "1")])
def test_change_that_may_be_the_users_is_a_conflict(side, text):
    merge = undo({"a": "1"}, {"a": "2"}, {"a": "2"}, side and {"a": side}, doubtful={"a"})
    check(merge, {"a": text}, {"a": ConflictReason.UNKNOWN_AUTHOR})


def test_asset_that_a_conflict_keeps_has_the_id_that_it_has_now():
    before, after = ({"a.png": f"\0{n}", "a.png.meta": f"guid: {n}\n"} for n in (1, 2))
    now = after | {"a.png": "\0painted"}
    check(undo(before, after, now, {"a.png": "mine"}), now, {"a.png": ConflictReason.NOT_TEXT})


@pytest.mark.parametrize(
    ("uid", "later", "dangles"),
    [("x", {}, True), ("", {"b.gd": A}, True), ("x", {"b.gd": A}, False), ("", {"a.gd": A}, False)],
)
def test_reference_that_comes_back_to_a_file_that_has_gone_is_named(uid, later, dangles):
    merge = undo({"a.gd": A, "level.tscn": scene("a.gd", uid)}, {"a.gd": A}, later)
    assert merge.dangling == ([("level.tscn", "a.gd")] if dangles else [])


def test_reference_that_dangles_already_is_not_named():
    before, after = ({"b.gd": 'load("res://a.gd")\n' + text} for text in (B, script("b", 5)))
    assert undo(before | {"a.gd": A}, after | {"a.gd": A}, after).dangling == []


@pytest.mark.parametrize(
    "added",
    [
        {"a.gd": A, "a.gd.uid": "uid://x\n"},
        {"a.png": "\0", "a.png.import": '[remap]\n\nuid="uid://x"\n'},
        {"a.tscn": '[gd_scene format=3 uid="uid://x"]\n'},
    ],
)
@pytest.mark.parametrize(
    "user", [{"b.gd": 'preload("uid://x")'}, {"project.godot": '[autoload]\r\nA="*uid://x"\r\n'}]
)
def test_file_is_also_needed_by_its_uid_alone(added, user):
    check(undo({}, added, added | user), added | user, {min(added): ConflictReason.STILL_USED})
    assert undo(added | user, added, {}).dangling == [(min(user), min(added))]


def test_folder_that_moves_back_takes_its_later_mode_and_sidecar_along():
    before, after = ({f"{name}/a": A, f"{name}.meta": "guid: 1\n"} for name in ("old", "new"))
    merge = undo(before, after, after | {"new": folder(0o700), "new.meta": "guid: 1\nlabel: x\n"})
    check(merge, before | {"old": folder(0o700), "old.meta": "guid: 1\nlabel: x\n"})


def test_turns_new_folder_goes_under_its_later_name():
    check(undo({}, {"old/in/a": A}, {"new/in/a": A}), {})


def test_folder_that_was_there_already_is_not_taken_for_a_moved_one():
    before = {"old/a": A, "kept": folder(0o700)}
    check(undo(before, {"kept/a": A}, {"kept/a": A, "kept/b": B}), before | {"kept/b": B})


def test_known_move_wins_over_a_copy_with_the_same_bytes():
    merge = undo({}, {"a": A}, {"b": B, "copy": A}, moved={"b": "a"})
    check(merge, {"b": B, "copy": A}, {"b": ConflictReason.ADDED_OR_DELETED})


def test_file_that_moved_and_then_came_back_or_was_deleted_has_not_moved():
    for last in ({"a": A}, {}):
        assert follow(["a"], map(view, [{"a": A}, {"b": A}, last]), Contents()) == {}


def test_sidecar_that_the_engine_removed_after_a_move_comes_back_with_its_asset():
    before = {"a.gd": A, "a.gd.uid": "uid://a"}
    after, now = {"b.gd": A, "a.gd.uid": "uid://a"}, {"b.gd": A, "b.gd.uid": "uid://b"}
    check(undo(before, after, now), before)
