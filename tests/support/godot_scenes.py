"""Writing, comparing and merging Godot scenes in tests."""

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import MergeOptions

LEVEL = """[gd_scene load_steps=3 format=3]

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


def edited(text, *changes):
    """The text with each (old, new) replaced."""
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def added(heading, fields=""):
    """The change to LEVEL that puts a node after its last one."""
    return "\n[connection", f"\n[node {heading}]\n{fields}\n[connection"


def _data(text):
    return text.encode() if isinstance(text, str) else text


def compared(old, new):
    return scene.compare(_data(old), _data(new), lambda _: None, Task())


def rows(old, new):
    """A line for each edit that the diff by object shows."""
    found = compared(old, new)
    assert found.preview == "scene", found.notes
    return list(_lines(found.objects, ""))


def _lines(objects, above):
    for each in objects:
        path = above + each.name
        if each.kind in ("added", "removed", "moved"):
            yield f"{path}: {each.kind} {each.moved_from}".strip()
        if each.kind in ("changed", "moved"):
            yield from (f"{path} / {f.name}: {f.old} → {f.new}" for f in each.fields)
        yield from _lines(each.children, f"{path}/")


def merge(base, ours, theirs, pick=None):
    options = MergeOptions(lambda _: None, lambda _: None, Task())._replace(pick=lambda _: pick)
    return scene.merge(_data(base), _data(ours), _data(theirs), options)


def merged(base, ours, theirs):
    """The text of a merge that needs no pick."""
    result = merge(base, ours, theirs)
    assert isinstance(result.data, bytes) and not result.clashes, result
    return result.data.decode()
