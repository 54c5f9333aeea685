import os
import sys
from pathlib import Path

import pytest

from flagpost import api
from flagpost.cli.commands import doctor
from flagpost.cli.main import run
from projects import posix_only, write


def findings(flagpost, **settings):
    checks = flagpost.json("doctor", **settings)["checks"]
    return "\n".join("{state} {name}: {text}".format(**check) for check in checks)


def test_doctor_names_each_fix_and_fails_only_for_a_problem(flagpost, root):
    flagpost("checkpoint")
    found = findings(flagpost)
    for line in ("ok history", "ok trash", "ok space", "advice watcher", "flagpost setup godot"):
        assert line in found
    flagpost("config", "set", "assistant.name", "custom")
    assert "Set assistant.command" in flagpost("doctor", status=1).stdout


def test_doctor_sees_the_service_and_an_editor(flagpost, editor):
    flagpost("service", "start")
    flagpost("checkpoint")
    found = findings(flagpost)
    assert "ok editors: Notepad answers." in found
    assert "No service" not in found


@pytest.mark.parametrize("store_is_lost", [False, True])
def test_doctor_asks_for_the_status_once(flagpost, root, monkeypatch, store_is_lost):
    flagpost("checkpoint")
    flagpost("service", "start")
    if store_is_lost:
        store = Path(flagpost.json("status")["store"])
        flagpost("service", "stop")
        store.rename(store.with_name("elsewhere"))
    requests = []
    call = doctor.call

    def record(root, request):
        requests.append(request)
        return call(root, request)

    monkeypatch.setattr(doctor, "call", record)
    assert run(["-C", str(root), "doctor"]) == int(store_is_lost)
    assert requests.count(api.Status()) == 1


def test_doctor_explains_a_lost_store_and_broken_preferences_once(flagpost):
    flagpost("checkpoint")
    store = Path(flagpost.json("status")["store"])
    store.rename(store.with_name("elsewhere"))
    assert findings(flagpost, status=1).count("Connect its drive") == 1
    write(Path(os.environ["FLAGPOST_HOME"]), {"preferences.toml": "[retention]\ndays = 'x'\n"})
    assert findings(flagpost, status=1).count("retention.days") == 1


@posix_only
def test_doctor_says_where_removed_files_are_when_the_trash_fails(flagpost, home):
    write(home, {".local/share/Trash": "not a folder"})
    assert "advice trash" in findings(flagpost)


def test_doctor_outside_a_project_checks_the_machine(flagpost, home):
    assert "your game's folder" in findings(flagpost, cwd=home)
    assert list(home.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux may lack these")
def test_window_with_no_display_or_a_missing_library_explains_itself(flagpost, home, monkeypatch):
    assert "no display" in flagpost.refused("open", cwd=home)
    monkeypatch.setenv("DISPLAY", ":4095")
    # The loader takes the first file of this name, and cannot load an empty one.
    write(home, {"libxcb-icccm.so.4": ""})
    monkeypatch.setenv("LD_LIBRARY_PATH", str(home))
    assert "libxcb-icccm4" in flagpost.refused("open")
    assert "libxcb-icccm4" in findings(flagpost)
