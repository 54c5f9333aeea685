"""The other files that a scene or a project cannot load without."""

import re

from flagpost.formats.format import Reference

_GODOT_RESOURCE = re.compile(r"^\[ext_resource [^\n]*+", re.MULTILINE)
_GODOT_PATH = re.compile(r'\bpath="res://([^"]*+)"')
_GODOT_UID = re.compile(r'\buid="(uid://\w++)"')
_GODOT_SETTING = re.compile(
    r'^(?!(?:path|source_file|uid)\b)[\w/.]++="\*?((?:res|uid)://[^"]++)"', re.MULTILINE
)
_UNITY_GUID = re.compile(r"\bguid: ([0-9a-f]{32})\b")


def references(data: bytes) -> set[Reference]:
    """Return a Godot scene's external resources, or the GUIDs in a Unity file."""
    text = data.decode("utf-8-sig", "surrogateescape")
    found = {Reference(id=guid) for guid in _UNITY_GUID.findall(text)}
    for heading in _GODOT_RESOURCE.findall(text):
        if path := _GODOT_PATH.search(heading):
            uid = _GODOT_UID.search(heading)
            found.add(Reference(id=uid[1] if uid else "", godot_path=path[1]))
    return found


def in_settings(data: bytes) -> set[Reference]:
    """Return the files that Godot's settings name, such as autoloads and the main scene.

    An .import file's own asset, uid and cache do not count.
    """
    text = data.decode("utf-8-sig", "surrogateescape")
    return set(map(Reference.from_godot, _GODOT_SETTING.findall(text)))
