"""Writing the files that a target asks for, and the launcher that add-ons start Flagpost with."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

from flagpost import disk
from flagpost.base import codec
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.setup.target import Files


def pending_changes(files: Files) -> Files:
    """Return those of the files that are not yet as they should be."""

    def present(file: Path) -> bytes | None:
        return file.read_bytes() if file.is_file() else None

    return {file: data for file, data in files.items() if present(file) != data}


def write(files: Files, root: Path) -> None:
    """Write and remove files for a project, following no link inside it.

    The order is kept, so a target lists last the file that switches its add-on on.
    """
    for file in files:
        if file.is_relative_to(root) and os.path.realpath(file) != str(file):
            raise FlagpostError(f"{file} is behind a link, and Flagpost follows none.")
    for file, data in files.items():
        write_file(file, data)
        if data is None:
            remove_empty_parents(file, root)


def write_file(file: Path, data: bytes | None) -> None:
    """Give a file this content and keep its mode, or remove it for None."""
    if data is None:
        disk.remove(file)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    disk.write_atomically(file, data, private=False)


def remove_empty_parents(file: Path, root: Path) -> None:
    """Remove the folders that a removal has emptied. Outside the project, only Flagpost's goes."""
    with contextlib.suppress(OSError):  # at the first folder that holds something else
        for folder in file.parents:
            is_add_on = folder == file.parent and folder.name.startswith("flagpost")
            if folder == root or not (is_add_on or folder.is_relative_to(root)):
                break
            disk.remove_folder(folder)


def keep_copies(files: Files, name: str) -> None:
    """Copy what writing these files would replace or remove into the data folder."""
    if present := [file for file in files if file.is_file()]:
        prefix = time.strftime(f"{name}-%Y-%m-%d-")
        kept = Path(tempfile.mkdtemp(prefix=prefix, dir=home.private_folder("replaced")))
        top = os.path.commonpath([file.parent for file in present])
        for file in present:
            copy = kept / file.relative_to(top)
            disk.make_folders(copy.parent)
            disk.write_atomically(copy, file.read_bytes())


def launch_command(verb: str = "open") -> list[str]:
    """Return the command line for one of Flagpost's verbs, with no console on Windows."""
    windowless = Path(sys.executable).with_name("pythonw.exe")
    python = str(windowless) if windowless.is_file() else sys.executable
    return [python, "-P", "-m", "flagpost", verb]


def write_launcher() -> None:
    """Write the launcher, which tells an add-on how to open Flagpost.

    It is outside projects, none of which may name a command.
    """
    launcher = {"command": launch_command(), "dock": launch_command("dock")}
    disk.make_folders(home.data_folder())
    disk.write_atomically(home.data_folder() / "launcher.json", codec.dumps(launcher))


def repair_launcher() -> None:
    """Write the launcher if a dock cannot use it, as when the add-on came from a teammate."""
    try:
        launcher = (home.data_folder() / "launcher.json").read_bytes()
        usable = os.path.isfile(codec.loads(launcher, dict[str, list[str]])["dock"][0])
    except (OSError, ValueError, LookupError):  # missing, or from an older Flagpost
        usable = False
    if not usable:
        write_launcher()
