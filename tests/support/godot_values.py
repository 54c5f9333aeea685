"""Godot files made from a few values, with their rows and merges as plain text."""

import base64
import struct

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import MergeOptions
from flagpost.formats.scene import diff
from flagpost.formats.scene.rows import flatten


def node(*properties, type="Node", format=3):
    lines = "".join(f"{each}\n" for each in properties)
    return f'[gd_scene format={format}]\n\n[node name="Root" type="{type}"]\n{lines}'


def resource(type, *properties):
    lines = "".join(f"{each}\n" for each in properties)
    return f'[gd_resource type="{type}" format=3]\n\n[resource]\n{lines}'


def packed(cells):
    """Packs (x, y, source, column, row, alternative) as Godot 4 does."""
    return b"".join(struct.pack("<hhHHHH", *cell) for cell in cells)


def layer(*cells):
    data = base64.b64encode(bytes(2) + packed(cells)).decode()
    properties = [f'tile_map_data = PackedByteArray("{data}")'] if cells else []
    return node(*properties, type="TileMapLayer", format=4)


def project(**sections):
    body = "".join(
        f"\n[{name}]\n\n" + "".join(f"{line}\n" for line in lines)
        for name, lines in sections.items()
    )
    return f"; Settings\n\nconfig_version=5\n{body}"


def key(code, more=""):
    return f'Object(InputEventKey,"device":-1,{more}"keycode":{code},"script":null)\n'


def action(name, *events, deadzone=0.5):
    return f'{name}={{\n"deadzone": {deadzone},\n"events": [{", ".join(events)}]\n}}'


def changes(old, new):
    found = scene.changes(old.encode(), new.encode(), lambda _: None, Task(), diff.FOR_A_LIST)
    return list(flatten(found))


def rows(old, new):
    return [(row.field, row.old, row.new) for row in changes(old, new)]


def merge(base, ours, theirs, pick=None):
    options = MergeOptions(lambda _: pick, lambda _: None, Task())
    return scene.merge(base.encode(), ours.encode(), theirs.encode(), options)


def merged(base, ours, theirs):
    """Returns the text of a merge that must have no clash."""
    result = merge(base, ours, theirs)
    assert isinstance(result.data, bytes) and not result.clashes, result
    return result.data.decode()


def clashes(base, ours, theirs):
    return [(each.field, each.mine, each.checkpoint) for each in merge(base, ours, theirs).clashes]
