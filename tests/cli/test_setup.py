import subprocess
import sys
from pathlib import Path

import pytest

from flagpost.setup.targets import TARGETS, set_up_without_project
from programs import program
from projects import eventually, write


def test_add_on_is_set_up_once_listed_and_removed(flagpost, root):
    (root / "project.godot").unlink()
    write(root, {"ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 2022.3.1f1\n"})
    flagpost("checkpoint")
    assert "Unity: not set up; run: flagpost setup unity" in flagpost("status").stdout
    done = flagpost.json("setup", "Unity")
    assert (done["target"], bool(done["changed"])) == ("unity", True)
    assert all(Path(file).is_file() for file in done["changed"])
    again = flagpost("setup", "unity").stdout
    assert again == f"Flagpost is already set up for Unity.\n{done['next_step']}\n"
    assert flagpost.json("status")["engines"] == [
        {
            "name": "Unity",
            "target": "unity",
            "installed": True,
            "connected": False,
            "add_on": "current",
        }
    ]
    assert "Removed Flagpost from Unity" in flagpost("setup", "unity", "--remove").stdout
    assert not (root / "Packages/dev.flagpost.editor").exists()


def test_wrong_target_is_refused_with_the_right_ones(flagpost):
    assert "godot, blender, unity" in flagpost.refused("setup", "gdot")
    assert "no Unity project" in flagpost.refused("setup", "unity")


@pytest.mark.skipif(sys.platform != "linux", reason="tests/windows has the Start menu")
def test_desktop_entry_is_made_once_from_anywhere_and_removed(flagpost, home):
    (entry,) = flagpost.json("setup", "desktop", cwd=home)["changed"]
    assert Path(entry) == home / ".local/share/applications/flagpost.desktop"
    validate = program("desktop-file-validate", "Debian's desktop-file-utils")
    assert subprocess.check_output([validate, entry]) == b""
    assert flagpost.json("setup", "desktop")["changed"] == []
    assert flagpost.json("setup", "desktop", "--remove")["changed"] == [entry]
    assert list(Path(entry).parent.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="tests/windows has the Start menu")
def test_desktop_entry_starts_a_python_with_an_awkward_path(home, monkeypatch):
    python = home / 'my "$games" \\ `é` python'
    python.write_text('#!/bin/sh\necho "$@" >started\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    (entry,) = set_up_without_project(TARGETS["desktop"], remove=False).changed
    subprocess.run([program("gio", "Debian's libglib2.0-bin"), "launch", entry], check=True)
    started = home / "started"
    assert eventually(lambda: started.exists() and started.read_text()) == "-P -m flagpost open\n"


@pytest.mark.skipif(sys.platform != "linux", reason="tests/windows has the Start menu")
def test_target_that_needs_no_project_starts_no_history_and_may_be_behind_a_link(
    flagpost, home, tmp_path
):
    (tmp_path / "dotfiles").mkdir()
    (home / ".local").symlink_to(tmp_path / "dotfiles")
    assert flagpost.json("setup", "desktop")["changed"]
    assert flagpost.json("projects")["projects"] == []


def test_outdated_add_on_is_reported_with_its_fix(flagpost, root):
    flagpost("setup", "godot")
    write(root, {"addons/flagpost/plugin.gd": "old"})
    advice = "Godot: the add-on is outdated; run: flagpost setup godot"
    assert advice in flagpost("status").stdout
    assert flagpost.json("status")["engines"][0]["add_on"] == "outdated"
    assert f"problem  editors     {advice}" in flagpost("doctor", status=1).stdout
    flagpost("setup", "godot")
    assert advice not in flagpost("status").stdout + flagpost("doctor").stdout


def test_dock_starts_the_service_of_the_project_around_its_folder(flagpost, root):
    write(root, {"client/project.godot": "config_version=5\n"})
    flagpost("checkpoint")
    assert flagpost.json("dock", "start", str(root / "client")) == {"root": str(root)}
    assert flagpost.json("service", "status")["running"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_dock_says_why_no_window_opens(flagpost, root):
    assert "no display" in flagpost.refused("dock", "open", str(root))
    assert "does not exist" in flagpost.refused("dock", "open", str(root / "gone"))
