"""What a dock is told, and its calls as docs/godot-dock.md gives them."""

import contextlib
import json
import socket

import pytest

from flagpost import api
from flagpost.machine import home
from flagpost.operations.project.dock import ROWS
from flagpost.service import control
from flagpost.service.remote import Remote
from projects import eventually, write
from stand_in_editor import StandIn


@pytest.fixture(autouse=True)
def godot_project(root):
    write(root, {"project.godot": "config_version=5\n", "a": "1"})


@contextlib.contextmanager
def calling(root, action, folder=None, token=None):
    service = control.start(root)
    request = {"action": action, "folder": str(folder or root)}
    call = {"token": token or service.token, "version": "", "op": "dock", "request": request}
    with socket.create_connection(("127.0.0.1", service.port), 60) as connection:
        connection.sendall(json.dumps(call).encode() + b"\n")
        with connection.makefile("rb") as lines:
            yield (each for each in map(json.loads, lines) if each["type"] == "DockView")


def first(views, condition):
    return next(view for view in views if condition(view))


def test_status_names_the_first_thing_in_the_way(game, root):
    def title():
        return game.call(api.Dock(str(root))).title

    assert title() == "Not covered yet"
    game.call(api.Setup("godot"))
    assert title() == "Godot is not connected"
    with contextlib.closing(StandIn(root, "Godot")):
        assert title() == "Covered"
        game.write({"addons/flagpost/plugin.gd": "old"})
        assert title() == "The add-on is outdated"
        game.call(api.Setup("godot"))
        assert title() == "The add-on was updated"
        game.call(api.SetPreferences({"checkpoints.enabled": False}))
        assert title() == "Checkpoints are off"


def test_folder_that_is_left_out_is_not_covered(game, root):
    game.write({"client/project.godot": "config_version=5\n", ".flagpostignore": "client/\n"})
    game.checkpoint()
    view = game.call(api.Dock(str(root / "client")))
    assert (view.tone, view.title) == ("error", "Not covered")


def test_rows_are_the_latest_on_one_line_and_leave_out_the_archived(game, root):
    notes = [game.checkpoint(f"note\n{number}") for number in range(ROWS + 2)]
    game.write({"a": "2"})
    game.checkpoint("x" * 100_000)
    newest, before, *_ = rows = game.call(api.Dock(str(root))).rows
    assert len(rows) == ROWS and len(newest.text) < 1000 and newest.text.endswith("…")
    assert not newest.enabled and newest.reason.startswith("Nothing to restore")
    assert (before.id, before.text, before.enabled) == (notes[-1], f"note {ROWS + 1}", True)
    game.restore(notes[1])
    rows = game.call(api.Dock(str(root))).rows
    assert [(row.text, row.flag) for row in rows] == [
        ("Restored to before “note 1”", None),
        ("note 0", "unchanged"),
    ]
    game.undo()
    assert game.call(api.Dock(str(root))).rows[0].text == "Undone: Restored to before “note 1”"


def test_dock_keeps_up_with_its_own_checkpoint_other_clients_and_the_disk(root):
    with calling(root, "watch") as views:
        assert next(views)["rows"] == []
        with calling(root, "checkpoint"):
            pass
        first(views, lambda view: view["rows"] and view["can_checkpoint"])
        Remote(root).call(api.Checkpoint("from a terminal"))
        view = first(views, lambda view: len(view["rows"]) == 2)
        assert (view["rows"][0]["text"], view["rows"][0]["enabled"]) == ("from a terminal", False)
        write(root, {"a": "2"})
        assert first(views, lambda view: view["rows"][0]["enabled"])


def test_failed_checkpoint_is_explained_until_the_next_message(root):
    with contextlib.closing(StandIn(root, "Godot")) as editor, calling(root, "watch") as views:
        editor.behave("fail")
        with calling(root, "checkpoint"):
            view = first(views, lambda view: "No checkpoint was taken" in view["remark"])
        assert "the disk is full" in view["remark"]
        editor.behave("well")
        Remote(root).call(api.Checkpoint())
        assert first(views, lambda view: view["rows"])["remark"] == ""


def test_editor_that_keeps_failing_is_an_error_until_it_answers(root):
    with contextlib.closing(StandIn(root, "Godot")) as editor:
        Remote(root).call(api.Checkpoint())
        with calling(root, "watch") as views:
            assert next(views)["title"] == "Covered"
            editor.behave("nonsense", "unsaved")
            write(root, {"a": "2"})
            assert "made no sense" in first(views, lambda view: view["tone"] == "error")["detail"]
            editor.behave("well")
            assert first(views, lambda view: view["tone"] == "ok")["title"] == "Covered"


def test_first_checkpoint_of_a_moved_project_is_left_to_the_window(game, root):
    game.checkpoint()
    game.local.close()
    moved = root.rename(root.with_name("moved"))
    with calling(moved, "watch") as views, calling(moved, "checkpoint"):
        first(views, lambda view: "has a question" in view["remark"])
    assert Remote(moved).call(api.Survey()).moved_from


@pytest.mark.parametrize("action", ["watch", "checkpoint"])
def test_service_hangs_up_on_another_projects_dock_and_on_a_wrong_token(root, action):
    write(root.parent, {"other/project.godot": ""})
    for wrong in ({"folder": root.with_name("other")}, {"folder": "."}, {"token": "wrong"}):
        with calling(root, action, **wrong) as views:
            assert list(views) == []
    assert Remote(root).call(api.Log()).messages == []


def test_dock_is_no_window_and_gets_a_launcher(root):
    with calling(root, "watch") as views:
        next(views)
        assert not control.summon(root, None)
    launcher = home.data_folder() / "launcher.json"
    assert json.loads(eventually(launcher.read_bytes))["dock"][-1] == "dock"
