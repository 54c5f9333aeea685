import pytest

from flagpost.base.values import Change, Skipped
from flagpost.errors import Damaged
from flagpost.workspace.plan import covers, decode_steps, diff, encode_steps, plan
from views import EXCLUDED, SKIPPED, file, folder, link, view

IGNORED = ".flagpostignore excludes it"
SPECIAL = "it is a virtual environment, a special file, or unreadable"
WITH_ASSET = "it goes with an asset that is left alone"
NOT_EMPTY = "it holds something that is left alone"


def outline(now, then, only=None):
    """Return a plan's steps as "+made -removed ~replaced", and its reasons for leaving paths."""
    now, then = (view(each) if isinstance(each, dict) else each for each in (now, then))
    steps, left_alone = plan(now, then, only)
    signs = {(False, True): "+", (True, False): "-", (True, True): "~"}
    words = [signs[bool(step.before), bool(step.after)] + step.path for step in steps]
    return " ".join(words), {each.path: each.reason for each in left_alone}


def test_folder_is_made_before_its_content_and_removed_after_it():
    assert outline({"old/in/a": "1"}, {"new/in/a": "1"}) == (
        "+new +new/in +new/in/a -old/in/a -old/in -old",
        {},
    )


def test_file_and_folder_trade_places():
    assert outline({"x": "file"}, {"x/a": "1"}) == ("~x +x/a", {})
    assert outline({"x/a": "1"}, {"x": "file"}) == ("-x/a ~x", {})


def test_folder_is_a_step_only_if_its_own_mode_differs():
    assert outline({"d/a": "1", "d/same": ""}, {"d/a": "2", "d/same": ""}) == ("~d/a", {})
    assert outline({"d": folder(0o700), "d/a": "1"}, {"d/a": "1"}) == ("~d", {})


def test_trees_that_are_equal_are_not_read():
    def reading_only(a_view, *paths):
        trees = {a_view.entry(path).digest: a_view.children(a_view.entry(path)) for path in paths}
        return a_view._replace(read=trees.__getitem__)

    now = view({"a": "1", "same/b": "", "private": folder(0o700), "private/c": ""})
    then = view({"a": "2", "same/b": "", "private/c": ""})
    assert outline(reading_only(now, ""), reading_only(then, "")) == ("~a ~private", {})
    assert list(diff(reading_only(now), reading_only(now))) == []


def test_user_sees_files_and_only_the_folders_that_nothing_else_explains():
    now = {"edit": "1", "gone/a": "", "hollow": folder(), "mode": folder(0o700), "mode/a": "1"}
    then = {"edit": link("a"), "back/a": "", "empty": folder(), "mode/a": "2"}
    now |= {"was file": "", "was folder": folder()}
    then |= {"was file": folder(), "was folder": ""}
    assert plan(view(now), view(then)).changes() == [
        Change("back/a", "added"),
        Change("edit", "modified"),
        Change("empty", "added", folder=True),
        Change("gone/a", "deleted"),
        Change("hollow", "deleted", folder=True),
        Change("mode", "modified", folder=True),
        Change("mode/a", "modified"),
        Change("was file", "deleted"),
        Change("was folder", "added"),
    ]


def test_file_that_the_snapshot_would_not_have_covered_is_not_deleted():
    now, then = view({"a.log": "1", "b": "1"}), view({}, ignore=["*.log"])
    assert outline(now, then) == ("-b", {"a.log": f"not covered then: {IGNORED}"})
    assert [step.path for step in diff(now, then)] == ["b"]


@pytest.mark.parametrize("present", [{}, {"a.log": EXCLUDED}])
def test_file_that_is_excluded_now_is_not_written(present):
    now = view(present, ignore=["*.log"])
    assert outline(now, {"a.log": "1"}) == ("", {"a.log": f"not covered now: {IGNORED}"})


def test_what_was_there_unrecorded_is_never_taken_for_absent():
    assert outline({"a": "1"}, {"a": SKIPPED}) == ("", {"a": f"not covered then: {SPECIAL}"})
    assert outline({"a": SKIPPED}, {"a": "1"}) == ("", {"a": f"not covered now: {SPECIAL}"})
    assert outline({"a": SKIPPED}, {}) == ("", {"a": f"not covered now: {SPECIAL}"})


def test_caches_that_come_and_go_are_not_reported():
    with_cache = view({"cache": EXCLUDED}, ignore=["cache/"])
    assert outline(with_cache, view({}, ignore=["cache/"])) == ("", {})
    assert outline({}, with_cache) == ("", {})


@pytest.mark.parametrize(
    ("entry", "steps"), [(file(""), "-build"), (link("a"), "-build"), (folder(), "")]
)
def test_rule_for_folders_does_not_protect_a_file_of_that_name(entry, steps):
    assert outline({"build": entry}, view({}, ignore=["build/"]))[0] == steps


def test_sidecar_of_an_excluded_folder_is_excluded_with_it():
    then = view({"build": EXCLUDED}, ignore=["build/"])
    assert outline({"build.meta": "1"}, then) == (
        "",
        {"build.meta": f"not covered then: {IGNORED}"},
    )


def test_folder_that_holds_something_left_alone_stays_with_those_above_it():
    assert outline({"a/b/cache": EXCLUDED, "a/b/c": "1"}, {}) == (
        "-a/b/c",
        {"a": NOT_EMPTY, "a/b": NOT_EMPTY, "a/b/cache": f"not covered now: {SPECIAL}"},
    )


def test_sidecar_stays_with_a_folder_that_cannot_be_removed():
    steps, left_alone = outline({"d/cache": EXCLUDED, "d.meta": "1"}, {})
    assert (steps, left_alone["d.meta"]) == ("", WITH_ASSET)


@pytest.mark.parametrize(("now", "then"), [(SKIPPED, "1"), ("1", SKIPPED), (SKIPPED, SKIPPED)])
def test_sidecar_stays_with_an_asset_that_is_unreadable(now, then):
    steps, left_alone = outline({"a": now, "a.meta": "2"}, {"a": then, "a.meta": "1"})
    assert (steps, left_alone["a.meta"]) == ("", WITH_ASSET)


@pytest.mark.parametrize(
    ("now", "then", "steps"),
    [
        ({"a": "1"}, {"a": "1"}, "~a.meta"),
        ({"a": "2"}, {"a": "1"}, "~a ~a.meta"),
        ({"a/b": "2"}, {"a/b": "1"}, "~a/b ~a.meta"),
        ({}, {"a": folder()}, "+a ~a.meta"),
        ({"a": folder()}, {}, "-a ~a.meta"),
        ({}, {}, "~a.meta"),
    ],
)
def test_sidecar_goes_back_when_its_asset_can(now, then, steps):
    assert outline(now | {"a.meta": "2"}, then | {"a.meta": "1"}) == (steps, {})


def test_sidecar_with_no_asset_comes_and_goes_as_any_file():
    assert outline({"a.meta": "1"}, {"b.meta": "1"}) == ("-a.meta +b.meta", {})


def test_sidecar_is_not_brought_back_without_its_asset_for_a_path_below_that():
    assert outline({}, {"d": "1", "d.meta": "1"}, ["d/a", "d.meta"]) == ("", {"d.meta": WITH_ASSET})


def test_unreadable_paths_are_reported_with_their_cause():
    now = view({}, skipped=[Skipped("b", "locked"), Skipped("both", "locked")])
    then = view({}, skipped=[Skipped("a", "denied"), Skipped("both", "denied")])
    assert plan(now, then).left_alone == [
        Skipped("a", "it could not be read then: denied"),
        Skipped("b", "it cannot be read now: locked"),
        Skipped("both", "it cannot be read now: locked"),
    ]
    assert list(outline(now, then, ["a"])[1]) == ["a"]


@pytest.mark.parametrize(
    ("now", "then", "only", "steps"),
    [
        ({"a": "2", "b": "2"}, {"a": "1", "b": "1"}, ["a"], "~a"),
        ({"a": "2"}, {"a": "1"}, [], ""),
        ({}, {"d/e/a": "1", "d/b": "1"}, ["d/e/a"], "+d +d/e +d/e/a"),
        ({}, {"d/b": "1"}, ["d/a"], ""),
        ({"d/a": "1"}, {}, ["d/a"], "-d/a"),
        ({"d": folder(0o700), "d/a": "2"}, {"d/a": "1"}, ["d/a"], "~d/a"),
        ({"d": "2"}, {"d": "1"}, ["d/a"], ""),
        ({"d": "2"}, {"d/b": "1"}, ["d/a"], ""),
        ({"a": "2", "a.meta": "2"}, {"a": "1", "a.meta": "1"}, ["a.meta"], "~a.meta"),
        ({}, {"d/a": "1", "d.meta": "1"}, ["d/a", "d.meta"], "+d +d/a +d.meta"),
        ({"d/a": "2"}, {"d/a": "1", "d.meta": "1"}, ["d/a", "d.meta"], "~d/a +d.meta"),
    ],
)
def test_chosen_paths_change_with_only_the_folders_that_they_need(now, then, only, steps):
    assert outline(now, then, only) == (steps, {})


def test_chosen_folder_stays_while_it_holds_what_was_not_chosen():
    assert outline({"d/a": "1", "d/mine": "1"}, {}, ["d", "d/a"]) == ("-d/a", {"d": NOT_EMPTY})
    assert outline({"d/e/a": "1"}, {}, ["d", "d/e/a"]) == ("-d/e/a", {"d": NOT_EMPTY})


def test_file_is_not_replaced_to_make_a_folder_for_a_chosen_path():
    assert outline({"d": "mine"}, {"d/a": "1", "d.meta": "1"}, ["d/a", "d.meta"]) == (
        "",
        {"d": "a file is now where this folder was", "d.meta": WITH_ASSET},
    )


@pytest.mark.parametrize(("only", "made"), [(["d/a.log"], ""), (["d/a.log", "d/b"], "+d +d/b")])
def test_folder_is_made_only_if_a_chosen_path_in_it_can_come_back(only, made):
    steps, left_alone = outline(view({}, ignore=["*.log"]), {"d/a.log": "1", "d/b": "1"}, only)
    assert (steps, list(left_alone)) == (made, ["d/a.log"])


@pytest.mark.parametrize(
    ("path", "covered"),
    [
        ("d/a", True),
        ("d/new/deep", True),
        ("d/recorded.log", True),
        ("build", True),
        ("build/a", False),
        ("d/new.log", False),
        ("d/private", False),
        ("d/locked", False),
        ("d/locked/a", False),
        (".git/config", False),
    ],
)
def test_coverage_of_a_path_need_not_wait_for_it_to_exist(path, covered):
    paths = {"d/a": "", "d/recorded.log": "", "d/locked": SKIPPED}
    assert covers(view(paths, ignore=["build/", "*.log", "/d/private"]), path) is covered


def test_stored_steps_come_back_or_are_known_to_be_damaged():
    steps = plan(view({"a": "1", "bad \udcff name": ""}), view({"a": link("b")})).steps
    blob = encode_steps(steps)
    assert decode_steps(blob) == steps
    with pytest.raises(Damaged):
        decode_steps(blob.replace(b"name", b"nome"))


def test_litter_is_no_step_in_a_folder_that_stays():
    assert outline({".DS_Store": "1", "d/Thumbs.db": "1"}, {"d/desktop.ini": "2"}) == ("", {})
    assert outline({".idea/workspace.xml": "1"}, {}) == ("", {})


def test_litter_comes_and_goes_with_its_folder_and_is_not_listed():
    littered = {"d/in/.DS_Store": "1"}
    assert outline(littered, {}) == ("-d/in/.DS_Store -d/in -d", {})
    assert outline({}, littered) == ("+d +d/in +d/in/.DS_Store", {})
    assert plan(view({}), view(littered)).changes() == [Change("d/in", "added", folder=True)]


def test_litter_that_is_asked_for_is_a_step():
    assert outline({".DS_Store": "1"}, {}, only=[".DS_Store"]) == ("-.DS_Store", {})


def test_work_inside_an_ides_folder_is_planned_without_the_litter_beside_it():
    shelved = {".idea/shelf/a": "1", ".idea/workspace.xml": "1"}
    assert outline({}, shelved) == ("+.idea +.idea/shelf +.idea/shelf/a", {})
    assert outline(shelved, {}) == ("-.idea/shelf/a -.idea/shelf", {})


@pytest.mark.parametrize(
    ("now", "then", "left", "steps"),
    [
        ({"d/e/a": "1", "d/b": "1", "d.meta": "1"}, {}, "d/e/a", ["d/b"]),
        ({"d/a": "1"}, {"d": "a file"}, "d/a", []),
        ({"d/a": "1", "d": folder(0o700)}, {"d/a": "2"}, "d/a", ["d"]),
        ({}, {"d/a": "1", "d/b": "1"}, "d/a", ["d", "d/b"]),
        ({"d": "a file", "e": "1"}, {"d/in/a": "1"}, "d", ["e"]),
        ({"a.png": "1", "a.png.meta": "1", "b": "1"}, {}, "a.png", ["b"]),
        ({"d/a": "1"}, {}, "d", ["d/a"]),
        ({"d/a": "1", "other/b": "1"}, {}, "d/a", ["other/b", "other"]),
    ],
)
def test_leaving_a_path_alone_drops_just_the_steps_that_depend_on_it(now, then, left, steps):
    reduced = plan(view(now), view(then)).leaving_alone({left: "it is open"})
    assert [step.path for step in reduced.steps] == steps
    assert reduced.left_alone == [Skipped(left, "it is open")]


def test_leaving_a_path_alone_keeps_the_earlier_reasons():
    reduced = plan(view({"z": EXCLUDED, "a": "1"}), view({"z": "1"})).leaving_alone({"a": "open"})
    assert [each.path for each in reduced.left_alone] == ["a", "z"]
