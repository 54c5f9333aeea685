import pytest

from flagpost.changes.authors import Edit, without_content
from flagpost.changes.edit_replay import replay_edits
from flagpost.changes.file_merge import Choices
from flagpost.formats.format import ConflictReason
from flagpost.formats.text.merge_lines import MAX_MERGE
from flagpost.workspace.plan import diff
from views import Contents, file, folder, link, listing, view

PRIVATE = folder(0o700)


def replay(start, *changes, sides=None):
    """Replay (author, paths) pairs. None removes a path, and an author of None leaves no record."""
    paths, edits = start, {}
    for interval, (by, changed) in enumerate(changes):
        before = view(paths)
        paths = {path: each for path, each in (paths | changed).items() if each is not None}
        for step in diff(before, view(paths)) if by else ():
            edit = Edit(by, without_content(step.before), without_content(step.after), interval)
            edits.setdefault(step.path, []).append(edit)
    return replay_edits(view(paths), view(start), edits, Choices(sides or {}), Contents())


def check(replayed, paths, merged=(), conflicts=None):
    assert listing(replayed.view) == listing(view(paths))
    assert (replayed.merged, {each.path: each.reason for each in replayed.conflicts}) == (
        list(merged),
        conflicts or {},
    )


def turn(paths):
    return "turn", paths


def user(paths):
    return "user", paths


def test_turns_changes_go_and_the_users_stay():
    start = dict.fromkeys(["a", "b", "c", "d"], "1")
    by_turn, by_user = {"a": "T", "b": None, "t/new": "T"}, {"c": "U", "d": None, "u/new": "U"}
    check(replay(start, turn(by_turn), user(by_user)), {"a": "1", "b": "1", "c": "U", "u/new": "U"})


def test_every_edit_of_the_user_is_merged_in_order():
    changes = turn({"a": "T\n\n2\n3\n"}), user({"a": "T\n\nU\n3\n"}), user({"a": "T\n\nU\nV\n"})
    check(replay({"a": "1\n\n2\n3\n"}, *changes), {"a": "1\n\nU\nV\n"}, merged=["a"])


def test_edit_before_the_turn_needs_no_merge():
    check(replay({"a.png": "1"}, user({"a.png": "U"}), turn({"a.png": "T"})), {"a.png": "U"})


def test_user_who_undid_the_turn_by_hand_has_no_conflict():
    changes = turn({"a.png": "T"}), user({"a.png": "1"}), user({"a.png": "U"})
    check(replay({"a.png": "1"}, *changes), {"a.png": "U"})


def test_engine_that_filled_a_gap_of_the_turns_has_no_conflict():
    check(replay({"a": "1"}, turn({"a": None}), ("engine", {"a": "E"})), {"a": "1"})


@pytest.mark.parametrize("by", ["unknown", None])
def test_change_by_nobody_known_is_the_users_choice(by):
    conflicts = {"a": ConflictReason.UNKNOWN_AUTHOR}
    for sides, text in (({}, "2"), ({"a": "mine"}, "2"), ({"a": "checkpoint"}, "1")):
        check(replay({"a": "1"}, (by, {"a": "2"}), sides=sides), {"a": text}, conflicts=conflicts)
    check(replay({"a": "1"}, turn({"a": "T"}), (by, {"a": "1"})), {"a": "1"})


def test_gap_in_the_middle_of_a_history_is_a_conflict():
    replayed = replay({"a": "1"}, turn({"a": "2"}), (None, {"a": "3"}), turn({"a": "4"}))
    check(replayed, {"a": "4"}, conflicts={"a": ConflictReason.UNKNOWN_AUTHOR})


@pytest.mark.parametrize(("now", "then"), [(["a"], []), ([], ["a"])])
def test_path_that_either_side_does_not_cover_is_left_out(now, then):
    edits = {"a": [Edit("unknown", None, file("2"))]}
    views = [view({} if ignore else {"a": "2"}, ignore) for ignore in (now, then)]
    assert replay_edits(*views, edits, Choices(), Contents()).conflicts == []


@pytest.mark.parametrize(
    ("name", "versions", "reason"),
    [
        ("a", ("1", "T", "U"), ConflictReason.SAME_LINES),
        ("a", (None, "T", "U"), ConflictReason.ADDED_OR_DELETED),
        ("a", ("1", None, "U"), ConflictReason.ADDED_OR_DELETED),
        ("a", ("1", "T", None), ConflictReason.ADDED_OR_DELETED),
        ("a", ("1", "T", link("U")), ConflictReason.NOT_A_FILE),
        ("a", ("1", "T", folder()), ConflictReason.NOT_A_FILE),
        ("a.tscn", ("[gd_scene]\n1", "[gd_scene]\nT", "[gd_scene]\nU"), ConflictReason.UNREADABLE),
    ],
)
def test_what_cannot_be_merged_stays_as_it_is_and_says_why(name, versions, reason):
    start, _, now = ({} if each is None else {name: each} for each in versions)
    replayed = replay(start, turn({name: versions[1]}), user({name: versions[2]}))
    check(replayed, now, conflicts={name: reason})


@pytest.mark.parametrize(("over", "reasons"), [(0, []), (1, [ConflictReason.TOO_LARGE])])
def test_file_is_merged_up_to_the_size_limit(over, reasons):
    large = "T\n\n" + "U" * (MAX_MERGE - 4 + over) + "\n"
    replayed = replay({"a": "1\n\n2\n"}, turn({"a": "T\n\n2\n"}), user({"a": large}))
    assert [each.reason for each in replayed.conflicts] == reasons


@pytest.mark.parametrize(
    ("name", "by_turn", "by_user", "result"),
    [
        ("a.png", file("T\n\n2\n"), file("T\n\n2\n", 0o755), file("1\n\n2\n", 0o755)),
        ("a.png", file("1\n\n2\n", 0o755), file("U", 0o755), file("U")),
        ("a", file("T\n\n2\n", 0o755), file("T\n\nU\n", 0o755), file("1\n\nU\n")),
        ("a", file("T\n\n2\n"), file("T\n\nU\n", 0o755), file("1\n\nU\n", 0o755)),
    ],
)
def test_mode_is_merged_apart_from_content(name, by_turn, by_user, result):
    replayed = replay({name: "1\n\n2\n"}, turn({name: by_turn}), user({name: by_user}))
    check(replayed, {name: result}, merged=[name])


def test_folder_that_both_changed_is_the_users_and_no_merged_file():
    replayed = replay({"d": folder()}, turn({"d": folder(0o750)}), user({"d": PRIVATE}))
    check(replayed, {"d": PRIVATE})


def test_folder_that_the_user_deleted_after_a_turn_changed_its_mode_stays_deleted():
    check(replay({"d": folder()}, turn({"d": PRIVATE}), user({"d": None})), {})


def test_folder_returns_as_it_last_was_for_a_file_that_returns():
    changes = user({"d": PRIVATE}), turn({"d/a": None}), user({"d": None})
    check(replay({"d": folder(), "d/a": "1"}, *changes), {"d": PRIVATE, "d/a": "1"})


def test_turns_folder_stays_only_for_the_users_files():
    changes = turn({"d": PRIVATE, "d/t": "T", "e/t": "T"}), user({"d/u": "U"})
    check(replay({}, *changes), {"d": PRIVATE, "d/u": "U"})


@pytest.mark.parametrize("side", ["mine", "checkpoint"])
def test_file_and_folder_that_want_one_name_are_one_conflict(side):
    start = {"x/in/merged": "1\n2\n", "x/in/clash": "1", "x/in/t": "1", "z": "1"}
    replayed = replay(
        start,
        turn({"x/in/merged": "T\n2\n", "x/in/clash": "T", "x/in/t": None, "z": "T"}),
        user({"x/in/merged": "T\nU\n", "x/in/clash": "U"}),
        turn({"x/in/merged": None}),
        user({"x/in/clash": None, "x": "file"}),
        sides={"x": side},
    )
    paths = {"x": "file", "z": "1"} if side == "mine" else start
    check(replayed, paths, conflicts={"x": ConflictReason.FILE_AND_FOLDER})


def test_file_picked_over_a_folder_takes_all_inside_it_and_nothing_after_it():
    start = {"x": "file", "y": PRIVATE, "y/a": "1"}
    by_turn = {"x": None, "x/in/a": "T", "x/in/a.meta": "T", "y/a": None, "z": "T", "z.meta": "T"}
    changes = turn(by_turn), user({"x/in/u": "U", "y": None})
    replayed = replay(start, *changes, sides={"x": "checkpoint"})
    check(replayed, start, conflicts={"x": ConflictReason.FILE_AND_FOLDER})


def test_sidecar_of_an_unchanged_asset_is_replayed_as_any_file():
    check(replay({"a": "1", "a.meta": "1"}, turn({"a.meta": "T"})), {"a": "1", "a.meta": "1"})


def test_sidecar_goes_with_the_turns_asset_whoever_made_it():
    check(replay({}, turn({"a": "T"}), user({"a.meta": "imported"})), {})


def test_sidecar_that_was_there_before_its_asset_stays_as_it_was():
    check(replay({"a.meta": "1"}, turn({"a": "T"}), user({"a.meta": "2"})), {"a.meta": "1"})


def test_sidecar_does_not_return_for_an_asset_that_the_user_deleted():
    changes = user({"a": None}), turn({"a": "T"}), user({"a.meta": "imported"})
    check(replay({"a": "1", "a.meta": "1"}, *changes), {})


@pytest.mark.parametrize("remover", ["turn", "user"])
def test_asset_returns_with_the_sidecar_as_the_user_last_set_it(remover):
    changes = user({"a.meta": "2"}), user({"a.meta": "3"}), turn({"a": None})
    replayed = replay({"a": "1", "a.meta": "1"}, *changes, (remover, {"a.meta": None}))
    check(replayed, {"a": "1", "a.meta": "3"})


def test_sidecar_that_the_user_edited_while_its_asset_was_gone_keeps_the_edit():
    replayed = replay({"a": "1", "a.meta": "1"}, turn({"a": None}), user({"a.meta": "U"}))
    check(replayed, {"a": "1", "a.meta": "U"})


def test_sidecar_that_the_user_deleted_beside_its_asset_stays_deleted():
    replayed = replay({"a": "1", "a.meta": "1"}, turn({"a": "T"}), user({"a.meta": None}))
    check(replayed, {"a": "1"})


@pytest.mark.parametrize(("sidecar", "paths"), [("U", {"a.meta": "U"}), (None, {})])
def test_sidecar_of_an_asset_that_the_user_deleted_is_as_they_left_it(sidecar, paths):
    check(replay({"a": "1", "a.meta": "1"}, user({"a": None, "a.meta": sidecar})), paths)


@pytest.mark.parametrize(
    "changes", [[user({"a.meta": "2"}), ("unknown", {"a.meta": None})], [(None, {"a.meta": None})]]
)
def test_sidecar_removed_by_nobody_known_is_a_conflict_when_its_asset_returns(changes):
    replayed = replay({"a": "1", "a.meta": "1"}, turn({"a": None}), *changes)
    check(replayed, {"a": "1"}, conflicts={"a.meta": ConflictReason.UNKNOWN_AUTHOR})


def test_conflict_over_an_asset_does_not_undo_the_users_edit_of_its_sidecar():
    replayed = replay({"a": "1", "a.meta": "1"}, turn({"a": "T"}), user({"a": "U", "a.meta": "U"}))
    check(replayed, {"a": "U", "a.meta": "U"}, conflicts={"a": ConflictReason.SAME_LINES})


def test_asset_picked_from_the_checkpoint_brings_the_checkpoints_sidecar():
    start = {"a": "1", "a.meta": "1"}
    changes = turn({"a": "T"}), user({"a.meta": "2"}), user({"a": None, "a.meta": None})
    replayed = replay(start, *changes, sides={"a": "checkpoint"})
    check(replayed, start, conflicts={"a": ConflictReason.ADDED_OR_DELETED})


def test_users_new_asset_keeps_a_sidecar_that_was_made_during_a_turn():
    check(replay({}, user({"a": "U"}), turn({"a.meta": "id"})), {"a": "U", "a.meta": "id"})


def test_turns_edit_to_the_sidecar_of_the_users_new_asset_is_undone():
    paths = {"a": "U", "a.meta": "U"}
    check(replay({}, user(paths), turn({"a.meta": "T"})), paths)


def test_new_asset_loses_its_sidecar_if_the_user_picks_that():
    changes = user({"a": "U"}), turn({"a.meta": "T"}), user({"a.meta": "edited"})
    replayed = replay({}, *changes, sides={"a.meta": "checkpoint"})
    check(replayed, {"a": "U"}, conflicts={"a.meta": ConflictReason.ADDED_OR_DELETED})


def test_sidecar_goes_if_turns_made_it_and_its_asset_and_removed_only_the_asset():
    check(replay({}, turn({"a": "T", "a.meta": "T"}), turn({"a": None})), {})


def test_old_asset_loses_a_sidecar_that_a_turn_wrote():
    check(replay({"a": "1"}, user({"a": "U"}), turn({"a.meta": "id"})), {"a": "U"})


def test_sidecar_that_moves_back_leaves_no_second_copy_of_its_id():
    start = {"old": "1", "old.meta": "id"}
    moved = {"old": None, "old.meta": None, "new.meta": "id"}
    check(replay(start, user({"new": "U"}), turn(moved)), start | {"new": "U"})


def test_litter_is_no_conflict_and_keeps_no_folder_that_a_turn_made():
    littered = (None, {"new/.DS_Store": "1"})
    check(replay({"a": "1"}, turn({"new/b": "1"}), littered), {"a": "1"})


def test_litter_does_not_bring_back_a_folder_that_the_user_deleted():
    start = {"old/a": "1", "old/.DS_Store": "1"}
    check(replay(start, user(dict.fromkeys(start))), {})


def test_litter_comes_back_with_a_folder_that_a_turn_deleted():
    start = {"old/a": "1", "old/desktop.ini": "icon"}
    check(replay(start, turn(dict.fromkeys(start))), start)


def test_file_that_a_turn_moved_goes_back_with_the_edit_made_there():
    changes = turn({"a.png": None, "b.png": "picture"}), user({"b.png": "painted"})
    check(replay({"a.png": "picture"}, *changes), {"a.png": "painted"})


def test_file_that_the_user_moved_stays_there_without_the_turns_edit():
    changes = turn({"a": "T"}), user({"a": None, "b": "T"}), user({"b": None, "c": "T"})
    check(replay({"a": "1"}, *changes), {"c": "1"})


def test_moved_and_edited_file_that_is_picked_as_mine_stays_beside_the_checkpoints():
    changes = turn({"a": None, "b": "1"}), user({"b": "U"})
    conflicts = {"b": ConflictReason.ADDED_OR_DELETED}
    check(replay({"a": "1"}, *changes, sides={"b": "mine"}), {"a": "1", "b": "U"}, (), conflicts)
    check(replay({"a": "1"}, *changes, sides={"b": "checkpoint"}), {"a": "U"})


def test_move_by_nobody_known_is_a_conflict():
    replayed = replay({"a": "1"}, ("unknown", {"a": None, "b": "1"}))
    check(replayed, {"b": "1"}, conflicts={"b": ConflictReason.UNKNOWN_AUTHOR})
