"""Engine profiles: how to recognise an engine's project, and what that engine regenerates."""

import os
from collections.abc import Iterable, Set
from typing import NamedTuple

from flagpost.base.paths import ProjectPath
from flagpost.store.trees import Layer


class Engine(NamedTuple):
    """How to recognise an engine's project, and the patterns of what it regenerates there."""

    name: str
    marker: str  # a path from the engine project's folder, or a name's ending after "*"
    regenerated: tuple[str, ...]
    add_on: str = ""  # the folder of Flagpost's own, which no restore may take away


def _folder_patterns(names: str) -> tuple[str, ...]:
    return tuple(f"/{name}/" for name in names.split())


_UNITY = _folder_patterns("Library Temp [Oo]bj Logs Build Builds UserSettings MemoryCaptures .vs")
_UNREAL = _folder_patterns("Binaries Intermediate Saved DerivedDataCache .vs")

ENGINES = (
    Engine(
        "Unity",
        "ProjectSettings/ProjectVersion.txt",
        (*_UNITY, "/*.csproj", "/*.sln"),
        "Packages/dev.flagpost.editor",
    ),
    Engine("Godot", "project.godot", _folder_patterns(".godot .import .mono"), "addons/flagpost"),
    Engine("Unreal", "*.uproject", _UNREAL),
    Engine("Unreal", "*.uplugin", _UNREAL),
    Engine("Blender", "*.blend", ("/*.blend[1-9]", "/*.blend@")),
    Engine("Defold", "game.project", _folder_patterns(".internal build")),
)
_MARKER_NAMES = {engine.marker.partition("/")[0] for engine in ENGINES}
_MARKER_ENDINGS = [engine.marker[1:] for engine in ENGINES if engine.marker.startswith("*")]


def engines_in(folder: str, names: Set[str]) -> list[Engine]:
    """Return the engines whose marker is in a folder with these names."""
    joined = "\0".join(names) + "\0"
    if _MARKER_NAMES.isdisjoint(names) and not any(ending in joined for ending in _MARKER_ENDINGS):
        return []

    def has_marker(marker: str) -> bool:
        if marker.startswith("*"):
            return f"{marker[1:]}\0" in joined
        parts = marker.split("/")
        return parts[0] in names and os.path.isfile(os.path.join(folder, *parts))

    return [engine for engine in ENGINES if has_marker(engine.marker)]


def engine_folders(layers: Iterable[Layer]) -> dict[str, list[ProjectPath]]:
    """Return, by engine, the folders in which a snapshot's rules say that its marker was."""
    folders: dict[str, list[ProjectPath]] = {}
    for layer in layers:
        if any(engine.name == layer.source for engine in ENGINES):
            folders.setdefault(layer.source, []).append(layer.base)
    return folders
