"""Godot and Unity scenes, read as trees of objects and compared object by object."""
