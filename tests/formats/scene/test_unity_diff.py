import pytest

from flagpost import api
from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.scene import rows
from unity_scenes import (
    PREFAB,
    SCRIPT,
    Level,
    Thing,
    asset,
    changes,
    data_asset,
    find_asset,
    instance,
    stripped,
)

LEVEL = Level(
    {
        100: Thing("Player", scripts={102: 200}, target=201),
        200: Thing("Sword", 100, x=3),
        300: Thing("Chest", is_instance=True, x=5),
        400: Thing("Shield", 100),
    }
)


def after_edit(text, old, new):
    assert old in str(text)
    return changes(text, str(text).replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("speed: 200", "speed: 350", ("Player/Mover", "speed", "200", "350")),
        ("x: 3,", "x: 4,", ("Player/Sword/Transform", "Position", "(3, 0, 0)", "(4, 0, 0)")),
        (
            "target: {fileID: 201}",
            "target: {fileID: 300}",
            ("Player/Mover", "target", "Player/Sword/Transform", "Chest"),
        ),
        ("Sword", "Axe", ("Player/Axe", "moved", "Player/Sword", "Player/Axe")),
        ("Sword", '"\\uAC80"', ("Player/검", "moved", "Player/Sword", "Player/검")),
        ("value: 5", "value: 50", ("Chest", "Position X of part 8", "5", "50")),
        (
            "- {fileID: 201}\n  - {fileID: 401}",
            "- {fileID: 401}\n  - {fileID: 201}",
            ("Player", "order of children", "Sword, Shield", "Shield, Sword"),
        ),
        ("\n", "\r\n", ("File", "line ends", "LF", "CRLF")),
    ],
)
def test_one_edit_is_one_row_in_the_inspectors_words(old, new, row):
    assert after_edit(LEVEL, old, new) == [row]


@pytest.mark.parametrize("lists_roots", [True, False])
def test_moving_or_adding_an_object_is_one_row(lists_roots):
    before = Level(LEVEL.things, lists_roots)
    moved, added = before.copy(), before.copy()
    moved.things[200].parent = 0
    assert changes(before, moved) == [("Sword", "moved", "Player/Sword", "Sword")]
    added.things = {500: Thing("Trap", x=1)} | added.things
    assert changes(before, added) == [
        ("Trap", "added", None, "GameObject; Transform (Position = (1, 0, 0))")
    ]


def test_new_ids_new_empty_fields_and_the_order_of_documents_are_noise():
    assert after_edit(LEVEL, "401", "999") == []
    assert after_edit(LEVEL, "  speed:", "  m_Icon: {fileID: 0}\n  speed:") == []
    heading, *documents = str(LEVEL).split("--- ")
    assert changes(LEVEL, "--- ".join([heading, *reversed(documents)])) == []


def test_what_is_only_written_differently_shows_as_lines():
    ((name, field, old, new),) = after_edit(LEVEL, "speed: 200", "speed:  200")
    assert (name, field, old, new) == ("Player/Mover", "text", "  speed: 200\n", "  speed:  200\n")


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ("  stops:\n  - at: 1\n    wait: 25", "stops[0].wait"),
        ("  screens:\n    16:9: 25", "screens.16:9"),
        ("  empty: \n  'sizes[0]': 25", "sizes[0]"),
        ("  say: 'a\n\n    b: c'\n  m_MaxSpeed: 25", "Max Speed"),
        ("  twice: 25\n  twice: 1", "twice"),
        (
            "  m_Floats:\n    data:\n      first:\n        name: _Gloss\n      second: 25\n"
            "    data:\n      first:\n        name: _Mode\n      second: 1",
            "_Gloss",
        ),
    ],
)
def test_unitys_own_yaml_is_read(fields, label):
    assert after_edit(data_asset(fields), "25", "75") == [("Data", label, "25", "75")]


def test_material_properties_are_matched_by_name_and_colours_have_swatches():
    old = data_asset("  m_Colors:\n  - _Tint: {r: 1, g: 0, b: 0, a: 1}")
    new = old.replace("  - _Tint", "  - _Glow: {r: 0, g: 0, b: 1, a: 1}\n  - _Tint")
    (row,) = rows.flatten(scene.compare(old.encode(), new.encode(), find_asset, Task()).objects)
    assert (row.field, row.old, row.new, row.new_color) == (
        "_Glow",
        None,
        "(0, 0, 1, 1)",
        "#0000ffff",
    )


def test_overrides_are_matched_by_part_and_property():
    old = asset(instance({(5, "gold"): 1}))
    assert changes(old, asset(instance({(4, "gold"): 2, (5, "gold"): 1}))) == [
        ("Chest", "gold of part 4", None, "2")
    ]
    assert set(changes(old, asset(instance({(4, "gold"): 1})))) == {
        ("Chest", "gold of part 4", None, "1"),
        ("Chest", "gold of part 5", "1", None),
    }


def test_a_reference_to_another_part_of_an_instance_shows():
    camera = "114 &9\nMonoBehaviour:\n  m_Name: Camera\n  follow: {fileID: 2}"
    old = asset(instance({}), stripped(2, 40), stripped(3, 41), camera)
    assert after_edit(old, "follow: {fileID: 2}", "follow: {fileID: 3}") == [
        ("Camera", "follow", "Chest/Transform (part 40)", "Chest/Transform (part 41)")
    ]


def test_a_turn_is_one_row_in_degrees():
    def transform(y, w, angle):
        return asset(
            f"4 &1\nTransform:\n  m_LocalRotation: {{x: 0, y: {y}, z: 0, w: {w}}}\n"
            f"  m_LocalEulerAnglesHint: {{x: 0, y: {angle}, z: 0}}"
        )

    def chest(y, w, angle):
        numbers = {
            (8, f"m_LocalRotation.{a}"): n for a, n in zip("xyzw", (0, y, 0, w), strict=True)
        }
        return asset(instance(numbers | {(8, "m_LocalEulerAnglesHint.y"): angle}))

    for write in (transform, chest):
        (row,) = changes(write(0, 1, 0), write(0.7071068, 0.7071068, 90))
        assert row[1:] == ("Rotation", "(0, 0, 0)", "(0, 90, 0)")


def test_a_painted_tile_is_one_cell_though_the_indexes_shift():
    def tilemap(cells, tiles):
        text = "1839735485 &1\nTilemap:\n  m_Tiles:"
        for x, index in cells.items():
            text += f"\n  - first: {{x: {x}, y: 0, z: 0}}\n    second:\n      m_TileIndex: {index}"
        text += "\n  m_TileAssetArray:"
        for guid in tiles:
            text += f"\n  - m_RefCount: 1\n    m_Data: {{fileID: 11400000, guid: {guid}, type: 2}}"
        return asset(text)

    assert changes(tilemap({5: 0}, [SCRIPT]), tilemap({2: 0, 5: 1}, [PREFAB, SCRIPT])) == [
        ("Tilemap", "Cell (2, 0, 0)", None, "Assets/Chest.prefab")
    ]


@pytest.mark.parametrize(
    ("name", "text", "row"),
    [
        ("a.anything", str(LEVEL), ("Player/Mover", "speed")),
        ("a.anything", "\ufeff" + str(LEVEL).replace("\n", "\r\n")[:-2], ("Player/Mover", "speed")),
        (
            "a.png.meta",
            "fileFormatVersion: 2\nguid: c3\nTextureImporter:\n  speed: 200\n",
            ("Import settings", "speed"),
        ),
    ],
    ids=["by its header", "as saved on Windows", "meta"],
)
def test_a_projects_files_are_compared_by_object(game, name, text, row):
    game.write({name: text.encode(), "Mover.cs.meta": f"guid: {SCRIPT}"})
    span = api.Span(game.checkpoint())
    game.write({name: text.replace("speed: 200", "speed: 350").encode()})
    found = rows.flatten(game.call(api.Compare(span, name)).objects)
    assert [(each.object, each.field) for each in found] == [row]
