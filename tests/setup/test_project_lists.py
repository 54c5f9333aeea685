"""Reading the lists of Godot's project manager and of Unity Hub."""

import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest

import godot4
from flagpost import Project
from flagpost.setup.project_lists import listed_projects
from projects import eventually, tree, write

GODOT = {"project.godot": "config_version=5\n"}
UNITY = {"ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 2022.3.1f1\n"}
PLACES = {
    "linux": (".local/share/godot", ".config/unityhub"),
    "darwin": ("Library/Application Support/Godot", "Library/Application Support/UnityHub"),
    "win32": ("AppData/Roaming/Godot", "AppData/Roaming/UnityHub"),
}
GODOT_FOLDER, HUB_FOLDER = PLACES[sys.platform]


@pytest.fixture(autouse=True)
def roaming(home, monkeypatch):
    monkeypatch.setenv("APPDATA", str(home / "AppData/Roaming"))


def game(folder, files, edited=1_700_000_000):
    write(folder, files)
    for path in (folder, *folder.rglob("*")):
        os.utime(path, (edited, edited))
    return folder


def godot_list(*folders):
    names = (folder.as_posix().replace("]", "\\]") for folder in folders)
    return "".join(f"[{name}]\n\nfavorite=false\n\n" for name in names).encode()


def hub_list(*folders):
    data = {str(folder): {"title": folder.name, "path": str(folder)} for folder in folders}
    return json.dumps({"schema_version": "v1", "data": data}).encode()


@pytest.mark.parametrize("system", PLACES)
def test_both_lists_are_found_and_the_latest_edited_is_first(system, home, monkeypatch):
    old, new = game(home / "jam [2] é", GODOT), game(home / "new", UNITY, 1_800_000_000)
    godot, hub = PLACES[system]
    write(home, {f"{godot}/projects.cfg": godot_list(old, home / "gone", old)})
    write(home, {f"{hub}/projects-v1.json": hub_list(new)})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert listed_projects() == [(new, "Unity"), (old, "Godot")]


def test_lists_with_a_byte_order_mark_and_crlf_read_the_same(home):
    godot, unity = game(home / "a", GODOT), game(home / "b", UNITY)
    mark = b"\xef\xbb\xbf"
    write(home / GODOT_FOLDER, {"projects.cfg": mark + godot_list(godot).replace(b"\n", b"\r\n")})
    write(home / HUB_FOLDER, {"projects-v1.json": mark + hub_list(unity)})
    assert sorted(listed_projects()) == [(godot, "Godot"), (unity, "Unity")]


def test_godot_3_keeps_its_list_among_its_settings(home):
    path = (folder := game(home / "old game", GODOT)).as_posix()
    settings = f'[resource]\n"projects/{path.replace("/", "::")}" = "{path}"\n'
    write(home / GODOT_FOLDER, {"editor_settings-3.tres": settings})
    assert listed_projects() == [(folder, "Godot")]


def test_hub_database_is_read_and_left_as_it_is(home):
    folder = game(home / "a", UNITY)
    (home / HUB_FOLDER).mkdir(parents=True)
    with closing(sqlite3.connect(home / HUB_FOLDER / "hub.db")) as database, database:
        database.execute("create table projects (path, data)")
        database.execute("insert into projects values (?, '{}')", [str(folder)])
    before = tree(home)
    assert (listed_projects(), tree(home)) == ([(folder, "Unity")], before)


@pytest.mark.parametrize("damaged", [b"", b"\xff\x00", b"[1]", b"{}", b'{"data": [3]}'])
def test_damaged_list_hides_no_other(home, damaged):
    folder = game(home / "a", GODOT)
    write(home / HUB_FOLDER, {"projects-v1.json": damaged, "hub.db": damaged})
    write(home / GODOT_FOLDER, {"projects.cfg": godot_list(folder)})
    assert listed_projects() == [(folder, "Godot")]


def test_game_inside_a_folder_with_a_history_is_given_as_that_folder(home, root):
    write(home / GODOT_FOLDER, {"projects.cfg": godot_list(game(root / "client", GODOT))})
    with Project(root) as project:
        project.checkpoint()
    assert listed_projects() == [(root, "Godot")]


@pytest.mark.slow
def test_list_that_the_real_godot_writes(home):
    folder = game(home / "games" / 'jam [2] é="x"', GODOT)
    settings = (
        '[gd_resource type="EditorSettings" format=3]\n[resource]\n'
        "network/connection/network_mode = 0\n"
        f'filesystem/directories/autoscan_project_path = "{folder.parent}"\n'
    )
    write(home, {".config/godot/editor_settings-4.tres": settings})
    command = [godot4.godot_program(), "--project-manager", *godot4.WINDOWED]
    with godot4.display() as name, godot4.running(command, env=godot4.environment(DISPLAY=name)):
        assert eventually(listed_projects, 120) == [(folder, "Godot")]
