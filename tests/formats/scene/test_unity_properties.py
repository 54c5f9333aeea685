import contextlib
import random
import re

import pytest

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.scene import diff, unity
from flagpost.formats.scene.merge_objects import Broken
from flagpost.formats.scene.objects import MAX_DEPTH, Unreadable
from flagpost.formats.scene.unity import same_tree
from unity_scenes import Level, Thing, changes, data_asset, edit, find_asset, merge, random_level

ODD_YAML = """  say: 'it''s
    {fileID: 5}

    long'
  name: "\\uC6A9 \\
    \\ x"
  # a comment
  grid:
  - - 1
    - {r: 1, g: 0, b: 0, a: 1}
  - at: {x: 1, y: 2}
    stops: []
  m_Floats:
  - _A: 1
  m_LocalRotation: {x: 0, y: 1, z: 0, w: 0}"""


@pytest.fixture
def seeds(full_run):
    return [random.Random(seed) for seed in range(150 if full_run else 10)]


def edited(level, chance, *roots):
    level = level.copy()
    for _ in range(chance.randint(1, 6)):
        edit(level, chance, chance.choice(roots))
    return level


def test_merging_with_an_unchanged_side_gives_the_other_sides_bytes(seeds):
    for chance in seeds:
        base = random_level(chance)
        changed = edited(base, chance, 1000, 2000)
        for sides in ((base, changed), (changed, base)):
            result = merge(base, *sides)
            assert (result.data.decode(), result.clashes) == (str(changed), [])


def test_edits_to_different_objects_both_survive(seeds):
    for chance in seeds:
        base = random_level(chance)
        ours, theirs = edited(base, chance, 1000), edited(base, chance, 2000)
        things = {key: base.things[key] for key in base.children(0)}
        for key in things.copy():
            side = theirs if key == 2000 else ours
            things |= {k: each for k, each in side.things.items() if k in side.family(key)}
        result = merge(base, ours, theirs)
        expected = str(Level(things, base.lists_roots))
        assert not result.clashes
        assert sorted(result.data.decode().split("--- ")) == sorted(expected.split("--- "))


def test_edits_anywhere_give_a_sound_tree_whichever_side_is_picked(seeds):
    sound = 0
    for chance in seeds:
        base = random_level(chance)
        sides = edited(base, chance, 1000), edited(base, chance, 1000)
        try:
            result = merge(base, *sides, chance.choice([None, "checkpoint"]))
        except Broken as error:
            assert "its own ancestor" in str(error)
            continue
        assert not unity.problems(unity.read(result.data.decode(), find_asset, Task()))
        sound += 1
    assert sound > len(seeds) * 0.9


def test_every_edit_shows_in_the_diff(seeds):
    for chance in seeds:
        level = random_level(chance)
        for _ in range(4):
            before = level.copy()
            has_changed = edit(level, chance, 1000)
            rows = changes(before, level)
            assert bool(rows) == has_changed
            assert all(old != new for _, _, old, new in rows)
            assert len(rows) <= 1 or before.things.keys() - level.things.keys()


def test_damaged_files_are_compared_and_merged_or_refused(seeds):
    pieces = [*"\"'[]{}\n\\:-#&? \r\t", "", "", "1", "0", "\n  ", "\n  - ", "\n--- ", "\udcff"]
    things = {10: Thing("A", scripts={12: 1}), 20: Thing("B", 10, True), 30: Thing("C", 20)}
    meta = f"fileFormatVersion: 2\nguid: abc\nTextureImporter:\n{ODD_YAML}\n"
    read = 0
    for chance in seeds:
        for sound in (str(Level(things)), data_asset(ODD_YAML), meta) * 4:
            sides = []
            for _ in range(2):
                at, other = chance.randrange(len(sound)), chance.randrange(len(sound))
                piece = chance.choice([chance.choice(pieces), sound[other : other + 40]])
                sides.append(sound[:at] + piece + sound[at + chance.choice([0, 1, 3]) :])
            with contextlib.suppress(Unreadable, Broken):
                changes("", sides[0])
                changes(sound, sides[0])
                assert merge(sound, sides[0], sound).data == sides[0].encode(
                    errors="surrogateescape"
                )
                read += 1
                merge(sound, *sides, "checkpoint")
    assert read > len(seeds) * 3


def with_other_numbers(text, chance):
    """Change some values, and now and then a reference, a class or a place among siblings."""
    pattern = r"(?:(?<=x: )|(?<=speed: )|(?<=Thing))\d+" if chance.random() < 0.6 else r"\b\d+"
    numbers = ["0", *re.findall(r"&(\d+)", text)]
    for _ in range(chance.randint(1, 3)):
        found = chance.choice(list(re.finditer(pattern, text)))
        text = text[: found.start()] + chance.choice(numbers) + text[found.end() :]
    return text


def test_sharing_a_tree_changes_no_diff_and_no_merge(seeds, monkeypatch):
    def outcome(work, *arguments):
        try:
            return work(*arguments)
        except (Unreadable, Broken) as error:
            return str(error)

    def outcomes(base, ours, theirs):
        both = base.encode(), ours.encode()
        return (
            outcome(scene.changes, *both, find_asset, Task(), diff.FOR_A_LIST),
            outcome(merge, base, ours, theirs),
            outcome(merge, base, ours, theirs, "checkpoint"),
        )

    for chance in seeds:
        base = str(random_level(chance))
        sides = [with_other_numbers(base, chance) for _ in range(2)]
        with monkeypatch.context() as patch:
            patch.setattr(same_tree, "read", lambda *_: None)
            expected = outcomes(base, *sides)
        assert outcomes(base, *sides) == expected


def test_an_edit_to_fields_reads_only_its_own_object_again():
    level = Level({10: Thing("A", scripts={12: 1}), 20: Thing("B", 10)})
    old = unity.read(str(level), find_asset, Task())
    level.things[10].scripts[12] = 2
    new = unity.read(str(level), find_asset, Task(), old)
    assert new.shares_tree(old)
    assert [each.key for each in new.unshared(old)] == ["12"]
    assert (
        new.by_id["12"].document == unity.read(str(level), find_asset, Task()).by_id["12"].document
    )
    level.things[20].parent = 0
    assert not unity.read(str(level), find_asset, Task(), old).shares_tree(old)


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(Unreadable, match="nested more than"):
        changes("", data_asset("  a:\n  " + "- " * 100_000 + "1"))
    chain = {10 * n: Thing("A", 10 * n - 10) for n in range(1, MAX_DEPTH + 2)}
    with pytest.raises(Unreadable, match="nested more than"):
        changes("", Level(chain))
