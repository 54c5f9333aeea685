"""Every target, by the name that `flagpost setup` takes."""

from pathlib import Path

from flagpost import api
from flagpost.agents import TERMINAL_AGENTS
from flagpost.setup import files
from flagpost.setup.add_on import AddOn
from flagpost.setup.blender import Blender
from flagpost.setup.desktop import Desktop
from flagpost.setup.godot import Godot
from flagpost.setup.hooks import Hooks
from flagpost.setup.plugin import Plugin
from flagpost.setup.target import Target
from flagpost.setup.unity import Unity

ADD_ONS: dict[str, AddOn] = {"godot": Godot(), "blender": Blender(), "unity": Unity()}
HOOKS = {
    name: (Plugin if agent.hooks.layout == "plugin" else Hooks)(name, agent.title, agent.hooks)
    for name, agent in TERMINAL_AGENTS.items()
    if agent.hooks
}
TARGETS: dict[str, Target] = {**ADD_ONS, **HOOKS, "desktop": Desktop()}


def target_names() -> str:
    """Return every target's name, as in "a, b or c"."""
    *others, last = TARGETS
    return f"{', '.join(others)} or {last}"


def set_up_without_project(target: Target, *, remove: bool) -> api.SetupResult:
    """Install or remove a target that needs no project."""
    folder = Path.home()
    changes = files.pending_changes(target.remove(folder) if remove else target.install(folder))
    for file, data in changes.items():
        files.write_file(file, data)
        if data is None:  # an application on macOS is a folder
            files.remove_empty_parents(file, folder / "Applications")
        elif data.startswith(b"#!"):
            file.chmod(0o755)
    next_step = "" if remove else target.next_step
    return api.SetupResult(target.title, [str(file) for file in changes], next_step)
