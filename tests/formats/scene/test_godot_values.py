"""Godot's values: how their changes read, and which of them merge by part."""

import contextlib
import random

import pytest

from flagpost.formats.scene.godot import literals
from flagpost.formats.scene.objects import Unreadable
from godot_values import changes, clashes, merge, merged, node, resource, rows

UPRIGHT = "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)"


def holding(value):
    return node(f"value = {value}")


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Vector2( 1, 2 )", "Vector2( 1, 3 )", ("Vector2(1, 2)", "Vector2(1, 3)")),
        ('"a b"', '"a  b"', ('"a b"', '"a  b"')),
        ('"1.0"', '"1"', ('"1.0"', '"1"')),
        ('"one\ntwo"', '"one\n2"', ("line 2: two", "line 2: 2")),
        ("[1, 2, 3]", "[0, 1, 2, 3]", (None, "[0]: 0")),
        ("[1, 1, 2]", "[1, 2, 2]", ("[1]: 1", "[1]: 2")),
        ("[1, 2]", "[2, 1]", ("[1, 2]", "[2, 1]")),
        ('{\n"b": 2\n}', '{\n"a": 1,\n"b": 2\n}', (None, '"a": 1')),
        ('{"a": {"x,:": 1}}', '{"a": {"x,:": 2}}', ('"a": "x,:": 1', '"a": "x,:": 2')),
        ('{"a": 1.0, "b": 1}', '{&"a": 1, &"b": 2}', ('"b": 1', '"b": 2')),
        ("Array[int]([1])", "Array[float]([2])", ("Array[int]([1])", "Array[float]([2])")),
        ("9007199254740992", "9007199254740993", ("9007199254740992", "9007199254740993")),
    ],
)
def test_one_edit_is_one_row(old, new, shown):
    assert rows(holding(old), holding(new)) == [("value", *shown)]


def test_colour_has_swatches_even_when_it_glows():
    (row,) = changes(holding("Color(1, 0, 0, 1)"), holding("Color( 0, 4, 0.2, 0 )"))
    assert (row.old_color, row.new_color) == ("#ff0000ff", "#00ff3300")


@pytest.mark.parametrize(
    ("numbers", "row"),
    [
        ("1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 0", ("position", "(0, 0, 0)", "(0, 2, 0)")),
        ("0, 0, 1, 0, 1, 0, -1, 0, 0, 0, 0, 0", ("rotation", "(0°, 0°, 0°)", "(0°, 90°, 0°)")),
        ("2, 0, 0, 0, 1, 0, 0, 0, 3, 0, 0, 0", ("scale", "(1, 1, 1)", "(2, 1, 3)")),
    ],
)
def test_transform_reads_as_in_the_inspector(numbers, row):
    new = node(f"transform = Transform3D({numbers})")
    assert rows(node(f"transform = {UPRIGHT}"), new) == [row]


def test_transform_shows_a_change_too_small_for_its_angles():
    ((_, old, new),) = rows(holding(UPRIGHT), holding(UPRIGHT.replace("(1, 0", "(1, 1e-07")))
    assert old != new and "1e-07" in new


def test_properties_in_another_order_say_so():
    found = rows(node("a = 1", "b = 2"), node("b = 2", "a = 1"))
    assert found == [("order of properties", "a, b", "b, a")]


def test_godot3_menu_item_is_one_row():
    def menu(*texts):
        items = ", ".join(f'"{text}", null, false, -1, null' for text in texts)
        return node(f"items = [ {items} ]", type="OptionButton", format=2)

    found = rows(menu("Easy", "Hard"), menu("Easy", "Fair", "Hard"))
    assert found == [("items", None, 'item 1: "Fair", null, false, -1, null')]


def test_dictionary_merges_by_key_in_godots_order():
    def stock(*entries):
        return holding("Dictionary[int, int]({\n" + ",\n".join(entries) + "\n})")

    result = merged(stock("1: 1", "2: 2"), stock("1: 5", "2: 2", "9: 9"), stock("1: 1", "10: 0"))
    assert result == stock("1: 5", "9: 9", "10: 0")


def test_sprite_animations_merge_by_name():
    def frames(**speeds):
        each = (f'{{\n"name": &"{name}",\n"speed": {speed}\n}}' for name, speed in speeds.items())
        return resource("SpriteFrames", f"animations = [{', '.join(each)}]")

    assert merged(frames(run=5), frames(run=8), frames(idle=1, run=5)) == frames(idle=1, run=8)


@pytest.mark.parametrize(
    "versions",
    [
        ("[1, 2]", "[0, 2]", "[1, 3]"),
        ("Vector2(1, 2)", "Vector2(0, 2)", "Vector2(1, 3)"),
        [f'{{"n": {n}, "p": PackedInt32Array({p})}}' for n, p in ((1, 1), (2, 1), (1, 2))],
    ],
)
def test_parts_that_belong_together_clash_as_one(versions):
    assert len(clashes(*map(holding, versions))) == 1


def random_value(rng, depth=0):
    if depth > 2 or rng.random() < 0.3:
        return rng.choice(["1", "-2.5", "null", '"a,]"', '"\\":\n;"', '&"x"', "Color(1, 0, 0, 1)"])
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    entries = "{" + ",\n".join(f'"k{n}": {item}' for n, item in enumerate(items)) + "}"
    listed = f"[{', '.join(items)}]"
    return rng.choice([entries, listed, f"Array[int]({listed})", f"Dictionary[a, b]({entries})"])


def test_random_values_differ_in_a_row_and_merge_whole():
    rng = random.Random(15)
    for _ in range(120):
        old, new = random_value(rng), random_value(rng)
        found = rows(holding(old), holding(new))
        assert bool(found) == (old != new)
        assert all(before != after for _, before, after in found)
        result = merged(holding(old), holding(old) + "mine = 1\n", holding(new))
        assert result == holding(new) + "mine = 1\n"


def test_damaged_values_give_a_row_or_a_refusal():
    rng = random.Random(15)
    read = 0
    for _ in range(200):
        value = rng.choice([random_value(rng), UPRIGHT])
        at = rng.randrange(len(value))
        damaged = value[:at] + rng.choice([*'"\\,:;()[]{}e-é', "9e999", ""]) + value[at + 1 :]
        if cut := literals.cut(damaged):
            assert damaged.startswith(cut.head) and damaged.endswith(cut.tail)
        with contextlib.suppress(Unreadable):
            assert bool(rows(holding(value), holding(damaged))) == (value != damaged)
            read += 1
        merge(holding(value), holding(damaged), holding(random_value(rng)))
    assert read > 50
