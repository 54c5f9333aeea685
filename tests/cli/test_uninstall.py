import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from flagpost.api import Setup
from flagpost.cli import installation
from flagpost.cli.calls import call
from flagpost.errors import Cancelled
from flagpost.machine import home as folders
from flagpost.setup.hooks import hook_words
from flagpost.setup.targets import HOOKS

pytestmark = pytest.mark.slow
GEMINI = ".gemini/settings.json"
OWN = '{\n  "theme": "dark"\n}\n'


@pytest.fixture
def settings(flagpost, root):
    (root / ".gemini").mkdir()
    (root / GEMINI).write_text(OWN)
    flagpost("setup", "gemini")
    return root / GEMINI


def test_uninstall_takes_out_only_the_hooks_and_says_where_histories_are(flagpost, settings):
    assert "--yes" in flagpost.refused("uninstall")
    (project,) = flagpost.json("projects")["projects"]
    done = flagpost.json("uninstall", "--yes")
    stores = str(Path(project["store"]).parent)
    assert done == {"changed": [str(settings)], "kept": [stores], "problems": []}
    assert settings.read_text() == OWN
    assert not (folders.data_folder() / "launcher.json").exists()
    assert flagpost.json("verify")["snapshots"] > 0


def test_histories_are_deleted_when_asked(flagpost, settings):
    (project,) = flagpost.json("projects")["projects"]
    assert flagpost.json("uninstall", "--yes", "--delete-histories")["kept"] == []
    assert not Path(project["store"]).exists()
    assert settings.read_text() == OWN


def test_history_of_a_folder_that_has_gone_is_never_deleted(flagpost, settings, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    flagpost("-C", str(gone), "checkpoint")
    shutil.rmtree(gone)
    assert flagpost.json("uninstall", "--yes", "--delete-histories")["kept"]
    assert [Path(each["root"]).name for each in flagpost.json("projects")["projects"]] == ["gone"]


def test_cancelling_ends_the_removal_of_hooks(settings, monkeypatch):
    def cancelled(*_):
        raise Cancelled("Cancelled.")

    monkeypatch.setattr(installation, "call", cancelled)
    with pytest.raises(Cancelled):
        installation.withdraw()
    assert "flagpost" in settings.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="copies a Linux program")
def test_a_folder_is_in_use_while_a_program_runs_from_it(tmp_path):
    with subprocess.Popen([shutil.copy(shutil.which("cat"), tmp_path)], stdin=subprocess.PIPE):
        assert installation.is_in_use(tmp_path)
    assert not installation.is_in_use(tmp_path)


def test_hooks_that_cannot_be_taken_over_are_named(settings, root):
    settings.write_text("// mine\n" + settings.read_text())
    assert installation.take_over() == []
    settings.write_text(settings.read_text().replace(hook_words("gemini")[0], "/earlier/python"))
    (note,) = installation.take_over()
    assert f"flagpost setup gemini` in {root}" in note


def test_hooks_go_although_the_history_is_away(flagpost, settings, tmp_path):
    (project,) = flagpost.json("projects")["projects"]
    shutil.move(project["store"], tmp_path / "unplugged")
    before = settings.read_bytes()
    flagpost("uninstall", "--yes")
    assert settings.read_text() == OWN
    assert [f.read_bytes() for f in folders.data_folder().glob("replaced/*/*")] == [before]


def test_hooks_that_cannot_be_removed_are_named(flagpost, settings):
    settings.write_text("// mine\n" + settings.read_text())
    (problem,) = flagpost.json("uninstall", "--yes", status=4)["problems"]
    assert str(settings) in problem
    assert settings.read_text().startswith("// mine\n")


def test_a_teammates_hooks_are_left_alone(flagpost, settings):
    theirs = settings.read_text().replace(folders.data_folder().name, "theirs")
    settings.write_text(theirs)
    assert installation.take_over() == []
    assert flagpost.json("uninstall", "--yes")["changed"] == []
    assert settings.read_text() == theirs


@pytest.mark.parametrize("name", HOOKS)
def test_a_download_takes_over_hooks_once_and_gives_the_next_step(root, name):
    call(root, Setup(name, False))
    file = root / HOOKS[name].settings
    ours = file.read_text()
    file.write_text(ours.replace(hook_words(name)[0], "/earlier/python"))
    launcher = folders.data_folder() / "launcher.json"
    launcher.write_text("{}")
    (note,) = installation.take_over()
    assert note.endswith(HOOKS[name].next_step)
    assert file.read_text() == ours
    assert json.loads(launcher.read_text())["dock"]
    assert installation.take_over() == []
