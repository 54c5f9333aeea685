"""Tile maps and grid maps, by cell."""

import struct

import pytest

from godot_values import clashes, layer, merged, node, packed, resource, rows

GRASS, ROCK, WATER = (0, 0, 1, 0, 0, 0), (-3, 2, 1, 4, 5, 0), (7, -1, 2, 0, 0, 0)


def numbers(cells):
    return ", ".join(str(each) for (each,) in struct.iter_unpack("<i", packed(cells)))


def tile_map(*cells):
    return node(
        "format = 2", f"layer_0/tile_data = PackedInt32Array({numbers(cells)})", type="TileMap"
    )


def layer_in_numbers(*cells):
    data = ", ".join(map(str, bytes(2) + packed(cells)))
    return node(f"tile_map_data = PackedByteArray({data})", type="TileMapLayer")


def godot3_map(data):
    return node("format = 1", f"tile_data = PoolIntArray( {data} )", type="TileMap", format=2)


every_map = pytest.mark.parametrize("painted", [layer, layer_in_numbers, tile_map])


@every_map
def test_painted_cell_is_one_row(painted):
    ((_, old, new),) = rows(painted(GRASS), painted(ROCK, GRASS))
    assert (old, new) == (None, "cell (-3, 2): source 1, atlas (4, 5)")


@every_map
def test_different_cells_merge(painted):
    result = merged(painted(GRASS, ROCK), painted(GRASS, ROCK, WATER), painted(ROCK))
    assert result == painted(ROCK, WATER)


def test_only_the_cell_that_both_painted_clashes():
    flipped, other = (0, 0, 1, 0, 0, 0x1002), (0, 0, 3, 0, 0, 0)
    assert clashes(layer(GRASS), layer(flipped, ROCK), layer(other, WATER)) == [
        (
            "tile_map_data",
            "cell (0, 0): source 1, atlas (0, 0), alternative 2, flipped horizontally",
            "cell (0, 0): source 3, atlas (0, 0)",
        )
    ]


def test_cell_without_a_source_is_erased():
    ((_, old, new),) = rows(layer(GRASS), layer((0, 0, *[0xFFFF] * 4)))
    assert (old, new) == ("cell (0, 0): source 1, atlas (0, 0)", None)


def test_cell_stays_when_the_other_side_empties_the_layer():
    assert merged(layer(GRASS), layer(GRASS, ROCK), layer()) == layer(ROCK)
    assert merged(layer(GRASS), layer(), layer(GRASS, ROCK)) == layer(ROCK)


def test_godot3_cells_read_and_merge_in_rows():
    base, ours = godot3_map("0, 1, 0"), godot3_map("0, 1, 0, 65536, 1073741826, 3")
    shown = "cell (0, 1): tile 2, subtile (3, 0), flipped vertically"
    assert rows(base, ours) == [("tile_data", None, shown)]
    result = merged(base, ours, godot3_map("0, 1, 0, 131072, 4, 0"))
    assert result == godot3_map("0, 1, 0, 65536, 1073741826, 3, 131072, 4, 0")


def test_grid_map_merges_by_cell():
    def grid(data):
        return node(f'data = {{\n"cells": PackedInt32Array({data})\n}}', type="GridMap")

    assert rows(grid("0, 0, 1"), grid("0, 0, 1, 2, 3, 4")) == [
        ("data", None, "cell (2, 0, 3): item 4")
    ]
    assert merged(grid("0, 0, 1"), grid("0, 0, 1, 2, 3, 4"), grid("0, 0, 9")) == grid(
        "0, 0, 9, 2, 3, 4"
    )


@pytest.mark.parametrize("data", ['"AQAAAAAAAAAAAAAAAAA="', '"not base64"', "0, 0, 1", "999"])
def test_data_that_is_not_cells_is_shown_and_clashes_whole(data):
    odd = node(f"tile_map_data = PackedByteArray({data})", type="TileMapLayer", format=4)
    assert rows(layer(GRASS), odd) == [("tile_map_data", "1 cell", f"PackedByteArray({data})")]
    assert len(clashes(layer(GRASS), odd, layer(GRASS, ROCK))) == 1


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("2:1/0", "tile (2, 1)"),
        ("2:1/0/z_index", "tile (2, 1)/z_index"),
        ("2:1/3/z_index", "tile (2, 1), alternative 3/z_index"),
        ("2:1/animation_columns", "tile (2, 1)/animation_columns"),
    ],
)
def test_atlas_tile_goes_by_its_coordinates(name, label):
    old, new = resource("TileSetAtlasSource"), resource("TileSetAtlasSource", f"{name} = 1")
    assert rows(old, new) == [(label, None, "1")]
