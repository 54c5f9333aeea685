"""What holds for any edits to a Godot scene."""

import random

import pytest

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import MergeOptions
from godot_scenes import merged, rows
from random_godot_scenes import DIALECTS, meaning, random_edits, random_scene


@pytest.fixture(params=DIALECTS)
def cases(request, full_run):
    """Scenes, each with two sides' edits."""
    found = []
    for seed in range(150 if full_run else 5):
        chance = random.Random(f"{request.param} {seed}")
        base = random_scene(chance, request.param)
        found.append((base, random_edits(chance, base, 0), random_edits(chance, base, 1)))
    return found


def without_shortcut(*texts):
    options = MergeOptions(lambda _: None, lambda _: None, Task())
    result = scene._merge(*(text.encode() for text in texts), options)
    assert not result.clashes
    return result.data.decode()


def test_an_unchanged_side_gives_the_other_sides_bytes(cases):
    for base, even, odd in cases:
        old, new = base.text(), base.after(even + odd).text()
        assert merged(old, new, old) == merged(old, old, new) == new
        assert without_shortcut(old, new, old) == new
        assert without_shortcut(old, new, new) == new
        assert meaning(without_shortcut(old, old, new)) == meaning(new)  # it has our ids


def test_edits_to_different_objects_both_survive(cases):
    for base, even, odd in cases:
        old, one, other = (base.after(edits).text() for edits in ([], even, odd))
        both = meaning(base.after(even + odd).text())
        assert meaning(merged(old, one, other)) == both
        assert meaning(merged(old, other, one)) == both


def test_the_diff_shows_every_edit_and_no_other_node(cases):
    for base, even, odd in cases:
        shown = set()
        for row in rows(base.text(), base.after(even + odd).text()):
            path = row.split(":")[0].split(" / ")[0].split("/")

            shown.add([name for name in path if name.startswith("N")][-1].removesuffix("x"))
        assert shown == dict(even + odd).keys()
