"""The Godot add-on, and its entry in project.godot."""

import re
from pathlib import Path

from flagpost.errors import FlagpostError
from flagpost.setup.add_on import Copy
from flagpost.setup.target import Files, removal_of

_FOLDER = "addons/flagpost"
_MAJOR_VERSIONS = {b"4": 3, b"5": 4}  # by config_version

# Godot 3.2 lists plugins by folder. From 3.3 it writes paths, and still reads folders.
_BY_FOLDER, _BY_PATH = b'"flagpost"', b'"res://addons/flagpost/plugin.cfg"'
_ENTRY = b"(?:%b|%b)" % (_BY_FOLDER, re.escape(_BY_PATH))
_ENABLED = re.compile(
    rb"^\[editor_plugins\](?:(?!^\[).)*?^[ \t]*enabled\s*=\s*"
    rb'(?:\w+\s*\(|\[)(?P<entries>(?:"[^"]*"|[\s,])*)[)\]]',
    re.MULTILINE | re.DOTALL,
)
# Godot puts no spaces around "=", so they tell a section added here from the project's own.
_ADDED_SECTION = re.compile(
    rb"\r?\n\[editor_plugins\]\r?\n\r?\nenabled = \w+\(%b\)\r?\n(?=\s*(?:\[|\Z))" % _ENTRY
)


class Godot:
    """The setup target for a Godot 3 or Godot 4 project's add-on."""

    title = "Godot"
    next_step = "If the project is open in Godot, close it and open it again."
    needs_project = True

    def is_installed(self, folder: Path) -> bool:
        settings = (folder / "project.godot").read_bytes()
        return _is_enabled(settings) and (folder / _FOLDER / "plugin.cfg").is_file()

    def copies(self, folder: Path) -> list[Copy]:
        file = folder / "project.godot"
        major = _major_version(file, file.read_bytes())
        return [Copy(f"godot/{major}", folder / _FOLDER, "plugin.cfg")]

    def install(self, folder: Path) -> Files:
        file = folder / "project.godot"
        settings = file.read_bytes()
        (copy,) = self.copies(folder)
        return copy.changes_needed() | {
            file: _enable_plugin(settings, _major_version(file, settings))
        }

    def remove(self, folder: Path) -> Files:
        file = folder / "project.godot"
        return {file: disable_plugin(file.read_bytes()), **removal_of(folder / _FOLDER)}


def _major_version(file: Path, settings: bytes) -> int:
    found = re.search(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*config_version\s*=\s*(\d+)", settings)
    if found is None or found[1] not in _MAJOR_VERSIONS:
        raise FlagpostError(
            f"{file} has no config_version of Godot 3 or 4. Open the project in one of them first."
        )
    return _MAJOR_VERSIONS[found[1]]


def _is_enabled(settings: bytes) -> bool:
    return any(re.search(_ENTRY, found["entries"]) for found in _ENABLED.finditer(settings))


def _enable_plugin(settings: bytes, major: int) -> bytes:
    """Return project.godot with the add-on among its enabled plugins, and no other change."""
    if _is_enabled(settings):
        return settings
    found = _ENABLED.search(settings)
    entries = found["entries"] if found else b""
    entry = _BY_PATH if major == 4 or b"res://" in entries else _BY_FOLDER
    if found:
        at = found.start("entries") + entries.rfind(b'"') + 1
        return settings[:at] + (b", " if b'"' in entries else b"") + entry + settings[at:]
    array = b"PackedStringArray" if major == 4 else b"PoolStringArray"
    section = b"\n[editor_plugins]\n\nenabled = %b(%b)\n" % (array, entry)
    return settings + (section.replace(b"\n", b"\r\n") if b"\r\n" in settings else section)


def disable_plugin(settings: bytes) -> bytes:
    """Return project.godot without the add-on's entry, or the section that was added for it."""

    def without_entry(found: re.Match[bytes]) -> bytes:
        return re.sub(rb",\s*%b|%b(?:,\s*)?" % (_ENTRY, _ENTRY), b"", found[0])

    return _ENABLED.sub(without_entry, _ADDED_SECTION.sub(b"", settings))
