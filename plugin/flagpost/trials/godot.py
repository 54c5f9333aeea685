"""The user's own Godot, and their consent to its running a project's code."""

import contextlib
import os
import re
from pathlib import Path

import psutil

from flagpost.assistants import presets
from flagpost.base.paths import ProjectPath, join, native, printable
from flagpost.base.task import Task
from flagpost.base.values import Progress
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.runtime.open_project import OpenProject
from flagpost.store.trees import View
from flagpost.trials.copies import Copy
from flagpost.trials.running import Ran, run
from flagpost.workspace.engines import engine_folders

_USUAL_NAMES = ("godot4", "godot", "godot3")
_IMPORT_SECONDS = 1800  # a first import of gigabytes is slow
_GODOT_3 = re.compile(rb"(?m)^[ \t]*config_version\s*=\s*[34]\b")


def has_consent(project: OpenProject) -> bool:
    """Return whether the user lets Flagpost run this project's code."""
    return project.preferences().godot.consent


def command(project: OpenProject) -> list[str]:
    """Return the command that starts Godot. Raises FlagpostError without consent, or a Godot."""
    if not has_consent(project):
        raise FlagpostError(
            "This runs the project's code, which needs your consent. To give it, run "
            "`flagpost config set --project godot.consent true`."
        )
    if found := program(project):
        return [found]
    chosen = project.preferences().godot.command
    problem = f"{printable(chosen)} is not a program" if chosen else "Godot was not found"
    raise FlagpostError(
        f"{problem}. Name Godot's program in Preferences, or with "
        "`flagpost config set --project godot.command PATH`."
    )


def program(project: OpenProject) -> str | None:
    """Return the Godot that the user chose, else the one that has the project open, or PATH's."""
    if chosen := project.preferences().godot.command:
        return find_program(chosen)
    for editor in open_editors(project.root):
        if editor.engine == "Godot":
            with contextlib.suppress(psutil.Error):  # it has closed, or is another user's
                running = psutil.Process(editor.pid).exe()
                if running and not Path(running).is_relative_to(project.root):
                    return running
    return next(filter(None, map(find_program, _USUAL_NAMES)), None)


def find_program(typed: str) -> str | None:
    """Return the full path of a program, given as a path, as it was unpacked or by name on PATH."""
    path = os.path.expanduser(native(typed).strip().strip('"'))  # Explorer's Copy as path quotes
    if path.rstrip("/").endswith(".app"):
        path = os.path.join(path, "Contents", "MacOS", "Godot")
    elif os.path.isabs(path) and os.path.isdir(path):
        # Explorer unpacks Godot's download into a folder that is named as the program in it.
        path = os.path.join(path, Path(path).name)
    return presets.which(path, os.environ)


def folders(view: View) -> list[ProjectPath]:
    """Return the folders of a snapshot that hold a Godot project, the outermost first."""
    found = engine_folders(view.manifest.rules).get("Godot", [])
    present = {folder for folder in found if view.entry(join(folder, "project.godot"))}
    return sorted(present, key=lambda folder: (folder.count("/"), folder))


def is_godot_3(game: Path) -> bool:
    """Return whether the project in this folder is one of Godot 3."""
    return bool(_GODOT_3.search((game / "project.godot").read_bytes()))


def import_assets(
    godot: list[str],
    copy: Copy,
    folder: ProjectPath,
    task: Task,
    *,
    seconds: float = _IMPORT_SECONDS,
    low_priority: bool = True,
) -> Ran:
    """Bring the import cache of a copy's game up to date. Godot exits with 0 whatever is broken."""
    game = copy.folder / folder
    # Before 4.2 there is no --import, and an editor that is told to quit does the same.
    how = ["--no-window"] if is_godot_3(game) else ["--headless", "--import"]
    if any(game.glob("*.csproj")):  # or the assembly of another checkpoint would run
        how.append("--build-solutions")
    task.emit(Progress("importing", 0, 0, ""))  # at once, as Godot reports no steps
    arguments = [*godot, "--path", str(game), *how, "--editor", "--quit"]
    return run(arguments, copy, task, seconds=seconds, low_priority=low_priority)
