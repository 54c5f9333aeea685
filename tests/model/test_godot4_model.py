"""Random days of work in the real Godot 4 editor, beside a model of what the project should hold.

A step is some work by the user and then one action. After it a fresh Godot reads the files: they
must hold what the model says, and saving everything in the editor must add only the unsaved edits.

FLAGPOST_TEST_GODOT_STEPS and FLAGPOST_TEST_GODOT_SEED set a longer or another run.
"""

import os
import random
import re
import shutil
from collections import Counter
from typing import NamedTuple

import pytest

import godot4
from flagpost import api
from godot4_game import FILES, differences, meaning, move_folder, png, turn, with_line, with_sprite
from projects import posix_only

pytestmark = [pytest.mark.slow, posix_only]
STEPS = int(os.environ.get("FLAGPOST_TEST_GODOT_STEPS", 25))
SEED = int(os.environ.get("FLAGPOST_TEST_GODOT_SEED", 1))


class Number(NamedTuple):
    """A property. A file leaves it out when it has its default."""

    file: str
    section: str
    key: str
    judged_as: str
    in_editor: str  # the object that has it
    default: int
    first: int | None = None


def node(file, name, key, default):
    path = "." if name in ("Coin", "BigCoin", "Level", "Hud") and "level" not in file else name
    path = "." if name == "Level" else path
    return Number(
        file, f'node name="{name}"', key, f"{path}:{key}", f'driver.node("{path}")', default
    )


NUMBERS = [
    node("coin.tscn", "Coin", "z_index", 0),
    node("coin.tscn", "Look", "z_index", 0),
    node("big_coin.tscn", "BigCoin", "process_priority", 0),
    node("level.tscn", "Level", "z_index", 0),
    node("level.tscn", "Coin", "light_mask", 1),
    node("level.tscn", "Hero", "speed", 1),
    node("hud.tscn", "Hud", "z_index", 0),
    Number(
        "coin.tscn",
        'sub_resource type="CircleShape2D"',
        "radius",
        "Hit:shape:radius",
        'driver.node("Hit").shape',
        10,
        4,
    ),
    Number("look.tres", "resource", "default_font_size", ":default_font_size", "file", -1),
    Number(
        "look.tres",
        'sub_resource type="StyleBoxFlat"',
        "border_width_left",
        ":Button/styles/normal:border_width_left",
        'file.get_stylebox("normal", "Button")',
        0,
        2,
    ),
    Number(
        "moves.tres",
        'sub_resource type="Animation"',
        "length",
        ":_data:hop:length",
        'file.get_animation("hop")',
        1,
        2,
    ),
    Number("tiles.tres", "resource", "tile_layout", ":tile_layout", "file", 0),
    Number(
        "tiles.tres",
        'sub_resource type="TileSetAtlasSource"',
        "0:0/0/z_index",
        ":sources/0:0:0/0/z_index",
        "file.get_source(0)",
        0,
    ),
    Number("default_bus_layout.tres", "resource", "bus/1/volume_db", ":bus/1/volume_db", "", 0, -3),
    Number("project.godot", "game", "lives", "game/lives", "", 0),
    Number("project.godot", "game", "levels", "game/levels", "", 0),
]
TEXTS = {"hero.gd": "# mark{}\n", "glow.gdshader": "const int mark{} = 1;\n"}
SCENES = ["coin.tscn", "big_coin.tscn", "level.tscn", "hud.tscn"]


class Model:
    """`saved` is what the files should hold, and `unsaved` the documents as edited in the editor.

    Both are by file name, and then by a Number, "marks", "nodes", "bytes" or "mipmaps".
    """

    def __init__(self, game, godot, scratch):
        self.game, self.godot, self.scratch = game, godot, scratch
        self.random, self.serial, self.done = random.Random(SEED), 0, Counter()
        self.saved, self.unsaved = self.read(game.root), {}
        self.checkpoints, self.undoable = [], None
        for number in NUMBERS:
            first = number.default if number.first is None else number.first
            assert self.saved[number.file][number] == first

    def path(self, name, root=None):
        root = root or self.game.root
        folder = "things" if (root / "things").exists() else "props"
        return f"{folder}/{name}" if "coin.tscn" in name else name

    def read(self, root):
        found, values = meaning(root), {}
        for number in NUMBERS:
            key = f"{self.path(number.file, root)}|{number.judged_as}"
            unlisted = number.file == "project.godot" or number.key.startswith(
                "0:0"
            )  # when it is 0
            value = found.get(key, 0) if unlisted else found[key]
            values.setdefault(number.file, {})[number] = float(value)
        for name in TEXTS:
            values[name] = {"marks": re.findall(r"mark(\d+)", found[name])}
        for name in SCENES:
            added = (
                re.fullmatch(rf"{self.path(name, root)}\|({name[0]}\d+)", key) for key in found
            )
            values[name]["nodes"] = sorted(each[1] for each in added if each)
        mipmaps = found["art/coin.png.import|params/mipmaps/generate"]
        values["art"] = {"bytes": (root / "art/coin.png").read_bytes(), "mipmaps": mipmaps}
        return values

    def note(self, what):
        print(" ", what)
        self.done[what.split()[0]] += 1

    def next_serial(self):
        self.serial += 1
        return self.serial

    def new_node(self):
        """A scene, and a name that tells its own node from one that it inherits."""
        name = self.random.choice(SCENES)
        return name, f"{name[0]}{self.next_serial()}"

    def value_for(self, number):
        """Never the value that it has now, so that each edit is one."""
        taken = {self.saved[number.file][number], self.editing(number.file, False)[number]}
        values = [
            value for value in (number.default, number.default, 2, 3, 4, 5) if value not in taken
        ]
        return self.random.choice(values)

    def editing(self, name, begin=True):
        document = self.unsaved.get(name) or dict(self.saved[name])
        if begin:
            self.unsaved[name] = document
        return document

    def save(self):
        self.saved, self.unsaved = self.saved | self.unsaved, {}

    # In the editor

    def set_number(self, quietly):
        number = self.random.choice(NUMBERS)
        value, path = self.value_for(number), self.path(number.file)
        self.note(f"{'set_quietly' if quietly else 'set'} {path} {number.judged_as} {value}")
        self.editing(number.file)[number] = value
        if number.file == "project.godot":
            self.godot.run(f'ProjectSettings.set_setting("{number.judged_as}", {value})')
        elif not number.in_editor:
            self.godot.run(f"AudioServer.set_bus_volume_db(1, {value})")
        else:
            arguments = f'"{number.key}", {value})'
            change = f"driver.change({number.in_editor}, {arguments}"
            change = f"{number.in_editor}.set({arguments}" if quietly else change
            user = "hud.tscn" if number.file == "look.tres" else "level.tscn"
            self.godot.open(*([path] if number.file in SCENES else [user, path]))
            self.godot.run(f'var file = load("res://{path}")\n' * (path not in SCENES) + change)

    def add_node(self):
        name, node_name = self.new_node()
        self.note(f"add_quietly {name} {node_name}")
        self.editing(name)["nodes"] = sorted([*self.editing(name)["nodes"], node_name])
        self.godot.open(self.path(name))
        self.godot.run(f'driver.add_quietly(Marker2D.new(), "{node_name}")')

    def type_text(self):
        name, mark = self.random.choice(list(TEXTS)), str(self.next_serial())
        self.note(f"type {name} {mark}")
        self.editing(name)["marks"] = [*self.editing(name)["marks"], mark]
        line = TEXTS[name].format(mark).replace("\n", "\\n")
        self.godot.run(f'await driver.type("{name}", "{line}")')

    def change_tab(self):
        name = self.random.choice([*SCENES, *SCENES, *TEXTS, "tiles.tres", "look.tres"])
        self.note(f"open {name}")
        self.godot.open(self.path(name))

    def close_tab(self):
        if (name := self.random.choice(SCENES)) not in self.unsaved:
            self.note(f"close {name}")
            self.godot.open(self.path(name))
            self.godot.run("EditorInterface.close_scene()")

    def work_in_editor(self):
        edits = [lambda: self.set_number(False)] * 3 + [lambda: self.set_number(True)] * 2
        others = [self.add_node, self.type_text, self.change_tab, self.change_tab, self.close_tab]
        for _ in range(self.random.randint(0, 3)):
            self.random.choice(edits + others)()

    # On disk. Each returns the files that it changed.

    def write_number(self):
        number = self.random.choice(NUMBERS)
        value, path = self.value_for(number), self.path(number.file)
        self.note(f"write {path} {number.judged_as} {value}")
        written = None if value == number.default else value
        self.game.write(
            {path: with_line(self.game.read(path), number.section, number.key, written)}
        )
        self.saved[number.file] = self.saved[number.file] | {number: value}
        return [number.file]

    def write_text(self):
        name, mark = self.random.choice(list(TEXTS)), str(self.next_serial())
        self.note(f"append {name} {mark}")
        self.game.write({name: self.game.read(name) + TEXTS[name].format(mark)})
        self.saved[name] = {"marks": [*self.saved[name]["marks"], mark]}
        return [name]

    def write_sprite(self):
        name, sprite = self.new_node()
        self.note(f"add_image {name} {sprite}")
        path, image = self.path(name), f"art/{sprite}.png"
        self.game.write({image: png("red"), path: with_sprite(self.game.read(path), sprite, image)})
        self.saved[name] = self.saved[name] | {
            "nodes": sorted([*self.saved[name]["nodes"], sprite])
        }
        return [name]

    def write_image(self):
        self.note("repaint")
        art = self.saved["art"] = dict(self.saved["art"])
        if self.random.random() < 0.5:
            art["bytes"] = png(tuple(self.random.randbytes(3)))
            self.game.write({"art/coin.png": art["bytes"]})
        else:
            art["mipmaps"] = "true" if art["mipmaps"] == "false" else "false"
            path = "art/coin.png.import"
            text = with_line(self.game.read(path), "params", "mipmaps/generate", art["mipmaps"])
            self.game.write({path: text})
        return []

    def move(self):
        if self.unsaved.keys() & SCENES:
            return []
        old = self.path("coin.tscn").split("/")[0]
        self.note(f"move {old}")
        move_folder(self.game.root, old, "things" if old == "props" else "props")
        return []

    # Actions

    def take_turn(self):
        self.note("turn")
        with turn(self.game) as message:
            self.save()
            self.checkpoints.append((message, dict(self.saved)))
            self.undoable = None
            if self.random.random() < 0.6:
                self.work_in_editor()
            before = dict(self.saved)
            writes = [self.write_number] * 5 + [self.write_text, self.write_sprite] * 2
            written = set()
            for _ in range(self.random.randint(0, 3)):
                written.update(self.random.choice([*writes, self.write_image, self.move])())
        self.settle([name for name in sorted(written) if name in self.unsaved], before)

    def settle(self, both, before):
        """Of a document that both sides changed, the user picks one. Settings merge by key."""
        conflicts = {conflict.path for conflict in self.game.call(api.Status()).conflicts}
        assert conflicts <= {self.path(name) for name in both}
        for name in both:
            mine, theirs = self.unsaved[name], self.saved[name]
            if self.path(name) in conflicts:
                side = self.random.choice(["editor", "disk"])
                self.note(f"pick {name} {side}")
                self.game.call(api.PickSide(self.path(name), side))
                self.unsaved[name] = mine if side == "editor" else theirs
            elif name == "project.godot":
                self.unsaved[name] = theirs | {
                    k: v for k, v in mine.items() if v != before[name][k]
                }
            else:
                assert mine == before[name] or theirs == before[name] or mine == theirs
                self.unsaved[name] = theirs if mine == before[name] else mine
        if not both:
            self.save()

    def restore(self):
        if not self.checkpoints:
            return
        index = self.random.randrange(max(0, len(self.checkpoints) - 4), len(self.checkpoints))
        message, then = self.checkpoints[index]
        self.note(f"restore {index}")
        self.save()
        self.undoable = dict(self.saved), list(self.checkpoints)
        restored = self.game.restore(message)
        self.assert_snapshot_holds(restored.safety, self.saved)
        self.saved, self.checkpoints = dict(then), self.checkpoints[:index]
        assert self.game.call(api.Diff(message)).changes == []

    def undo(self):
        """It puts back only what the restore changed, so the model does no work in between."""
        if self.undoable is None:
            self.restore()
        if self.undoable is None or self.unsaved:
            return
        self.note("undo")
        self.game.undo()
        (self.saved, self.checkpoints), self.undoable = self.undoable, None

    def checkpoint(self):
        self.note("checkpoint")
        self.save()
        self.checkpoints.append((self.game.checkpoint(), dict(self.saved)))

    def write_outside_a_turn(self):
        """As Git or another editor would, to files that have no unsaved edits."""
        self.game.checkpoint()
        self.save()
        self.random.choice([self.write_number, self.write_text])()
        self.checkpoint()

    def save_by_hand(self):
        self.note("save")

    def assert_snapshot_holds(self, snapshot, values):
        self.game.call(api.Export(snapshot, str(self.scratch)))
        assert self.read(self.scratch) == values
        shutil.rmtree(self.scratch)

    def step(self):
        actions = [self.take_turn] * 6 + [self.restore] * 2 + [self.undo] * 2
        action = self.random.choice(
            [*actions, self.checkpoint, self.write_outside_a_turn, self.save_by_hand]
        )
        if action != self.undo or self.undoable is None:
            self.undoable = None
            self.work_in_editor()
        action()
        self.check()

    def check(self):
        before, unsaved = meaning(self.game.root), set(self.unsaved)
        found = self.read(self.game.root)
        for name, values in self.saved.items():
            assert found[name] == values or name in unsaved
        if not unsaved:
            assert self.godot.ask("unsaved", thorough=True)["unsaved"] == []
        self.godot.save_all()
        self.save()
        assert self.read(self.game.root) == self.saved
        if not unsaved:
            assert differences(before, meaning(self.game.root)) == {}
        assert self.godot.ask("unsaved")["stale"] == {}
        assert self.godot.get("driver.dialogs()") == []
        assert "SCRIPT ERROR" not in self.godot.log()


@pytest.mark.timeout(180 + 30 * STEPS)
def test_no_edit_is_lost_and_saving_changes_no_meaning(game, tmp_path):
    game.write(FILES)
    game.call(api.Setup("godot"))
    with (
        godot4.display("1024x640") as display,
        godot4.opened(game.root, tmp_path, display) as godot,
    ):
        model = Model(game, godot, tmp_path / "exported")
        godot.open(*map(model.path, SCENES))
        for index in range(STEPS):
            print("step", index)
            model.step()
        print(dict(model.done))
