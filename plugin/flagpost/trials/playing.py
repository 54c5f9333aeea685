"""Playing a snapshot's game in a scratch copy."""

from flagpost import api
from flagpost.base.paths import ROOT, ProjectPath, printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime.open_project import OpenProject
from flagpost.store.trees import View
from flagpost.trials import copies, godot
from flagpost.trials.running import run

_WAIT_FOR_LAST_GAME = 6.0  # enough for one that has been told to end


def games(view: View) -> list[ProjectPath]:
    """Return the folders that can be played. Raises FlagpostError if there are none."""
    if found := godot.folders(view):
        return found
    raise FlagpostError(
        "Only a Godot project can be played, and this checkpoint has none. For another engine, "
        "`flagpost export ID FOLDER` writes a copy that you can open there."
    )


def _choose(view: View, wanted: ProjectPath | None) -> ProjectPath:
    found = games(view)
    if wanted is None and (len(found) == 1 or found[0] == ROOT):
        return found[0]
    if wanted is not None and wanted in found:
        return wanted
    names = ", ".join(printable(folder or ".") for folder in found)
    raise FlagpostError(f"Choose one of this checkpoint's games with --game: {names}.")


def play(
    project: OpenProject, view: View, task: Task, game: ProjectPath | None = None
) -> api.Played:
    """Import and run a game until it is closed, or the task is cancelled."""
    folder = _choose(view, game)
    command = godot.command(project)
    with copies.lend(project, view, task, "play", wait=_WAIT_FOR_LAST_GAME) as copy:
        godot.import_assets(command, copy, folder, task, low_priority=False)
        task.emit(api.PlayStarted(copy.left_out))
        ran = run([*command, "--path", str(copy.folder / folder)], copy, task, low_priority=False)
    return api.Played(ran.status or 0, ran.output, copy.left_out)
