"""Times reading, comparing and merging generated scenes of two sizes, and prints a table.

Growth is the ratio of the times over the ratio of the sizes, so 1 is linear. Each figure comes from
a process of its own, and is CPU time. It needs Linux.
"""

import argparse
import multiprocessing
import resource
import time

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import MergeOptions
from flagpost.formats.scene import files, rows

GROUP = 50  # objects under one parent


def godot_node(number):
    is_group = number % GROUP == 0
    parent = "." if is_group else f"Prop{number - number % GROUP}"
    return (
        f'\n[node name="Prop{number}" type="MeshInstance3D" parent="{parent}"]\n'
        f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {number}.5, 0.25, -{number}.75)\n"
        f'mesh = ExtResource("1_mesh")\nmetadata/speed = {number}\n'
    )


def unity_object(number):
    def transform(of):
        return f"{{fileID: {of * 10 + 2}}}"

    is_group = number % GROUP == 0
    below = "".join(f"\n  - {transform(number + n)}" for n in range(1, GROUP))
    father = "{fileID: 0}" if is_group else transform(number - number % GROUP)
    common = "  m_ObjectHideFlags: 0\n  m_CorrespondingSourceObject: {fileID: 0}\n"
    owner = f"{common}  m_GameObject: {{fileID: {number * 10 + 1}}}\n"
    return (
        f"--- !u!1 &{number * 10 + 1}\nGameObject:\n{common}  m_Component:\n"
        f"  - component: {transform(number)}\n  - component: {{fileID: {number * 10 + 3}}}\n"
        f"  m_Layer: 0\n  m_Name: Prop{number}\n  m_TagString: Untagged\n  m_IsActive: 1\n"
        f"--- !u!4 &{number * 10 + 2}\nTransform:\n{owner}"
        "  m_LocalRotation: {x: 0, y: 0, z: 0, w: 1}\n"
        f"  m_LocalPosition: {{x: {number}.5, y: 0.25, z: 0}}\n"
        "  m_LocalScale: {x: 1, y: 1, z: 1}\n"
        f"  m_Children:{below if is_group else ' []'}\n  m_Father: {father}\n"
        f"--- !u!114 &{number * 10 + 3}\nMonoBehaviour:\n{owner}  m_Enabled: 1\n"
        f"  m_Script: {{fileID: 11500000, guid: {'a' * 32}, type: 3}}\n  speed: {number}\n"
    )


GODOT_START = (
    "[gd_scene load_steps=2 format=3]\n\n"
    '[ext_resource type="Mesh" path="res://a.obj" id="1_mesh"]\n'
    '\n[node name="Level" type="Node3D"]\n'
)
ENGINES = {
    "Godot": (GODOT_START, godot_node, "speed = {}\n"),
    "Unity": ("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n", unity_object, "speed: {}\n"),
}


def generate(engine, size):
    """A scene of about `size` bytes, in whole groups."""
    start, make, _ = ENGINES[engine]
    pieces, length = [start], 0
    while length < size:
        first = (len(pieces) - 1) * GROUP
        pieces.append("".join(map(make, range(first, first + GROUP))))
        length += len(pieces[-1])
    return "".join(pieces).encode()


def edit(engine, data, number):
    line = ENGINES[engine][2]
    return data.replace(line.format(number).encode(), line.format(-number).encode(), 1)


def no_asset(_id):
    return None


def measure(engine, size, work, *, adds=False):
    """Seconds, and the process's peak memory in MB, which includes the versions' bytes.

    With `adds`, one side has also added a group of objects.
    """
    base = generate(engine, size)
    added = generate(engine, len(base) + 1)[len(base) :] if adds else b""
    began = time.process_time()
    if work == "Read":
        assert files.read(base, no_asset, Task()).scene.objects
    elif work == "Compare":
        found = scene.compare(base, edit(engine, base, 1) + added, no_asset, Task())
        count = len(list(rows.flatten(found.objects)))
        assert count > GROUP if adds else count == 1
    else:
        ours, theirs = edit(engine, base, 1) + added, edit(engine, base, 2)
        merged = scene.merge(base, ours, theirs, MergeOptions(lambda _: None, no_asset, Task()))
        assert merged.data == edit(engine, ours, 2)
    return time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=float, nargs=2, default=(5, 50), metavar="MB")
    parser.add_argument("--only", choices=ENGINES)
    options = parser.parse_args()
    small, large = options.sizes
    print(f"| | {small:g} MB | {large:g} MB | Growth | Peak memory |\n|---|---|---|---|---|")
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for engine in [options.only] if options.only else ENGINES:
            for work in ("Read", "Compare", "Merge"):
                short, _ = pool.apply(measure, (engine, small * 1e6, work))
                long, memory = pool.apply(measure, (engine, large * 1e6, work))
                growth = long / short / (large / small)
                times = f"{short:.2f} s | {long:.2f} s | {growth:.2f}"
                print(f"| {work}, {engine} | {times} | {memory:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
