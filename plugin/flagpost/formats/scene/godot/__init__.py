"""Scenes and resources of Godot 3 and 4: the functions of `engine.Engine` for .tscn and .tres."""

from flagpost.formats.scene.godot.checks import problems
from flagpost.formats.scene.godot.pairing import pair
from flagpost.formats.scene.godot.reader import read, recognises
from flagpost.formats.scene.godot.writer import write

__all__ = ["pair", "problems", "read", "recognises", "write"]
