"""An object's properties as fields to compare and merge, and merged fields as properties again."""

import functools
import re
from collections.abc import Iterator, Mapping

from flagpost.formats.scene.godot import tiles
from flagpost.formats.scene.godot.keyframes import Keyframes
from flagpost.formats.scene.godot.menus import ITEM_SIZES, MenuItems
from flagpost.formats.scene.godot.numbered import Entry, Group, Numbering
from flagpost.formats.scene.godot.transforms import TRANSFORM, Transform
from flagpost.formats.scene.godot.variant import NamedList, Place, Translate, variant, written
from flagpost.formats.scene.merged import MergedValue, Mixed, Source, Taken
from flagpost.formats.scene.objects import Value

# Other numbers in names are ids, as a TileSet's sources and a VisualShader's nodes have. So are
# those in an instance, which has no type: they are places in the scene that it stands for.
_NUMBERINGS = (
    Numbering("tracks/", ("Animation",), key=("type", "path")),
    Numbering("layer_", ("TileMap",), key=("name",)),
    Numbering("properties/", ("SceneReplicationConfig",), key=("path",)),
    Numbering("bus/", ("AudioBusLayout",), key=("name",), first=1),  # Master is always 0
    Numbering("(?:bus/0/)?effect/", ("AudioBusLayout",)),
    Numbering("bones/", ("Skeleton", "Skeleton3D")),  # which name their parents by number
    Numbering("blend_point_", ("AnimationNodeBlendSpace1D", "AnimationNodeBlendSpace2D")),
    Numbering("physics_layer_", ("TileSet",)),
    Numbering("navigation_layer_", ("TileSet",)),
    Numbering("occlusion_layer_", ("TileSet",)),
    Numbering("custom_data_layer_", ("TileSet",)),
    Numbering("terrain_set_", ("TileSet",)),
    Numbering("terrain_", ("TileSet",)),
    Numbering("(?:popup/)?item_", counter="item_count", is_menu=True),
    Numbering("tab_", ("TabBar",), counter="tab_count", is_menu=True),
    Numbering("option_", ("FileDialog",), counter="option_count"),
    Numbering("bind/", ("Skin",), counter="bind_count"),
    Numbering("input_", ("AnimationNodeTransition",), counter="input_count"),
    Numbering("stream_", ("AudioStreamRandomizer",), counter="streams_count"),
    Numbering("stream_", ("AudioStreamSynchronized",), counter="stream_count"),
    Numbering("clip_", ("AudioStreamInteractive",), counter="clip_count"),
    Numbering("settings/", counter="setting_count"),
)
_NUMBERED = re.compile(r"((?:bus/0/(?=effect))?[a-z_/]++)(0|[1-9][0-9]{0,8})/(.+)")
_LAYER_TILES = re.compile(r"layer_\d+/tile_data")
_TRACK_KEYS = re.compile(r"track(?:s/\d+| .*)/keys")
_ATLAS_TILE = re.compile(r"(\d++):(\d++)/(?:0(?:/|$)|(\d++)/?)?")
_GRID_DATA = re.compile(r'\{\s*"cells":')
_MAX_PREFIX = 60  # characters of the names of the lists that a list is in


def fields_of(object_type: str, properties: Mapping[str, str]) -> dict[str, Value]:
    """Return the fields for an object's properties, given as their names and texts.

    A list of numbered properties is one field. Any other property's key is its name.
    """
    return _fields(object_type, properties.get("format", "").strip(), "", properties)


def properties_of(fields: Mapping[str, MergedValue], translate: Translate) -> dict[str, str]:
    """Return the names and texts of merged fields. `translate` writes out a side's references."""
    found: dict[str, str] = {}
    counted = []
    for key, merged in fields.items():
        value = merged.value if isinstance(merged, Taken) else merged.ours
        if isinstance(value, Group):
            found.update(_numbered(merged, translate))
            if value.count is not None:
                counted.append((value, _count(merged, value, translate)))
        else:
            found[key] = written(merged, translate)
    for group, count in counted:
        found = _with_count(found, group, count)
    return found


def _fields(
    object_type: str, tile_format: str, outer: str, properties: Mapping[str, str]
) -> dict[str, Value]:
    """Return the fields of an object, or of an entry whose full names start with `outer`."""
    numberings = _numberings(object_type) if len(outer) < _MAX_PREFIX else ()
    read_entry = functools.partial(_fields, object_type, tile_format)
    names = list(properties)
    fields: dict[str, Value] = {}
    groups: dict[Numbering, Group] = {}
    for name, raw in properties.items():
        match = _NUMBERED.fullmatch(name)
        numbering = next((each for each in numberings if _belongs(name, match, each)), None)
        if numbering is None:
            fields[name] = _value(object_type, tile_format, Place(outer + name), raw)
            continue
        group = groups.setdefault(numbering, Group(outer, numbering, names))
        fields[f"{numbering.prefix}\n"] = group  # no name ends so
        if match:
            number = int(match[2])
            entry = group.entries.setdefault(number, Entry(outer, match[1], number, read_entry))
            entry.properties[match[3]] = raw
        else:
            group.count = raw
    return fields


@functools.lru_cache
def _numberings(object_type: str) -> tuple[Numbering, ...]:
    return tuple(each for each in _NUMBERINGS if not each.owners or object_type in each.owners)


def _belongs(name: str, numbered: re.Match[str] | None, numbering: Numbering) -> bool:
    if numbered is None:
        return name == numbering.counter != ""
    return int(numbered[2]) >= numbering.first and bool(re.fullmatch(numbering.prefix, numbered[1]))


def _value(object_type: str, tile_format: str, place: Place, raw: str) -> Value:
    name = place.label
    cells = tiles.OwnCells if object_type else tiles.Cells
    if name == "tile_data" and tile_format == "1":
        return cells(place, raw, tiles.GODOT3_TILES)
    if name == "tile_map_data" or (_LAYER_TILES.fullmatch(name) and tile_format in ("", "2")):
        return cells(place, raw, tiles.TILES)
    if name == "data" and object_type in ("GridMap", "") and _GRID_DATA.match(raw):
        return tiles.GridData(place, raw)
    if (object_type, name) == ("SpriteFrames", "animations"):
        return NamedList(place, raw, "name")
    if name == "items" and object_type in ITEM_SIZES:
        return MenuItems(place, raw, ITEM_SIZES[object_type])
    if (object_type, name) == ("AnimationLibrary", "_data"):
        return variant(Place("animations"), raw)
    if object_type == "TileSetAtlasSource":
        return variant(Place(_tile_label(name)), raw)
    if _TRACK_KEYS.fullmatch(name):
        return Keyframes(place, raw)
    return Transform(place, raw) if TRANSFORM.match(raw) else variant(place, raw)


def _tile_label(name: str) -> str:
    """Return `2:1/0/z_index` as `tile (2, 1)/z_index`."""
    if not (found := _ATLAS_TILE.match(name)):
        return name
    alternative = f", alternative {found[3]}" if found[3] else ""
    return f"tile ({found[1]}, {found[2]}){alternative}/{name[found.end() :]}".removesuffix("/")


def _numbered(merged: MergedValue, translate: Translate) -> Iterator[tuple[str, str]]:
    """Yield the properties of a merged list, numbered without a new gap."""
    group = merged.value if isinstance(merged, Taken) else merged.ours
    assert isinstance(group, Group)
    if isinstance(merged, Mixed):
        entries = list(merged.parts.values())
    else:
        entries = [Taken(merged.source, each) for each in group.entries.values()]
    for place, each in enumerate(entries, group.numbering.first):
        entry = each.value if isinstance(each, Taken) else each.ours
        assert isinstance(entry, Entry)
        if isinstance(each, Mixed):
            properties = properties_of(each.parts, translate)
        else:
            properties = {k: translate(each.source, raw) for k, raw in entry.properties.items()}
        number = place if group.has_no_gap else entry.number
        yield from ((f"{entry.prefix}{number}/{name}", raw) for name, raw in properties.items())


def _count(merged: MergedValue, group: Group, translate: Translate) -> str:
    if isinstance(merged, Taken):
        return translate(merged.source, group.count or "")
    return translate(Source.OURS, group.frame) or str(len(merged.parts))


def _with_count(properties: dict[str, str], group: Group, count: str) -> dict[str, str]:
    """Put a list's count where it stood, which need not be next to its entries."""
    later = set(group.after_count())
    items = list(properties.items())
    place = next((index for index, (name, _) in enumerate(items) if name in later), len(items))
    items.insert(place, (group.numbering.counter, count))
    return dict(items)
