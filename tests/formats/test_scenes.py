import random
import subprocess

import pytest

from flagpost import api
from flagpost.base.task import Task
from flagpost.formats.scene import diff
from programs import program

GODOT = """[gd_scene load_steps=3 format=3]

[ext_resource type="Texture2D" path="res://hero.png" id="1_a"]

[sub_resource type="CircleShape2D" id="Circle_b"]
radius = 8.0

[node name="Level" type="Node2D"]

[node name="Player" type="CharacterBody2D" parent="." groups=["heroes"]]
speed = 200
motto = "a [b]
= \\"c\\" ExtResource(\\"1_a\\")"
keys = {
"jump": [1, 2]
}

[node name="Sprite" type="Sprite2D" parent="Player"]
texture = ExtResource("1_a")

[node name="Shape" type="CollisionShape2D" parent="Player"]
shape = SubResource("Circle_b")

[connection signal="ready" from="Player" to="." method="begin"]
"""

UNITY = """%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!1 &101
GameObject:
  m_Component:
  - component: {fileID: 102}
  m_Name: Player
--- !u!4 &102
Transform:
  m_GameObject: {fileID: 101}
  m_Children:
  - {fileID: 202}
  m_Father: {fileID: 0}
--- !u!114 &103
MonoBehaviour:
  m_GameObject: {fileID: 101}
  m_Script: {fileID: 11500000, guid: abc123,
    type: 3}
  m_Name:
  speed: 200
  weapon: {fileID: 201}
  stops:
  - at: {x: 1, y: 2}
    wait: 3
--- !u!1 &201
GameObject:
  m_Name: Sword
--- !u!4 &202
Transform:
  m_GameObject: {fileID: 201}
  m_Father: {fileID: 102}
--- !u!1001 &301
PrefabInstance:
  m_Modification:
    m_TransformParent: {fileID: 0}
    m_Modifications:
    - target: {fileID: 7, guid: def456, type: 3}
      propertyPath: m_Name
      value: Chest
      objectReference: {fileID: 0}
    - target: {fileID: 8, guid: def456, type: 3}
      propertyPath: gold
      value: 5
      objectReference: {fileID: 0}
"""


def lines(objects, above=""):
    found = []
    for each in objects:
        path = above + each.name
        if each.kind in ("added", "removed", "moved"):
            found.append(f"{path}: {each.kind} {each.moved_from}".strip())
        if each.kind in ("changed", "moved"):
            found += [f"{path} / {field.name}: {field.old} → {field.new}" for field in each.fields]
        found += lines(each.children, f"{path}/")
    return found


def compared(game, name, old, new):
    game.write({name: old, "Mover.cs.meta": "guid: abc123"})
    span = api.Span(game.checkpoint())
    game.write({name: new})
    return game.call(api.Compare(span, name))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("speed = 200", "speed = 350", ["Level/Player / speed: 200 → 350"]),
        ("radius = 8.0", "radius = 9.0", ["Level/Player/Shape/shape / radius: 8.0 → 9.0"]),
        ("hero.png", "ghost.png", ["Level/Player/Sprite / texture: hero.png → ghost.png"]),
        (
            'D" parent="Player"]\ntex',
            'D" parent="."]\ntex',
            ["Level/Sprite: moved Level/Player/Sprite"],
        ),
        ('name="Level"', 'name="Cave"', ["Cave: moved Level"]),
        ("Circle_b", "Circle_z", []),
        (
            "\n[conn",
            '\n[node name="Hat" type="Node" parent="Player"]\n[conn',
            ["Level/Player/Hat: added"],
        ),
    ],
)
def test_godot(game, old, new, expected):
    diff = compared(game, "a.tscn", GODOT, GODOT.replace(old, new))
    assert (diff.kind, lines(diff.objects)) == ("scene", expected)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("speed: 200", "speed: 350", ["Player/Mover / speed: 200 → 350"]),
        ("wait: 3", "wait: 4", ["Player/Mover / stops[0].wait: 3 → 4"]),
        (
            "weapon: {fileID: 201}",
            "weapon: {fileID: 301}",
            ["Player/Mover / weapon: Player/Sword → Chest"],
        ),
        ("m_Name: Sword", "m_Name: Axe", ["Player/Axe: moved Player/Sword"]),
        ("m_Father: {fileID: 102}", "m_Father: {fileID: 0}", ["Sword: moved Player/Sword"]),
        ("value: 5", "value: 50", ["Chest / gold: 5 → 50"]),
        ("201", "999", []),
        ("\n", "\r\n", []),
    ],
)
def test_unity(game, old, new, expected):
    diff = compared(game, "a.unity", UNITY, UNITY.replace(old, new))
    assert (diff.kind, lines(diff.objects)) == ("scene", expected)


def test_what_cannot_be_parsed_is_shown_as_text(game):
    diff = compared(game, "a.tscn", GODOT, GODOT.replace("200", '"200'))
    assert (diff.kind, diff.notes) == ("text", ["It could not be read as a scene."])


@pytest.mark.parametrize("sound", [GODOT, UNITY], ids=["godot", "unity"])
def test_fuzzed_scenes_give_a_tree_or_nothing(sound, full_run):
    rounds = 2000 if full_run else 400
    chance, read = random.Random(0), 0
    pieces = [*'"[](){}\n\\:-= ', "", "", "1", "0", "\n  ", '"."', "\udcff"]
    for _ in range(rounds):
        text = sound
        for _ in range(chance.randint(1, 4)):
            at, other = chance.randrange(len(text)), chance.randrange(len(text))
            piece = chance.choice([chance.choice(pieces), text[other : other + 60]])
            text = text[:at] + piece + text[at + chance.choice([0, 1, 3]) :]
        data = text.encode(errors="surrogateescape")
        if diff.compare(sound.encode(), data, Task()) is not None:
            assert diff.compare(data, data, Task()) == []
            read += 1
    assert read > rounds // 10


def test_absurd_scenes_stay_within_their_limits():
    head = '[gd_scene]\n[node name="R"]\n'
    wide = head + "".join(f'[node name="{n}" parent="."]\n' for n in range(9000))
    (top,) = diff.compare(head.encode(), wide.encode(), Task())
    assert len(top.children) == diff.MAX_OBJECTS + 1
    deep = head + "".join(
        f'[node name="a" parent="{"/".join("a" * n) or "."}"]\n' for n in range(200)
    )
    assert diff.compare(b"", deep.encode(), Task()) is None


@pytest.mark.slow
def test_scenes_saved_by_real_godot(root, home):
    godot = program("godot3-server", "apt install godot3-server")
    (root / "project.godot").write_text("config_version=4\n")
    (root / "save.gd").write_text(
        "extends SceneTree\n"
        "func _init():\n"
        "\tvar level = Node2D.new()\n"
        "\tlevel.name = 'Level'\n"
        "\tfor name in ['Wall', 'Player']:\n"
        "\t\tvar body = CollisionShape2D.new()\n"
        "\t\tbody.name = name\n"
        "\t\tbody.shape = CircleShape2D.new()\n"
        "\t\tlevel.add_child(body)\n"
        "\t\tbody.owner = level\n"
        "\tvar scene = PackedScene.new()\n"
        "\tscene.pack(level)\n"
        "\tResourceSaver.save('res://before.tscn', scene)\n"
        "\tlevel.get_node('Wall').free()\n"
        "\tlevel.get_node('Player').shape = CircleShape2D.new()\n"
        "\tlevel.get_node('Player').shape.radius = 4\n"
        "\tscene.pack(level)\n"
        "\tResourceSaver.save('res://after.tscn', scene)\n"
        "\tquit()\n"
    )
    subprocess.run(
        [godot, "-s", "save.gd"], cwd=root, env={"HOME": str(home)}, capture_output=True, timeout=60
    )
    before, after = ((root / f"{name}.tscn").read_bytes() for name in ("before", "after"))
    assert lines(diff.compare(before, after, Task())) == [
        "Level/Player/shape / radius: None → 4.0",
        "Level/Wall: removed",
        "Level/Wall/shape: removed",
    ]
