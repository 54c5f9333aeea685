"""Having Godot draw a scene at two moments, from the same camera."""

import re
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from flagpost.base.paths import ProjectPath, join, printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.trees import Kind
from flagpost.trials import copies, godot
from flagpost.trials.imported_copy import ImportedCopy
from flagpost.trials.running import run

SCRIPT = "godot/trials/draw_scene.gd"
SECONDS = 120  # for one picture, without the import

# Godot draws nothing without a window, so it gets the least obtrusive one.
_OVERRIDES = b"""
[application]
boot_splash/show_image=false
run/low_processor_mode=false

[display]
window/size/mode=0
window/size/no_focus=true
window/size/borderless=true
window/size/always_on_top=false
window/size/window_width_override=64
window/size/window_height_override=64
window/vsync/vsync_mode=0
"""
_ERROR = re.compile(r"(?m)^(?:SCRIPT )?ERROR: (.{1,300})")


class Subject(NamedTuple):
    """A scene's file at one moment."""

    reader: TreeReader
    path: ProjectPath


class Drawing(msgspec.Struct, frozen=True):
    """What a picture shows of the scene's space, or why there is no picture."""

    frame: list[float] = []
    problem: str = ""


def draw_both(
    program: list[str], old: Subject, new: Subject, folder: Path, task: Task
) -> list[str]:
    """Write old.png and new.png into a folder, and return for each why it is missing, or "".

    Raises FlagpostError where another try may go better, as when Godot ran out of time.
    """
    with closing(ImportedCopy(program, task)) as imported:
        draw = partial(_draw, program, imported, task)
        before = draw(old, [], folder / "old.png")
        after = draw(new, before.frame, folder / "new.png")
        if before.frame and len(after.frame) == len(before.frame) and after.frame != before.frame:
            before = draw(old, after.frame, folder / "old.png")  # the scene has grown
    return [before.problem, after.problem]


def _draw(
    program: list[str],
    imported: ImportedCopy,
    task: Task,
    subject: Subject,
    frame: list[float],
    picture: Path,
) -> Drawing:
    reader, path = subject
    entry = reader.view.entry(path)
    if entry is None or entry.kind != Kind.FILE:
        return Drawing(problem="no such file")
    games = [folder for folder in godot.folders(reader.view) if path.startswith(join(folder, ""))]
    if not games:
        return Drawing(problem="it is in no Godot project")
    copy = imported.at(reader, games[-1])
    game = copy.folder / games[-1]
    if godot.is_godot_3(game):
        return Drawing(problem="only Godot 4 scenes can be drawn")
    task.begin("drawing")
    scene = f"res://{path.removeprefix(join(games[-1], ''))}"
    drawing = _run_script(program, copy, game, scene, frame, task)
    if not drawing.problem:
        shutil.move(copy.user_data / "picture.png", picture)
    return drawing


def _run_script(
    program: list[str], copy: copies.Copy, game: Path, scene: str, frame: list[float], task: Task
) -> Drawing:
    with (game / "override.cfg").open("ab") as overrides:
        overrides.write(_OVERRIDES)
    job, answer, picture = (copy.user_data / name for name in ("job", "answer", "picture.png"))
    order = {"scene": scene, "frame": frame, "answer": str(answer), "picture": str(picture)}
    answer.unlink(missing_ok=True)
    job.write_bytes(msgspec.json.encode(order))
    options = ["--path", str(game), "--audio-driver", "Dummy", "--position", "0,0"]
    command = [*program, *options, "--script", str(home.resource(SCRIPT))]
    ran = run(command, copy, task, seconds=SECONDS, variables={"FLAGPOST_JOB": str(job)})
    errors = [printable(error) for error in _ERROR.findall(ran.output)]
    try:
        drawing = msgspec.json.decode(answer.read_bytes(), type=Drawing)
    except (FileNotFoundError, msgspec.DecodeError):
        if ran.status is None:
            raise FlagpostError(f"Godot did not draw the scene in {SECONDS} seconds.") from None
        said = f": {errors[0].rstrip('.')}" if errors else ""
        raise FlagpostError(f"Godot ended without drawing the scene{said}.") from None
    about_it = [error.rstrip(".") for error in errors if scene in error][:1]
    if drawing.problem == "empty" and not about_it:
        return Drawing(problem="nothing in it is visible at rest")
    if drawing.problem:
        return Drawing(problem=": ".join(["it does not load", *about_it]))
    return drawing
