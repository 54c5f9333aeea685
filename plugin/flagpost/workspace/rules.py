"""What a snapshot covers. A snapshot records its layers, so its rules never change afterwards."""

import functools
import os
from collections.abc import Collection, Container, Iterable, Set
from pathlib import Path

from flagpost.base import codec
from flagpost.base.paths import (
    IGNORE_FILE,
    OWN_FOLDER,
    ROOT,
    VERSION_CONTROL,
    ProjectPath,
    asset_of,
    join,
)
from flagpost.store.packs import digest_of
from flagpost.store.trees import Layer
from flagpost.workspace import ignore_file, patterns
from flagpost.workspace.engines import engines_in

# Sources besides IGNORE_FILE and the engines' names.
HISTORY, ADD_ON, CACHES, GITIGNORE = "history", "add-on", "caches", ".gitignore"
OTHER_PROGRAMS, VIRTUAL_ENVIRONMENT = "other programs", "virtual environment"
_REASONS = {
    HISTORY: "it is Flagpost's own history",
    ADD_ON: "it is Flagpost's own add-on",
    CACHES: "it is a tool's cache",
    OTHER_PROGRAMS: "it is another program's own",
    VIRTUAL_ENVIRONMENT: "it belongs to a virtual environment",
    GITIGNORE: "a .gitignore file excludes it",
    IGNORE_FILE: f"{IGNORE_FILE} excludes it",
}
# No restore writes to these, even if an older snapshot holds them.
NEVER_OURS = {_REASONS[source] for source in (HISTORY, ADD_ON, OTHER_PROGRAMS)}
# These are the user's choice, so what they hide may be the only copy.
USERS_CHOICE = {_REASONS[source] for source in (GITIGNORE, IGNORE_FILE)}

_OTHER_PROGRAMS = (
    *(".stfolder", ".stversions/", ".stignore", ".syncthing.*.tmp", "~syncthing~*.tmp"),
    *(".dropbox", ".dropbox.attr", ".dropbox.cache/", ".tmp.drivedownload/", ".tmp.driveupload/"),
    *(".sync/", ".sync_*.db*", "._sync_*.db*", ".nextcloudsync.log", ".owncloudsync.log"),
    *(".SynologyWorkingDirectory/", ".debris/", ".849C9593-D756-4E56-8D6E-42412F2A707B"),
    *(".bzr/", "_darcs/", ".pijul/", ".sl/", ".fslckout", "_FOSSIL_", ".p4root/", ".diversion/"),
    *("$tf/", ".tf/", ".vs/", "/.Trash-*/", "/.Trashes/", "/$RECYCLE.BIN/"),
)
VENV_MARKER = "pyvenv.cfg"
VENV_NAMES = frozenset(
    {VENV_MARKER, "bin", "etc", "include", "lib", "lib64", "share", "Include", "Lib", "Scripts"}
    | {".gitignore", ".lock", "CACHEDIR.TAG"}
)


def _verdict(layer: Layer, path: ProjectPath, is_folder: bool) -> bool | None:
    """Return True if a layer excludes a path, False if it brings it back, and None if neither."""
    relative = path[len(layer.base) + 1 :] if layer.base else path
    return patterns.verdict(layer.patterns, relative, is_folder)


class Scope:
    """The layers in force inside one folder."""

    def __init__(self, layers: Iterable[Layer] = ()) -> None:
        self._layers = tuple(layers)
        self.key = digest_of(codec.dumps(self._layers))[:16]

    def with_layers(self, layers: Collection[Layer]) -> "Scope":
        return _cached_scope((*self._layers, *layers)) if layers else self

    def why_excluded(self, folder: ProjectPath, name: str, folders: Container[str]) -> str | None:
        """Return why a name is left out, or None. `folders` are the names that are folders."""
        if name.lower() in VERSION_CONTROL:
            return "it belongs to version control"
        if name.lower() == OWN_FOLDER:
            return "it is Flagpost's own"
        if name not in folders:
            name = asset_of(name) or name
        verdicts = {}
        for layer in self._layers:  # outermost first, so the nearest .gitignore has the last word
            if (verdict := _verdict(layer, join(folder, name), name in folders)) is not None:
                verdicts[layer.source] = verdict
        if verdicts.get(IGNORE_FILE) is False and HISTORY not in verdicts:
            return None
        source = next((source for source, excluded in verdicts.items() if excluded), None)
        return _REASONS.get(source, f"{source} regenerates it") if source else None

    def brings_back(self, folder: ProjectPath) -> bool:
        """Return whether a "!" line of the user's ignore file covers this folder."""
        user_layers = (layer for layer in self._layers if layer.source == IGNORE_FILE)
        return any(_verdict(layer, folder, True) is False for layer in user_layers)


_cached_scope = functools.lru_cache(maxsize=1024)(Scope)


class Rules:
    """The layers that a snapshot recorded."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        self._by_base: dict[ProjectPath, list[Layer]] = {}
        for layer in layers:
            self._by_base.setdefault(layer.base, []).append(layer)
        self._scopes = {ROOT: Scope(self._by_base.get(ROOT, ()))}

    def scope(self, folder: ProjectPath) -> Scope:
        """Return the layers that were in force inside this folder."""
        if folder not in self._scopes:
            above = self.scope(folder.rpartition("/")[0])
            self._scopes[folder] = above.with_layers(self._by_base.get(folder, ()))
        return self._scopes[folder]


_resolve = functools.lru_cache(maxsize=16)(Path.resolve)


def root_layers(root: Path, history_folders: Iterable[Path]) -> list[Layer]:
    """Return the layers of the whole project: Flagpost's history, caches and the ignore file."""
    resolved = map(_resolve, history_folders)
    history = tuple(
        ignore_file.literal(f.relative_to(root).as_posix()) for f in resolved if root in f.parents
    )
    layers = [
        Layer(ROOT, HISTORY, history),
        Layer(ROOT, CACHES, ("node_modules/", "__pycache__/")),
        Layer(ROOT, OTHER_PROGRAMS, _OTHER_PROGRAMS),
        Layer(ROOT, IGNORE_FILE, ignore_file.patterns(root)),
    ]
    return [layer for layer in layers if layer.patterns]


def folder_layers(location: str, folder: ProjectPath, names: Set[str]) -> list[Layer]:
    """Return the layers of the engines whose marker is among a folder's names."""
    engines = engines_in(location, names)
    add_ons = [
        Layer(folder, ADD_ON, (f"/{engine.add_on}/",)) for engine in engines if engine.add_on
    ]
    return [Layer(folder, each.name, each.patterns_at(location)) for each in engines] + add_ons


def venv_layer(folder: ProjectPath) -> Layer:
    """Return the layer of a virtual environment that shares its folder with other files."""
    return Layer(folder, VIRTUAL_ENVIRONMENT, tuple(f"/{name}" for name in sorted(VENV_NAMES)))


def git_layers(location: str, folder: ProjectPath) -> list[Layer]:
    """Return the layer of a folder's .gitignore, if it has one.

    It is read as Git does: as bytes, passing over whatever cannot be used.
    """
    try:
        data = ignore_file.read_bytes(os.path.join(location, GITIGNORE))
    except OSError:  # most folders have none
        return []
    lines = filter(ignore_file.is_pattern, data.decode("utf-8-sig", "surrogateescape").splitlines())
    return [Layer(folder, GITIGNORE, tuple(lines))]
