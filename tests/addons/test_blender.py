"""The add-on in each real Blender. Starting one is slow, so a test tells a long story."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from flagpost import api
from flagpost.base.task import Task
from flagpost.editors.client import open_editors
from flagpost.machine import home
from programs import program
from projects import eventually, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="runs Blender under Xvfb"),
]

CREATE = """
D.materials.new("Prop").roughness = 0.75
D.libraries.write(f"{root}/props.blend", {D.materials["Prop"]}, fake_user=True)
D.materials.remove(D.materials["Prop"])
with D.libraries.load(f"{root}/props.blend", link=True) as (_, wanted):
    wanted.materials = ["Prop"]
D.objects["Cube"].data.materials.append(D.materials["Prop"])
image = D.images.new("skin", 2, 2)
image.filepath_raw, image.use_fake_user = f"{root}/skin.png", True
image.save()
D.texts.load(f"{root}/art/rig.py")
bpy.ops.wm.save_as_mainfile(filepath=f"{root}/art/hero.blend")
"""
MOVE = "D.objects['Cube'].location.x = {}\n"
PAINT = "D.images['skin'].pixels[0] = {}\n"
TYPE = "D.texts['rig.py'].from_string({!r})\n"
BY_HAND = "bpy.ops.ed.undo_push()\n"  # as every tool does when it ends
SPARE = """
for block in (D.materials.new("Spare"), D.meshes["Cube"].copy(), D.texts.new("notes")):
    block.use_fake_user = True
D.materials["Spare"].use_nodes = True
bpy.ops.wm.save_mainfile()
"""
QUIET_EDITS = [
    "D.materials['Spare'].node_tree.nodes['Principled BSDF'].inputs[0].default_value[0] = 0.25",
    "D.materials['Spare']['tags'] = {'metal': [1, 2]}",
    "D.meshes['Cube.001'].vertices.foreach_set('co', [0.5] * 24)",
    "D.texts['notes'].write('to do')",
    "D.actions.new('Wave').use_fake_user = True",
]
SAVE_IMAGES_TOO = """
if hasattr(bpy.context.preferences.filepaths, "save_modified_images"):
    bpy.context.preferences.filepaths.save_modified_images = "ALWAYS_SAVE"
"""


class Blender:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    def run(self, source):
        (self.folder / "next").write_text(source)
        (self.folder / "next").replace(self.folder / "script.py")
        file = self.folder / "answer.json"
        eventually(lambda: file.exists() or self.process.poll() is not None, 90)
        answer = json.loads(file.read_text())
        file.unlink()
        assert "error" not in answer, answer["error"]
        return answer["result"]

    def holds(self):
        return self.run(
            "result = D.objects['Cube'].location.x, D.images['skin'].pixels[0],"
            " D.texts['rig.py'].as_string().strip()"
        )


def blender_program(suite):
    """The system's Blender, or one that `.ci/blender` unpacked."""
    if suite == "system":
        return program("blender", "apt install blender")
    launchers = os.environ.get("FLAGPOST_TEST_BLENDERS", "").split(os.pathsep)
    name = next((each for each in launchers if f"blender-{suite}" in each), f"blender-{suite}")
    return program(name, "set FLAGPOST_TEST_BLENDERS to what .ci/blender prints")


@pytest.fixture(params=["system", "trixie", "sid"])
def blender(request, game, tmp_path, monkeypatch):
    launcher = blender_program(request.param)
    command = [program("xvfb-run", "apt install xvfb xauth"), "-a"]
    command += [launcher, "-noaudio", "-p", "0", "0", "300", "200"]
    command += ["--python", Path(__file__).with_name("blender_driver.py"), "--", tmp_path]
    for name in ("BLENDER_USER_SCRIPTS", "BLENDER_USER_RESOURCES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", os.path.dirname(launcher), prepend=os.pathsep)
    game.call(api.Setup("blender"))
    env = {name: os.environ[name] for name in ("HOME", "FLAGPOST_HOME")}
    env |= {"PATH": os.defpath, "TMPDIR": str(tmp_path)}
    process = subprocess.Popen(command, env=env, cwd=tmp_path, start_new_session=True)
    yield Blender(process, tmp_path)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(10)


def turn(game, files):
    """What Flagpost does when a turn has written these files."""
    game.write(files)
    game.store.catalog.run_many(
        "insert or ignore into reloads (editor, path) values (?, ?)",
        [(editor.id, os.fsencode(path)) for editor in open_editors(game.root) for path in files],
    )


def documents(game):
    names = ("art/hero.blend", "skin.png", "art/rig.py")
    return {name: (game.root / name).read_bytes() for name in names}


def create(game, blender):
    game.write({"art/rig.py": "first\n"})
    blender.run("pass")
    assert not open_editors(game.root), "an untitled file is in no project"
    blender.run(f"root = {str(game.root)!r}\n{CREATE}")
    [editor] = eventually(lambda: open_editors(game.root))
    return editor


def test_blender_and_the_disk_stay_in_step(game, blender):
    editor = create(game, blender)
    assert (editor.engine, editor.root) == ("Blender", game.root / "art")
    first, original = game.checkpoint(), documents(game)

    # Unsaved edits are in the checkpoint, and what is unchanged is not saved again.
    blender.run(MOVE.format(2) + PAINT.format(1) + TYPE.format("second") + BY_HAND)
    second, edited = game.checkpoint(), documents(game)
    assert all(edited[name] != original[name] for name in original)
    written = [(game.root / name).stat().st_mtime_ns for name in edited]
    game.checkpoint()
    assert [(game.root / name).stat().st_mtime_ns for name in edited] == written

    # After a restore Blender holds the restored state, and Undo brings back even a script's edit.
    blender.run(MOVE.format(3))
    game.restore(first, "files")
    assert blender.holds() == [0, 0, "first"]
    assert editor.unsaved(Task()).unsaved == []
    editor.save_all([], Task())
    assert documents(game) == original
    game.undo()
    assert blender.holds() == [3, 1, "second"]
    game.restore(second, "files")
    assert (blender.holds(), documents(game)) == ([2, 1, "second"], edited)
    assert [found.id for found in open_editors(game.root)] == [editor.id]

    # A turn's changes are reloaded, not saved over.
    changes = {"skin.png": original["skin.png"], "art/rig.py": b"turn\r\n"}
    turn(game, changes)
    game.checkpoint()
    assert (blender.holds(), documents(game)) == ([2, 0, "turn"], edited | changes)
    turn(game, {"art/hero.blend": original["art/hero.blend"]})
    game.checkpoint()
    assert (blender.holds(), documents(game)) == ([0, 0, "turn"], original | changes)

    # So is a linked library.
    blender.run(
        "prop = D.materials.new('Prop')\nprop.roughness = 0.125\n"
        f"D.libraries.write({str(game.root / 'new.blend')!r}, {{prop}}, fake_user=True)\n"
        "D.materials.remove(prop)"
    )
    turn(game, {"props.blend": (game.root / "new.blend").read_bytes()})
    game.checkpoint()
    assert blender.run("result = D.materials['Prop'].roughness") == 0.125

    # Unsaved edits are never dropped or saved when skipped: the user picks a side.
    blender.run(MOVE.format(5) + TYPE.format("mine") + BY_HAND)
    theirs = {"art/hero.blend": edited["art/hero.blend"], "art/rig.py": b"theirs\n"}
    turn(game, theirs)
    assert editor.reload(theirs, [], Task()) == sorted(theirs)
    editor.save_all(theirs, Task())
    assert (blender.holds(), documents(game)) == ([5, 0, "mine"], original | theirs)
    game.call(api.PickSide("art/rig.py", "editor"))
    game.call(api.PickSide("art/hero.blend", "disk"))
    assert (blender.holds(), game.read("art/rig.py").strip()) == ([2, 0, "mine"], "mine")

    # Callers that stall or talk nonsense hold nobody up.
    [announcement] = (home.data_folder() / "editors").iterdir()
    address = "127.0.0.1", json.loads(announcement.read_text())["port"]
    with socket.create_connection(address) as slow:
        slow.sendall(b'{"tok')
        for line in (b"\xff\xfe\n", b"[]\n", b'{"token": "wrong", "op": "save_all"}\n'):
            with socket.create_connection(address, 10) as caller:
                caller.sendall(line)
                assert json.loads(caller.recv(4096))["ok"] is False
        assert editor.unsaved(Task()).unsaved == []

    # The menu item runs the launcher on the file's folder.
    opened = blender.folder / "opened"
    launcher = {"command": ["sh", "-c", 'printf %s "$1" > "$0"', str(opened)]}
    write(home.data_folder(), {"launcher.json": json.dumps(launcher)})
    assert blender.run("result = bpy.types.TOPBAR_MT_file.is_extended()")
    blender.run("bpy.ops.wm.flagpost_open()")
    eventually(lambda: opened.exists() and opened.read_text() == str(game.root / "art"))

    # Removed files are not recreated, even after more edits.
    for name in original:
        (game.root / name).unlink()
    assert editor.reload([], original, Task()) == []
    stale = editor.unsaved(Task()).stale
    assert stale.keys() == original.keys() and all("was removed" in why for why in stale.values())
    blender.run(MOVE.format(6) + TYPE.format("late") + BY_HAND)
    game.checkpoint()
    editor.save_all([], Task())
    assert not any((game.root / name).exists() for name in original)

    # Saving elsewhere moves the root, and quitting withdraws the announcement.
    blender.run(f"bpy.ops.wm.save_as_mainfile(filepath={str(game.root / 'moved.blend')!r})")
    eventually(lambda: open_editors(game.root)[0].root == game.root)
    blender.run("bpy.ops.wm.quit_blender()")
    blender.process.wait(30)
    assert not announcement.exists()


def test_edits_with_no_undo_step_are_found_and_stale_files_are_not_saved(game, blender):
    editor = create(game, blender)
    blender.run(SPARE)
    first, original = game.checkpoint(), documents(game)

    # None of these is in the open scene, so only the thorough search can see them.
    for edit in QUIET_EDITS:
        assert editor.unsaved(Task(), thorough=True).unsaved == []
        assert blender.run(f"{edit}\nresult = D.is_dirty") is False
        assert editor.unsaved(Task(), thorough=True).unsaved == ["art/hero.blend"], edit
        editor.save_all([], Task())

    # One made during a turn is in its result.
    begun = game.call(api.BeginTurn("Price it", "A script"))
    blender.run("D.materials['Spare']['cost'] = 6")
    game.call(api.EndTurn("A script", id=begun.id))
    assert game.flags()[-1] == "available"

    # Such an edit survives the reload of an image, and keeps the blend file from reloading.
    blender.run("D.materials['Spare']['cost'] = 7")
    editor.reload(["skin.png"], [], Task())
    assert editor.unsaved(Task()).unsaved == ["art/hero.blend"]
    game.checkpoint()
    blender.run("D.materials['Spare']['cost'] = 8")
    turn(game, {"art/hero.blend": original["art/hero.blend"]})
    assert editor.reload(["art/hero.blend"], [], Task()) == ["art/hero.blend"]
    game.call(api.PickSide("art/hero.blend", "editor"))
    game.restore(first, "files")
    assert editor.unsaved(Task(), thorough=True).unsaved == []
    game.undo()
    assert blender.run("result = D.materials['Spare']['cost']") == 8

    # Blender 5.2 can be set to save every edited image along with the blend file.
    blender.run(SAVE_IMAGES_TOO + MOVE.format(1) + PAINT.format(1))
    editor.save_all(["skin.png"], Task())
    assert documents(game)["skin.png"] == original["skin.png"]
    game.checkpoint()

    # What Blender cannot read is stale until it can, and is not saved over.
    good = {name: (game.root / name).read_bytes() for name in ("art/hero.blend", "props.blend")}
    for name, content in good.items():
        turn(game, {name: b"<<<<<<< not a blend file"})
        assert name in " ".join(game.call(api.Checkpoint("")).mentions)
        assert list(editor.unsaved(Task()).stale) == [name]
        assert blender.run("result = D.materials['Prop'].roughness") == 0.75
        turn(game, {name: content})
        game.checkpoint()
        assert editor.unsaved(Task()).stale == {}
    turn(game, {"art/hero.blend": good["art/hero.blend"][:200]})
    game.checkpoint()
    blender.run(MOVE.format(9) + BY_HAND)
    assert "not covered: hero.blend" in " ".join(game.call(api.Checkpoint("")).mentions)
    assert documents(game)["art/hero.blend"] == good["art/hero.blend"][:200]
    blender.run("bpy.ops.wm.save_mainfile()")
    assert editor.unsaved(Task()).stale == {}
