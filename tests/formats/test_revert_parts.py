"""Reverting picked hunks of a text, and picked edits of a scene."""

import random

import pytest

import unity_scenes
from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import CannotRevert
from flagpost.formats.text import diff
from flagpost.formats.text.revert import revert
from random_godot_scenes import DIALECTS, random_edits, random_scene


def without_hunks(old, new, *numbers):
    ids = diff.compare(old, new, Task()).hunks
    return revert(old, new, [ids[n] for n in numbers], Task())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_hunk_comes_back_in_the_files_encoding_and_line_ends(encoding, end):
    def saved(text):
        return text.replace("\n", end).encode(encoding)

    old = "title = 'Le café est fermé'\nsame = 'très bien'\nspeed = 1\n"
    new = "title = 'Le thé est prêt'\nsame = 'très bien'\nspeed = 2\n"
    wanted = saved(old.replace("1", "2"))
    assert without_hunks(saved(old), saved(new), 0) == wanted
    assert without_hunks(old.encode(), saved(new), 0) == wanted


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        (b"a\nb", b"A\nb\nc\n", b"A\nb"),
        (b"a\nb\nc\n", b"A\nb", b"A\nb\nc\n"),
        (b"a\r\nb\nc\r\n", b"A\r\nb\nC\n", b"A\r\nb\nc\r\n"),
    ],
)
def test_last_hunk_brings_its_own_line_end(old, new, wanted):
    assert without_hunks(old, new, 1) == wanted


def test_pick_survives_edits_elsewhere_but_not_to_its_own_lines():
    ids = diff.compare(b"a\nb\nc\n", b"a\nb\nC\n", Task()).hunks
    assert revert(b"a\nb\nc\n", b"0\na\nb\nC\n", ids, Task()) == b"0\na\nb\nc\n"
    with pytest.raises(CannotRevert, match="has changed since"):
        revert(b"a\nb\nc\n", b"a\nb\nD\n", ids, Task())


def edits_of(old, new):
    """Return each edit's id, by the name of its object or field."""

    def walk(objects):
        for each in objects:
            yield each.name, each.edit
            yield from ((f"{each.name}.{field.name}", field.edit) for field in each.fields)
            yield from walk(each.children)

    objects = scene.compare(old, new, unity_scenes.find_asset, Task()).objects
    return [(name, edit) for name, edit in walk(objects) if edit]


def reverted(old, new, ids):
    return scene.revert(old, new, ids, unity_scenes.find_asset, Task())


def without(old, new, *names):
    ids = dict(edits_of(old.encode(), new.encode()))
    return reverted(old.encode(), new.encode(), [ids[name] for name in names]).decode()


LEVEL = '[gd_scene format=3]\n\n[node name="Level" type="Node"]\n'
HERO = '\n[node name="Hero" type="Node2D" parent="."]\n'
TIMER = '\n[node name="Timer" type="Timer" parent="Hero"]\n'
SIGNAL = '\n[connection signal="timeout" from="Hero/Timer" to="." method="_tick"]\n'


def test_one_field_or_one_key_goes_back_and_the_rest_stays():
    text = LEVEL + 'speed = {}\nloot = {{\n"gold": {},\n"gems": {}\n}}\n'
    old, new = text.format(1, 1, 1), text.format(2, 2, 2)
    assert without(old, new, "Level.speed") == text.format(1, 2, 2)
    gold, _gems = [x for name, x in edits_of(old.encode(), new.encode()) if name == "Level.loot"]
    assert reverted(old.encode(), new.encode(), [gold]).decode() == text.format(2, 1, 2)


def test_object_comes_and_goes_with_its_children_and_connections():
    small, large = LEVEL + "speed = 1\n", LEVEL + "speed = 2\n" + HERO + TIMER + SIGNAL
    assert without(small, large, "Hero") == LEVEL + "speed = 2\n"
    for picked in ("Hero", "Timer"):
        assert without(large, small, picked) == large.replace("= 2", "= 1")


def test_no_path_is_left_without_its_node():
    new = LEVEL + 'speed = 2\ntarget = NodePath("Hero")\n' + HERO
    assert without(LEVEL, new, "Hero", "Level.target") == LEVEL + "speed = 2\n"
    for picks in ((LEVEL, new, "Hero"), (new, LEVEL, "Level.target")):
        with pytest.raises(CannotRevert, match="target would lead to the missing node Hero"):
            without(*picks)


def test_pick_never_stands_for_an_object_that_took_its_place_or_was_edited_since():
    old = LEVEL + HERO + TIMER
    for seen, now in (
        (old + SIGNAL, old + SIGNAL.replace("_tick", "_other") + SIGNAL),
        (old + "wait_time = 2\n", old + "wait_time = 2\nautostart = true\n"),
    ):
        (_, pick), *_ = edits_of(old.encode(), seen.encode())
        with pytest.raises(CannotRevert, match="has changed since"):
            reverted(old.encode(), now.encode(), [pick])


def random_pairs(count):
    for seed in range(count):
        chance = random.Random(seed)
        for dialect in DIALECTS:
            base = random_scene(chance, dialect)
            changed = base.after(random_edits(chance, base, 0) + random_edits(chance, base, 1))
            yield base.text().encode(), changed.text().encode()
        level = unity_scenes.random_level(chance)
        changed = level.copy()
        for _ in range(4):
            unity_scenes.edit(changed, chance, 1000)
        yield str(level).encode(), str(changed).encode()


@pytest.mark.slow
def test_all_picks_give_the_old_scene_and_one_pick_leaves_the_way_there_open():
    refused = tried = 0
    for old, new in random_pairs(25):
        found = edits_of(old, new)
        assert edits_of(old, reverted(old, new, [edit for _, edit in found])) == []
        for name, edit in found:
            tried += 1
            try:
                result = reverted(old, new, [edit])
            except CannotRevert:
                refused += 1
                continue
            left = [each for _, each in edits_of(old, result)]
            assert edits_of(result, new), name
            assert edit not in left, name
            assert edits_of(old, reverted(old, result, left)) == [], name
    assert refused < tried / 5
