"""What installing and uninstalling do to every project. A download runs this once unpacked."""

import os
from pathlib import Path

import psutil

from flagpost.api import Setup
from flagpost.base.without_numpy import block_numpy
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.errors import Cancelled, FlagpostError
from flagpost.machine import home, registry
from flagpost.service import address, control
from flagpost.setup import files
from flagpost.setup.targets import HOOKS, TARGETS, set_up_without_project


def _hooked() -> list[tuple[Path, str]]:
    """Return each project and assistant whose hooks record into this data folder."""
    roots = [Path(record.root) for record in registry.records()]
    return [(root, name) for root in roots for name in HOOKS if HOOKS[name].records_here(root)]


def _set_up_hooks(root: Path, name: str, *, remove: bool) -> list[str]:
    """Install or remove hooks, and return the files that changed."""
    try:
        return call(root, Setup(name, remove)).changed
    except Cancelled:
        raise
    except FlagpostError:  # it is busy, or its history is away, so a copy stands in for a snapshot
        target = HOOKS[name]
        wanted = files.pending_changes(target.remove(root) if remove else target.install(root))
        files.keep_copies(wanted, name)
        files.write(wanted, root)
        return [str(file) for file in wanted]


def is_in_use(program: Path) -> bool:
    """Return whether anything runs from a folder, apart from services and what they started."""
    running = [
        process.info
        for process in psutil.process_iter(["pid", "ppid", "exe", "cmdline"])
        if process.pid != os.getpid() and Path(process.info["exe"] or "").is_relative_to(program)
    ]
    services = {each["pid"] for each in running if "flagpost.service" in (each["cmdline"] or [])}
    return any(not services & {each["pid"], each["ppid"]} for each in running)


def stop_services() -> None:
    """Stop the services of every project and version."""
    for root in {service.root for service in address.list_announced(home.data_folder())}:
        control.stop(Path(root))


def take_over() -> list[str]:
    """Point what another installation set up at this one, and return what to tell the user."""
    if (home.data_folder() / "launcher.json").exists():
        files.write_launcher()
    if TARGETS["desktop"].is_installed(Path.home()):
        set_up_without_project(TARGETS["desktop"], remove=False)
    notes = []
    for root, name in _hooked():
        if HOOKS[name].runs_another_python(root):
            try:
                _set_up_hooks(root, name, remove=False)
                notes.append(f"The hooks in {root} now run this Flagpost. {HOOKS[name].next_step}")
            except (FlagpostError, OSError) as error:
                notes.append(f"Run `flagpost setup {name}` in {root}: {error}")
    return notes


def withdraw() -> tuple[list[str], list[str]]:
    """Remove the hooks, the menu entry and the launcher.

    Returns the files that changed, and a sentence for each that still has hooks.
    """
    changed, problems = [], []
    for root, name in _hooked():
        try:
            changed += _set_up_hooks(root, name, remove=True)
        except Cancelled:
            raise
        except (FlagpostError, OSError) as error:
            problems.append(f"Take Flagpost's hooks out of {root / HOOKS[name].settings}: {error}")
    changed += set_up_without_project(TARGETS["desktop"], remove=True).changed
    (home.data_folder() / "launcher.json").unlink(missing_ok=True)
    return changed, problems


if __name__ == "__main__":
    block_numpy()
    Console().note(*take_over())
