"""project.godot and .import files, by section and setting."""

import contextlib
import random

import pytest

from flagpost.formats.format import ConflictReason
from flagpost.formats.scene.objects import Unreadable
from godot_values import action, clashes, key, merge, merged, project, rows

IMPORT = '[remap]\n\nimporter="texture"\n\n[params]\n\ncompress/mode=0\nmipmaps/generate=false\n'
SPACE, UP = key(32), key(4194320)


def autoloads(names, *more):
    return project(autoload=[*(f'{name}="*res://{name}.gd"' for name in names), *more])


@pytest.mark.parametrize(
    ("event", "shown"),
    [
        (UP, "Up"),
        (key(83, '"ctrl_pressed":true,'), "Ctrl+S"),
        (key(0, '"physical_keycode":87,'), "W (physical)"),
        ('Object(InputEventKey,"scancode":16777217)', "Escape"),
        ('Object(InputEventMouseButton,"button_index":2)', "Right Mouse Button"),
        ('Object(InputEventJoypadMotion,"axis":1,"axis_value":-1.0)', "Joypad Axis 1 - (device 0)"),
    ],
)
def test_added_event_is_shown_by_name(event, shown):
    old, new = project(input=[action("jump", SPACE)]), project(input=[action("jump", event, SPACE)])
    assert rows(old, new) == [("jump", None, shown)]


def test_change_that_an_events_name_hides_is_spelled_out():
    old, new = (project(input=[action("jump", key(32, f'"location":{n},'))]) for n in (0, 1))
    assert rows(old, new) == [("jump", "Space: location: 0", "Space: location: 1")]


def test_actions_merge_by_name_and_part():
    base = project(input=[action("jump", SPACE)])
    ours = project(input=[action("jump", SPACE, deadzone=0.2), action("look", UP)])
    theirs = project(input=[action("duck"), action("jump", UP)])
    expected = [action("duck"), action("jump", UP, deadzone=0.2), action("look", UP)]
    assert merged(base, ours, theirs) == project(input=expected)


def test_events_that_both_changed_clash_by_name():
    versions = (project(input=[action("jump", each)]) for each in (SPACE, UP, key(65)))
    assert clashes(*versions) == [("jump", "Up", "A")]


def test_order_of_autoloads_shows_beside_another_edit():
    assert rows(autoloads("AB"), autoloads("BAC")) == [
        ("C", None, '"*res://C.gd"'),
        ("order of properties", "A, B", "B, A"),
    ]


def test_order_of_autoloads_merges_with_an_addition():
    assert merged(autoloads("ABC"), autoloads("ABCD"), autoloads("BAC")) == autoloads("BACD")
    assert merged(autoloads("ABC"), autoloads("BAC"), autoloads("ABCD")) == autoloads("BACD")


@pytest.mark.parametrize(("pick", "order"), [("mine", "BAC"), ("checkpoint", "ACB")])
def test_two_new_orders_of_autoloads_clash(pick, order):
    result = merge(autoloads("ABC"), autoloads("BAC"), autoloads("ACB"), pick)
    assert [each.field for each in result.clashes] == ["order of properties"]
    assert result.data.decode() == autoloads(order)


def test_setting_stays_in_a_section_that_the_other_side_removed():
    assert merged(autoloads("A"), autoloads("AB"), project()) == autoloads("B")
    assert merged(autoloads("A"), project(), autoloads("AB")) == autoloads("B")


def test_section_goes_with_its_last_setting():
    assert merged(autoloads("AB"), autoloads("A"), autoloads("B")) == project()


def test_new_sections_stay_sorted_and_single():
    result = merged(project(), project(a=["x=1"], c=["x=1"]), project(b=["x=1"], c=["x=1", "y=2"]))
    assert result == project(a=["x=1"], b=["x=1"], c=["x=1", "y=2"])


def test_comment_is_shown_and_kept():
    base, commented = project(a=["x=1"]), project(a=["; why", "x=1"])
    assert rows(base, commented) == [("comment", None, "; why")]
    assert merged(base, project(a=["x=2"]), commented) == project(a=["; why", "x=2"])


def test_godot3_script_classes_merge_by_name():
    def classes(names):
        listed = ", ".join(f'{{\n"base": "Node",\n"class": "{name}"\n}}' for name in names)
        return f"config_version=4\n\n_global_script_classes=[ {listed} ]\n"

    assert merged(classes("AB"), classes("ABC"), classes("B")) == classes("BC")


def test_first_uid_is_noise_and_another_is_not():
    first, other = (IMPORT.replace('"\n', f'"\nuid="uid://{each}"\n') for each in "ab")
    assert rows(IMPORT, first) == []
    assert rows(first, other) == [("uid", '"uid://a"', '"uid://b"')]


@pytest.mark.parametrize(
    "saved",
    [str, str.rstrip, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")],
)
def test_import_merges_however_it_was_saved(saved):
    ours, theirs = IMPORT.replace("=0", "=2"), IMPORT.replace("false", "true")
    result = merged(saved(IMPORT), saved(ours), saved(theirs))
    assert result == saved(ours.replace("false", "true"))


def test_conflict_markers_are_refused_by_their_line():
    result = merge(IMPORT, IMPORT + "<<<<<<< HEAD\n", IMPORT.replace("=0", "=2"))
    assert result.data == ConflictReason.UNREADABLE and "line 9" in result.detail


def test_damaged_settings_give_a_row_or_a_refusal_and_lose_no_edit():
    rng = random.Random(15)
    base = project(autoload=['A="*res://a.gd"', "; why", "B=[1, 2]"], input=[action("jump", UP)])
    read = 0
    for _ in range(250):
        at = rng.randrange(len(base) - 1)
        damaged = base[:at] + rng.choice([*'"\\,:;=()[]{}\n\r é7', ""]) + base[at + 1 :]
        result = merge(base, damaged, base + "\n[z]\n\nx=1\n")
        with contextlib.suppress(Unreadable):
            assert bool(rows(base, damaged)) == (damaged != base), damaged
            kept = result.data.decode().replace("\n[z]\n\nx=1\n", "")
            assert kept.rstrip() == damaged.rstrip()
            read += 1
    assert read > 100
