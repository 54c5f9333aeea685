"""The Unity add-on's set-up, and its protocol half under Mono. Unity itself is not run."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from flagpost import api
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.machine.home import data_folder, resource
from flagpost.service.remote import Remote
from programs import program
from projects import eventually, posix_only, write

SOURCE = resource("unity")
PACKAGE = "Packages/dev.flagpost.editor"
SCENE, OTHER = "Assets/Höhle 洞窟 🦇.unity", "Assets/Menu.unity"
PROJECT = {
    "ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 6000.0.1f1\n",
    "Packages/manifest.json": '{"dependencies": {}}',
    SCENE: "one",
    OTHER: "menu",
}


def mcs(*arguments):
    command = [program("mcs", "apt install mono-mcs"), "-warnaserror", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    built = tmp_path_factory.mktemp("unity") / "harness.exe"
    sources = [Path(__file__).with_name("UnityHarness.cs"), *SOURCE.glob("Editor/Protocol/*.cs")]
    assert mcs(f"-out:{built}", *sources) == (0, "")
    return built


class Unity:
    def __init__(self, process):
        self.process = process
        self.do("open", SCENE)
        self.do("open", OTHER)

    def do(self, *words):
        print(json.dumps({"do": words}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    @property
    def buffers(self):
        return self.do("look")["buffers"]

    @property
    def announcement(self):
        [file] = (data_folder() / "editors").iterdir()
        return {"file": file, **json.loads(file.read_bytes())}

    def line(self, op, **fields):
        return json.dumps({"token": self.announcement["token"], "op": op, **fields}).encode()

    def connect(self, line):
        connection = socket.create_connection(("127.0.0.1", self.announcement["port"]), 30)
        connection.sendall(line + b"\n")
        return connection

    def ask(self, line):
        with self.connect(line) as connection, connection.makefile("rb") as stream:
            return json.loads(stream.readline())


@pytest.fixture
def unity(harness, root):
    write(root, PROJECT)
    command = [program("mono", "apt install mono-runtime"), harness]
    environment = {name: os.environ[name] for name in ("HOME", "FLAGPOST_HOME")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=root, env=environment, **pipes) as process:
        yield Unity(process)


def test_setup_adds_only_the_package_and_remove_takes_it_away(game):
    game.write(PROJECT)
    before = game.tree()
    assert game.call(api.Setup("unity")).changed[-1] == str(game.root / PACKAGE / "package.json")
    assert {p: v for p, v in game.tree().items() if not p.startswith(PACKAGE)} == before
    assert game.call(api.Setup("unity")).changed == []
    assert game.covered() == set(PROJECT)
    game.write({f"{PACKAGE}/Editor/Old.cs": "class Server {}"})
    assert game.call(api.Setup("unity")).changed == [str(game.root / PACKAGE / "Editor/Old.cs")]
    game.call(api.Setup("unity", remove=True))
    assert game.tree() == before


def test_everything_in_the_package_has_its_own_guid():
    assets = [path for path in SOURCE.rglob("*") if path.suffix != ".meta"]
    metas = [Path(f"{asset}.meta").read_text() for asset in assets]
    assert len({re.search(r"guid: ([0-9a-f]{32})\n", meta)[1] for meta in metas}) == len(assets)


def test_the_unity_half_parses():
    assert mcs("--parse", *SOURCE.glob("Editor/*.cs")) == (0, "")


@pytest.mark.slow
def test_the_service_saves_before_a_checkpoint_and_reloads_after_a_restore(unity, root):
    service = Remote(root)
    unity.do("type", SCENE, "two")
    message = service.call(api.Checkpoint("first")).id
    write(root, {"Assets/New.unity": "new", "Assets/Bat.cs": "makes the domain reload"})
    unity.do("open", "Assets/New.unity")
    unity.do("type", SCENE, "three")
    port = unity.announcement["port"]

    restored = service.call(api.Restore(message, "both"))

    assert restored.done
    assert not [warning for warning in restored.warnings if "Unity" in warning]
    assert unity.do("look") == {
        "buffers": {SCENE: "two", OTHER: "menu"},
        "holds": 0,
        "calls": ["hold", "release", "reload"],
    }
    assert unity.announcement["port"] != port
    service.call(api.UndoRestore())
    assert unity.buffers[SCENE] == (root / SCENE).read_text() == "three"


@pytest.mark.slow
def test_a_failed_save_is_named(unity, game):
    unity.do("type", SCENE, "two")
    unity.do("fail", 'the "Höhle" is read-only')
    with pytest.raises(FlagpostError, match='Unity 6 could not save: the "Höhle" is read-only'):
        game.checkpoint()


@pytest.mark.slow
def test_a_skipped_document_is_not_saved(unity, game):
    unity.do("type", SCENE, "two")
    unity.do("type", OTHER, "options")
    assert unity.ask(unity.line("save_all", skip=[SCENE], later={"key": [1.5, None]}))["ok"]
    assert (game.read(SCENE), game.read(OTHER)) == ("one", "options")


@pytest.mark.slow
def test_a_conflict_keeps_its_edits_and_the_reload_follows_once_it_is_settled(unity, game):
    unity.do("type", SCENE, "mine")
    game.write({SCENE: "theirs", OTHER: "options"})
    assert unity.ask(unity.line("reload", changed=[SCENE, OTHER]))["conflicts"] == [SCENE]
    assert unity.buffers[SCENE] == "mine"
    unity.ask(unity.line("save_all"))
    assert unity.do("minutes", "1")["buffers"] == {SCENE: "mine", OTHER: "options"}


@pytest.mark.slow
def test_play_mode_blocks_nothing_and_the_reload_follows_it(unity, game):
    message = game.checkpoint()
    game.write({SCENE: "two"})
    unity.do("open", SCENE)
    unity.do("play")
    assert game.restore(message).done
    assert "was playing in Unity 6" in " ".join(game.call(api.Checkpoint("")).mentions)
    assert unity.buffers[SCENE] == "two"
    unity.do("stop")
    assert unity.do("minutes", "1")["buffers"][SCENE] == "one"


@pytest.mark.slow
def test_edits_from_before_play_mode_are_not_saved_over_a_restore(unity, game):
    game.write({SCENE: "restored"})
    unity.do("type", SCENE, "mine")
    unity.do("play")
    assert unity.ask(unity.line("reload", changed=[SCENE]))["conflicts"] == []
    unity.do("stop")
    with pytest.raises(FlagpostError, match="Save or discard them there"):
        game.checkpoint()
    assert unity.ask(unity.line("save_all"))["ok"]
    assert (game.read(SCENE), unity.buffers[SCENE]) == ("restored", "mine")


@pytest.mark.slow
def test_an_editor_that_ticks_only_when_woken_answers_and_catches_up(unity, game):
    unity.do("unfocus")
    unity.do("type", SCENE, "two")
    game.checkpoint()
    assert game.read(SCENE) == "two"
    unity.do("play")
    game.write({OTHER: "options"})
    unity.ask(unity.line("reload", changed=[OTHER]))
    assert "play mode ends" in unity.ask(unity.line("unsaved"))["stale"][OTHER]
    unity.do("stop")
    eventually(lambda: unity.buffers[OTHER] == "options")
    assert unity.ask(unity.line("unsaved"))["stale"] == {}


@pytest.mark.slow
def test_only_a_thorough_call_searches_the_loaded_objects(unity):
    unity.do("script", OTHER, "options")
    for fields in ({}, {"thorough": False}):
        assert unity.ask(unity.line("unsaved", **fields))["unsaved"] == []
    assert unity.do("searches") == 0
    assert unity.ask(unity.line("unsaved", thorough=True))["unsaved"] == [OTHER]


@pytest.mark.slow
def test_a_reload_keeps_a_scripts_edit_and_searches_once_while_it_waits(unity, game):
    unity.do("script", OTHER, "mine")
    game.write({OTHER: "theirs"})
    assert unity.ask(unity.line("reload", changed=[OTHER]))["conflicts"] == [OTHER]
    assert unity.do("minutes", "1")["buffers"][OTHER] == "mine"
    assert unity.do("searches") == 1


@pytest.mark.slow
def test_changed_project_settings_stay_stale_and_are_not_saved(unity, game):
    tags = "ProjectSettings/TagManager.asset"
    game.write({tags: "restored"})
    unity.ask(unity.line("reload", changed=[tags, SCENE]))
    unity.do("unload")
    unity.do("load")
    [(path, reason)] = unity.ask(unity.line("unsaved"))["stale"].items()
    assert path == tags and "Restart" in reason
    unity.do("type", tags, "old, with one more tag")
    assert unity.ask(unity.line("save_all"))["ok"]
    assert game.read(tags) == "restored"


@pytest.mark.slow
def test_play_mode_clones_are_told_from_the_editor(unity):
    assert unity.do("clone", "/games/hop", "Unity", "--virtual-project-clone")
    assert unity.do("clone", r"C:\games\hop\Library\VP\mppm1a2b", "Unity.exe")
    assert not unity.do("clone", "/Users/jo/Library/VPN game", "Unity", "-projectPath", "hop")


@pytest.mark.slow
def test_a_wrong_token_and_garbage_are_refused(unity):
    wrong = json.dumps({"token": "x" * len(unity.announcement["token"]), "op": "hold"}).encode()
    assert unity.ask(wrong) == {"ok": False, "error": "wrong token"}
    garbage = [b"", b"\xff\x00", b"[]", b'{"op": "hold"}', b'{"a": "\\u12', b"[" * 50_000]
    for line in [*garbage, unity.line("dance"), unity.line("reload", changed=[1])]:
        assert unity.ask(line)["ok"] is False
    assert unity.do("look")["calls"] == []
    assert unity.ask(unity.line("unsaved"))["ok"]


@pytest.mark.slow
def test_a_save_that_flagpost_gave_up_on_is_not_run_later(unity, game):
    unity.do("type", SCENE, "two")
    unity.do("freeze")
    with unity.connect(unity.line("save_all")) as connection:
        connection.shutdown(socket.SHUT_WR)
        unity.do("thaw")
        assert b"stopped waiting" in connection.recv(1000)
    assert game.read(SCENE) == "one"


@pytest.mark.slow
def test_a_checkpoint_waits_out_a_domain_reload(unity, game):
    before = unity.announcement
    unity.do("type", SCENE, "two")
    unity.do("unload")
    loading = threading.Timer(0.5, unity.do, ["load"])
    loading.start()
    game.checkpoint()
    loading.join()
    assert game.read(SCENE) == "two"
    assert unity.announcement | {"port": 0} == before | {"port": 0}


@pytest.mark.slow
def test_a_hold_outlives_a_domain_reload_and_then_runs_out(unity):
    unity.ask(unity.line("hold"))
    unity.do("unload")
    unity.do("load")
    unity.ask(unity.line("hold"))
    assert unity.do("minutes", "9")["holds"] == 1
    assert unity.do("minutes", "2")["holds"] == 0


@posix_only
@pytest.mark.slow
def test_the_announcement_is_private_and_goes_with_the_editor(unity, root):
    file = unity.announcement["file"]
    assert [editor.engine for editor in open_editors(root)] == ["Unity"]
    assert file.stat().st_mode & 0o777 == 0o600
    unity.process.stdin.close()
    assert unity.process.wait(30) == 0
    assert not file.exists()


@pytest.mark.slow
def test_the_menu_item_passes_the_folder_as_one_argument(unity, root):
    folder = "/games/Jo's $HOME 洞窟"
    script = "import sys; open('opened', 'w', encoding='utf-8').write(sys.argv[1])"
    write(data_folder(), {"launcher.json": json.dumps({"command": [sys.executable, "-c", script]})})
    unity.do("menu", folder)
    opened = root / "opened"
    assert eventually(lambda: opened.exists() and opened.read_text(encoding="utf-8"), 5) == folder
