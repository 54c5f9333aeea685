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
    irreplaceable: str = ""  # a file in a regenerated folder, which stays covered if it exists
    source_folder: str = ""  # without which its `Binaries` cannot be built again

    def patterns_at(self, location: str) -> tuple[str, ...]:
        """Return what is left out of the engine's project in this folder."""
        if self.source_folder and not os.path.isdir(os.path.join(location, self.source_folder)):
            return tuple(each for each in self.regenerated if "/Binaries/" not in each)
        folder, _, name = self.irreplaceable.partition("/")
        if not (name and os.path.isfile(os.path.join(location, folder, name))):
            return self.regenerated
        return (*self.regenerated, f"!/{folder}/", f"/{folder}/*", f"!/{self.irreplaceable}")


def _folder_patterns(names: str) -> tuple[str, ...]:
    return tuple(f"/{name}/" for name in names.split())


# Unity does not own the folders that people build into, so only a player's own files are left out.
_UNITY_PLAYER = """
    *_Data/ *.app/ *_DoNotShip/ *_ButDontShipItWithYourGame/ MonoBleedingEdge/ D3D12/
    Il2CppOutputProject/ UnityPlayer.* UnityCrashHandler* GameAssembly.* *.exe *.x86_64 *.apk *.aab
    *.data* *.wasm* *.framework.js* *.loader.js
"""
_UNITY = (
    *_folder_patterns("Library Temp [Oo]bj Logs UserSettings"),
    *(f"/Build*/**/{pattern}" for pattern in _UNITY_PLAYER.split()),
)
_UNREAL_CACHES = (
    *_folder_patterns("Intermediate DerivedDataCache"),
    *("/Saved/*", "!/Saved/SaveGames/", "!/Saved/Screenshots/", "!/Saved/Collections/"),
)
_UNREAL = (*_UNREAL_CACHES, "/Binaries/*", "!/Binaries/ThirdParty/")

ENGINES = (
    Engine(
        "Unity",
        "ProjectSettings/ProjectVersion.txt",
        (*_UNITY, "/*.csproj", "/*.sln"),
        "Packages/dev.flagpost.editor",
    ),
    Engine(
        "Godot",
        "project.godot",
        _folder_patterns(".godot .import .mono"),
        "addons/flagpost",
        ".godot/export_credentials.cfg",
    ),
    Engine("Unreal", "*.uproject", _UNREAL),
    # A plugin's binaries may have come without their source.
    Engine("Unreal", "*.uplugin", _UNREAL, source_folder="Source"),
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
