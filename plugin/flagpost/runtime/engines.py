"""The project's engines: which are connected, and keeping their add-ons through a restore."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import psutil

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ROOT
from flagpost.editors import reloads
from flagpost.editors.client import Editor, open_editors
from flagpost.errors import FlagpostError, cause
from flagpost.runtime import add_ons
from flagpost.runtime.writer import Writer
from flagpost.setup import files
from flagpost.setup.hooks import Hooks
from flagpost.setup.target import Files, Target
from flagpost.setup.targets import ADD_ONS, TARGETS
from flagpost.store.trees import Layer
from flagpost.workspace.engines import engine_folders


def is_installed(target: Target, folder: Path) -> bool:
    """Return whether a target is set up, as far as that can be read."""
    try:
        return target.is_installed(folder)
    except (FlagpostError, OSError):  # its settings cannot be read, which `setup` will explain
        return False


def _is_working(target: Target, folder: Path) -> bool:
    """Return whether a target is set up and, if it is a hook, can reach this Flagpost."""
    outdated = isinstance(target, Hooks) and target.why_outdated(folder)
    return is_installed(target, folder) and not outdated


def statuses(root: Path, layers: Iterable[Layer], editors: list[Editor]) -> list[api.EngineStatus]:
    """Report each engine of the project: whether its add-on is installed, connected and current."""
    found = []
    for name, folders in engine_folders(layers).items():
        key = name.lower() if name.lower() in ADD_ONS else None
        installed = key is not None and all(is_installed(ADD_ONS[key], root / f) for f in folders)
        connected = [editor for editor in editors if editor.engine == name]
        state: api.AddOnState = "current"
        if key and (installed or connected):
            state = add_ons.state(ADD_ONS[key], [root / f for f in folders], connected)
        found.append(api.EngineStatus(name, key, installed, bool(connected), state))
    return found


def unconnected(root: Path, layers: Iterable[Layer]) -> list[str]:
    """Return the names of the project's engines that have no editor connected."""
    return sorted(engine_folders(layers).keys() - {editor.engine for editor in open_editors(root)})


def reminder(names: list[str]) -> str:
    """Word the reminder to reload in engines that Flagpost cannot reach."""
    return (
        f"Flagpost is not connected to {' or '.join(names)}. If the project is open there, "
        "reload it without saving, or its next save will undo the restore."
    )


def seen_open(root: Path, layers: Iterable[Layer], names: list[str]) -> bool:
    """Return whether one of these engines has the project open. False proves nothing."""
    unity = engine_folders(layers).get("Unity", []) if "Unity" in names else []
    if any((root / folder / "Temp/UnityLockfile").exists() for folder in unity):
        return True
    here = root.as_posix().lower()
    for process in psutil.process_iter(["name"]):
        if any(name.lower() in (process.info["name"] or "").lower() for name in names):
            with contextlib.suppress(psutil.Error):  # it has exited, or is another user's
                words = (
                    word.replace("\\", "/").lower() for word in (process.cwd(), *process.cmdline())
                )
                if any(f"{here}/" in f"{word}/" for word in words):
                    return True
    return False


def _files_to_enable(target: Target, folder: Path) -> Files:
    """Return the files that turn a target on again.

    An add-on's own files stay as they are: its editor is running them, and they may be newer.
    """
    add_on = ADD_ONS.get(target.title.lower())
    copies = add_ons.installed_copies(add_on, [folder]) if add_on else []
    return {
        file: data
        for file, data in files.pending_changes(target.install(folder)).items()
        if not any(file.is_relative_to(copy.folder) for copy in copies)
    }


def installed_targets(root: Path, layers: Iterable[Layer]) -> list[tuple[Target, Path]]:
    """Return each add-on and hook that is set up in the project, with its folder."""
    folders = engine_folders(layers)
    places = [
        (target, root / folder)
        for name, target in TARGETS.items()
        if target.needs_project
        for folder in (folders.get(target.title, []) if name in ADD_ONS else [ROOT])
    ]
    return [(target, folder) for target, folder in places if _is_working(target, folder)]


def reinstall(writer: Writer, installed: Iterable[tuple[Target, Path]]) -> list[str]:
    """Set up again those of these that a restore has turned off. Return sentences that say so."""
    root, notes = writer.root, []
    for target, folder in installed:
        if not folder.is_dir() or _is_working(target, folder):
            continue
        try:
            wanted = _files_to_enable(target, folder)
            files.write(wanted, root)
        except (FlagpostError, OSError) as error:
            notes.append(f"Flagpost is no longer set up for {target.title}: {cause(error)}")
            continue
        paths = [file.relative_to(root).as_posix() for file in wanted if root in file.parents]
        with log_and_continue("Editors were not asked to reload a set-up file", FlagpostError):
            reloads.queue(writer.catalog, open_editors(root), paths)
        notes.append(
            f"That was before Flagpost was set up for {target.title}, so it was set up again."
        )
    return notes
