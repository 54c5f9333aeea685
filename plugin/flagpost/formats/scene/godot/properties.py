"""An object's properties as fields to compare and merge, and merged fields as properties again."""

from collections.abc import Mapping

from flagpost.formats.scene.godot.variant import Animations, Place, Translate, variant, written
from flagpost.formats.scene.merged import MergedValue
from flagpost.formats.scene.objects import Value


def fields_of(object_type: str, properties: Mapping[str, str]) -> dict[str, Value]:
    """Return the fields for an object's properties, given as their names and texts."""
    return {name: _value(object_type, name, raw) for name, raw in properties.items()}


def properties_of(fields: Mapping[str, MergedValue], translate: Translate) -> dict[str, str]:
    """Return the names and texts of merged fields. `translate` writes out a side's references."""
    return {name: written(value, translate) for name, value in fields.items()}


def _value(object_type: str, name: str, raw: str) -> Value:
    if (object_type, name) == ("SpriteFrames", "animations"):
        return Animations(Place(name), raw)
    return variant(Place(name), raw)
