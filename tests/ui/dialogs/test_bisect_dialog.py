import psutil
import pytest

from flagpost import api
from godot4 import godot_program
from projects import write
from ui_driver import (
    choose,
    click,
    dialog,
    named,
    pick_from_panel_menu,
    send,
    texts,
    until,
)

BY_ME = "Let me judge: I try the game at each step"
UNDO = "Undo only this turn"
GAME = {
    "project.godot": 'config_version=5\n\n[application]\nrun/main_scene="res://main.tscn"\n',
    "main.tscn": '[gd_scene format=3]\n\n[ext_resource type="Script" path="res://main.gd" id="1"]\n'
    '\n[node name="Main" type="Node"]\nscript = ExtResource("1")\n',
    "speed.txt": "slow",
}
REPORTER = """extends Node

func _ready():
\tvar report = FileAccess.open("{0}.new", FileAccess.WRITE)
\treport.store_string("%d %s" % [OS.get_process_id(), FileAccess.get_file_as_string("res://speed.txt")])
\treport.close()
\tDirAccess.rename_absolute("{0}.new", "{0}")
"""


def answer(search, *verdicts):
    for verdict in verdicts:
        click(search, verdict)


@pytest.mark.slow
def test_my_answers_end_at_the_culprits_diff_where_it_is_undone(panel, root):
    send(panel, "!echo x > boss.gd")
    send(panel, "!echo y > door.gd")
    pick_from_panel_menu(panel, "Find what broke…")
    search = dialog(panel)
    click(search, "Start")
    until(lambda: "The checks find nothing broken" in texts(search))
    answer(search, "Start", "Broken", "Works", "Broken")
    until(lambda: not search.isVisible())
    review = dialog(panel)
    assert "It broke with the turn of “!echo x > boss.gd”" in texts(review)
    click(review, UNDO)
    click(dialog(panel), "Undo turn")
    until(lambda: "Turn undone" in texts(panel))
    assert {path.name for path in root.glob("*.gd")} == {"player.gd", "door.gd"}


def test_the_checks_end_at_my_own_edit_which_has_no_turn_to_undo(root, open_panel):
    write(root, {**GAME, "main.gd": "extends Node\n"})
    panel = open_panel()
    send(panel, "!echo x > notes.txt")
    (root / "main.gd").unlink()
    send(panel, "a note")
    pick_from_panel_menu(panel, "Find what broke…")
    click(dialog(panel), "Start")
    until(lambda: "It broke with your edits before “a note”" in texts(panel))
    review = dialog(panel)
    assert "main.tscn: " in texts(review)
    assert not named(review, UNDO)
    until(lambda: named(review, "From")[0].currentText() == "Before these changes")


@pytest.mark.slow
def test_a_skip_leaves_suspects_and_closing_ends_the_search(panel):
    send(panel, "!echo w > wall.gd")
    good = send(panel, "!echo x > boss.gd")
    send(panel, "!echo y > door.gd")
    for verdicts in (["Broken"], ["Broken", "Works", "Skip"]):
        choose(good, "Find what broke since…")
        search = dialog(panel)
        answer(search, BY_ME, "Start", *verdicts)
        if len(verdicts) == 1:
            until(lambda search=search: named(search, "Works"))
            click(search, "Close")
    assert until(lambda: named(search, "Suspects"))[0].count() == 2
    click(search, "Review changes")
    until(lambda: "It may be the turn of “!echo x > boss.gd”" in texts(panel))


@pytest.mark.slow
def test_real_godot_plays_each_state_until_i_answer(panel, root, tmp_path, service):
    report = tmp_path / "report"
    program = tmp_path / "godot"
    program.write_text(f'#!/bin/sh\nexec "{godot_program()}" --headless "$@"\n')
    program.chmod(0o755)
    write(root, {**GAME, "main.gd": REPORTER.format(report)})
    # Notes, since a turn's game would also be run in the background, and report.
    send(panel, "first")
    write(root, {"speed.txt": "fast"})
    send(panel, "second")
    write(root, {"notes.txt": "x"})
    service.call(api.AllowGodot(str(program)))
    pick_from_panel_menu(panel, "Find what broke…")
    search = dialog(panel)
    answer(search, BY_ME, "Start")
    games = []
    for _ in range(3):
        until(report.exists, 120)
        pid, speed = report.read_text().split()
        games.append(int(pid))
        report.unlink()
        click(search, "Works" if speed == "slow" else "Broken")
    until(lambda: "It broke with your edits before “second”" in texts(panel))
    assert not any(map(psutil.pid_exists, games))
