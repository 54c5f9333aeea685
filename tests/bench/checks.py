"""Times the checks for broken references on a small and a large project, and prints a table.

Each check opens the project afresh, as a command with no service does.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from flagpost import api
from flagpost.service import control
from flagpost.service.local import Local
from flagpost.service.remote import Remote

PER_FOLDER = 20
NODES = "".join(
    f'\n[node name="N{n}" type="Node2D" parent="."]\nvisible = false\n' for n in range(20)
)


def stem(number):
    return f"src/{number // PER_FOLDER**2}/{number // PER_FOLDER % PER_FOLDER}/{number}"


def make_project(root, scenes):
    """Each scene has a script, a picture and a signal."""
    for number in range(scenes):
        name = stem(number)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / f"{name}.png").write_text(name)
        (root / f"{name}.gd").write_text(f"extends Node\n# {name}\nfunc _on_ready():\n\tpass\n")
        (root / f"{name}.tscn").write_text(
            "[gd_scene format=3]\n"
            f'[ext_resource type="Script" path="res://{name}.gd" id="1"]\n'
            f'[ext_resource type="Texture2D" path="res://{name}.png" id="2"]\n'
            f'[node name="A" type="Node"]\nscript = ExtResource("1")\n{NODES}'
            '[connection signal="ready" from="." to="." method="_on_ready"]\n'
        )
    (root / "project.godot").write_text("config_version=5\n")


def timed(root, request, problems):
    with closing(Local(root, time.time)) as local:
        began = time.process_time()
        found = local.call(request).problems
        took = time.process_time() - began
    assert len(found) == problems, found
    return took


def measure(root, scenes):
    def edit(number):
        for each in range(10):
            with (root / f"{stem(each * scenes // 10)}.gd").open("a") as script:
                script.write(f"func added_{number}():\n\tpass\n")

    def turns(work, problems):
        times = []
        for number in range(3):
            begun = local.call(api.BeginTurn("Edit", "A script"))
            work(number)
            local.call(api.EndTurn("A script", id=begun.id))
            times.append(timed(root, api.TurnProblems(begun.id), problems))
        return statistics.median(times)

    make_project(root, scenes)
    with closing(Local(root, time.time)) as local:
        first = local.call(api.Checkpoint("First")).id
        return {
            "The whole project, the first time": timed(root, api.Check(first), 0),
            "A turn that edits 10 scripts": turns(edit, 0),
            "A turn that deletes a picture": turns(lambda n: (root / f"{stem(n)}.png").unlink(), 1),
        }


def checkpoints(root):
    """The service's time for a checkpoint, alone and while it checks all with an empty cache."""

    def checkpoint():
        (root / "notes.txt").write_text(str(began := time.perf_counter()))
        service.call(api.Checkpoint())
        return time.perf_counter() - began

    control.start(root)
    service = Remote(root)
    try:
        newest = service.call(api.Checkpoint()).id
        alone = [checkpoint() for _ in range(9)]
        shutil.rmtree(Path(service.call(api.Status()).store, "cache"))
        checking = threading.Thread(target=service.call, args=[api.Check(newest)])
        checking.start()
        beside = [checkpoint()]
        while checking.is_alive():
            beside.append(checkpoint())
    finally:
        control.stop(root)
    return statistics.median(alone), statistics.median(beside)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=3000, help="in the large project")
    scenes = parser.parse_args().scenes
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLAGPOST_HOME"] = str(Path(scratch, "home"))
        small, large = (measure(Path(scratch, str(n)), n) for n in (scenes // 10, scenes))
        alone, beside = checkpoints(Path(scratch, str(scenes)))
    print(f"| | {scenes // 10:,} scenes | {scenes:,} scenes | Growth |\n|---|---|---|---|")
    for title, few in small.items():
        many = large[title]
        print(f"| {title} | {few * 1000:,.0f} ms | {many * 1000:,.0f} ms | {many / few:.1f}× |")
    print(f"\nA checkpoint: {alone * 1000:.0f} ms alone, {beside * 1000:.0f} ms during a check.")


if __name__ == "__main__":
    main()
