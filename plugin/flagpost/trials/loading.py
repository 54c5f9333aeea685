"""Having the user's Godot load a copy of a snapshot, and remembering its errors."""

import json
import os
import re
from pathlib import Path

import msgspec

from flagpost import checks
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath, join, printable
from flagpost.base.task import Task
from flagpost.base.values import Problem
from flagpost.checks.cache import Cache, open_cache
from flagpost.checks.files import Files
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.trees import View
from flagpost.trials import copies, godot, godot_errors
from flagpost.trials.copies import Copy, Purpose
from flagpost.trials.running import Ran, run

LOAD_SECONDS = 300
_VERSION_SECONDS = 60
# In the order of loading. A shader's error names no file, so nothing may load it earlier.
_ENDINGS = (".gdshader", ".shader", ".gd", ".tres", ".res", ".tscn", ".scn")
_OVERRIDES = b"\n[application]\nrun/disable_stderr=false\n"
_NAMED_FILE = re.compile(r"res://([^\"':]+?\.\w+)(?=[\"'):]|\.?(?:\s|$))")


class NoVerdict(FlagpostError):
    """Godot could not tell whether this state of the project loads."""


def errors(
    project: OpenProject, view: View, task: Task, purpose: Purpose = "background"
) -> list[Problem]:
    """Return the errors of loading a stored view. Each tree is loaded once by each Godot."""
    program = godot.command(project)
    folders = godot.folders(view)
    if not folders:
        return []
    stamp = os.stat(program[0])
    key = f"load\0{program!a}\0{stamp.st_size}\0{stamp.st_mtime_ns}\0".encode() + view.manifest.tree
    if (known := _recall(project, key)) is not None:
        return known
    found = []
    with copies.lend(project, view, task, purpose) as copy:
        files = Files(TreeReader(project, None, view), Cache(None), task)
        for folder in folders:
            for error in _load(program, copy, folder, task):
                if not _is_about_what_was_left_out(error, files, copy, folder):
                    found.append(Problem(join(folder, error.path), error.line, error.text))
    _remember(project, key, sorted(found))
    return sorted(found)


def check_turn(project: OpenProject, before: View, after: View, task: Task) -> None:
    """Load both sides of a turn, and remember the errors that it brought."""
    found = errors(project, after, task)
    new = checks.new_problems(errors(project, before, task), found) if found else []
    _remember(project, _turn_key(before, after), new)


def of_turn(project: OpenProject, before: View, after: View) -> list[Problem] | None:
    """Return the errors that a turn brought, or None if it was not checked. It runs nothing."""
    return _recall(project, _turn_key(before, after))


def combined(references: list[Problem], loaded: list[Problem]) -> list[Problem]:
    """Join broken references and Godot's errors, without saying one thing twice."""
    paths = {each.path for each in references}
    lines = {(each.path, each.line) for each in references}

    def is_told(error: Problem) -> bool:
        if error.line and error.path.endswith(".gd"):
            return (error.path, error.line) in lines
        return error.path in paths

    together = godot_errors.causes([*references, *(each for each in loaded if not is_told(each))])
    return sorted({*references, *together})


def _turn_key(before: View, after: View) -> bytes:
    return b"load turn\0" + before.manifest.tree + after.manifest.tree


def _recall(project: OpenProject, key: bytes) -> list[Problem] | None:
    with open_cache(project.store) as cache:
        if (cached := cache.get(key)) is not None:
            with log_and_continue("A cached load was damaged", ValueError, msgspec.DecodeError):
                return msgspec.msgpack.decode(cached, type=list[Problem])
    return None


def _remember(project: OpenProject, key: bytes, problems: list[Problem]) -> None:
    with open_cache(project.store) as cache:
        cache.put(key, msgspec.msgpack.encode(problems))


def _load(program: list[str], copy: Copy, folder: ProjectPath, task: Task) -> list[Problem]:
    """Import and load one game of a copy."""
    game = copy.folder / folder
    if any(game.glob("*.csproj")):
        raise NoVerdict("Godot cannot load a copy of a C# project, since it is not built there.")
    major = "3" if godot.is_godot_3(game) else "4"
    version = run([*program, "--version"], copy, task, seconds=_VERSION_SECONDS).output
    if not re.search(rf"(?m)^{major}\.\d", version):
        raise NoVerdict(
            f"This project is for Godot {major}, and {printable(program[0])} is not that. "
            "Name the right program in Preferences, or with "
            "`flagpost config set --project godot.command PATH`."
        )
    if godot.import_assets(program, copy, folder, task).status is None:
        raise NoVerdict("Godot did not finish importing the assets in time.")
    task.begin("loading")
    script = copy.user_data / "load.gd"
    listing = f"\nconst FILES = {json.dumps(_loadable(game), ensure_ascii=False)}\n"
    source = (home.resource("trials") / "load.gd").read_bytes()
    script.write_bytes(source + listing.encode(errors="replace"))
    with (game / "override.cfg").open("ab") as overrides:
        overrides.write(_OVERRIDES)
    unseen = ["--no-window", "--audio-driver", "Dummy"] if major == "3" else ["--headless"]
    arguments = [*program, "--path", str(game), *unseen, "--fixed-fps", "60", "-s", str(script)]
    return _verdict(run(arguments, copy, task, seconds=LOAD_SECONDS), game)


def _verdict(ran: Ran, game: Path) -> list[Problem]:
    reached = godot_errors.last_mark(ran.output)
    found = godot_errors.errors(ran.output.replace(f"{game.as_posix()}/", "res://"))
    if reached == "end" or (reached == "run" and ran.status == 0):  # a game may quit at once
        return found
    if reached == "run" and ran.status is not None:
        return [*found, Problem("project.godot", 0, "Godot crashed as the main scene started.")]
    doing = {"": "opening the project", "run": "starting the main scene"}.get(
        reached, f"loading {printable(reached)}"
    )
    if ran.status is None:
        raise NoVerdict(f"Godot was still {doing} after {LOAD_SECONDS} seconds, and was ended.")
    raise NoVerdict(f"Godot stopped while {doing}.")


def _loadable(game: Path) -> list[str]:
    """Return the `res://` paths of the shaders, scripts, resources and scenes that Godot sees."""
    found = []
    for folder, below, names in os.walk(game):
        if Path(folder) != game and {".gdignore", "project.godot"}.intersection(names):
            below.clear()
            continue
        below[:] = [name for name in below if not name.startswith(".")]
        for name in names:
            if name.endswith(_ENDINGS) and not name.startswith("."):
                found.append(Path(folder, name).relative_to(game))
    found.sort(key=lambda path: (_ENDINGS.index(path.suffix), path))
    return [f"res://{path.as_posix()}" for path in found]


def _is_about_what_was_left_out(
    error: Problem, files: Files, copy: Copy, folder: ProjectPath
) -> bool:
    """Return whether an error names a file that the project may have, but the copy has not."""
    named = (join(folder, path) for path in _NAMED_FILE.findall(error.text))
    return any(
        not (files.is_absent(path) or os.path.exists(copy.folder / path))
        for path in named
        if ".godot/" not in path and ".import/" not in path
    )
