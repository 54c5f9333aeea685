"""Making files be as a target wants them."""

import contextlib
import os
import stat
import sys
import tempfile
import time
from pathlib import Path

from flagpost import disk
from flagpost.base import codec
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.setup.target import Files


def differing(files: Files) -> Files:
    def present(file: Path) -> bytes | None:
        return file.read_bytes() if file.is_file() else None

    return {file: data for file, data in files.items() if present(file) != data}


def write(files: Files, root: Path | None) -> None:
    """In the given order, so a target lists last the file that switches its add-on on."""

    def inside(path: Path) -> bool:
        return root is not None and path.is_relative_to(root)

    for file in files:
        if inside(file) and os.path.realpath(file) != str(file):
            raise FlagpostError(f"{file} is behind a link, and Flagpost follows none.")
    for file, data in files.items():
        if data is None:
            disk.remove(file)
            with contextlib.suppress(OSError):  # at the first folder that holds something else
                for folder in file.parents:
                    own = folder.name.startswith("flagpost") and folder == file.parent
                    if folder == root or not (own or inside(folder)):
                        break
                    disk.remove_folder(folder)
        else:
            mode = disk.mode_of(file)
            file.parent.mkdir(parents=True, exist_ok=True)
            disk.write_atomically(file, data)
            disk.set_mode(file, 0o644 if mode is None else stat.S_IMODE(mode))


def keep_copies(files: Files, name: str) -> None:
    """Copies what writing these files would replace or remove into the data folder."""
    if present := [file for file in files if file.is_file()]:
        prefix = time.strftime(f"{name}-%Y-%m-%d-")
        kept = Path(tempfile.mkdtemp(prefix=prefix, dir=home.private_folder("replaced")))
        top = os.path.commonpath([file.parent for file in present])
        for file in present:
            copy = kept / file.relative_to(top)
            disk.make_folders(copy.parent)
            disk.write_atomically(copy, file.read_bytes())


def launch_command(verb: str = "open") -> list[str]:
    """Runs a command of Flagpost's, with no console behind it on Windows."""
    windowless = Path(sys.executable).with_name("pythonw.exe")
    python = str(windowless) if windowless.is_file() else sys.executable
    return [python, "-P", "-m", "flagpost", verb]


def announce_launcher() -> None:
    """How an add-on opens Flagpost. It is outside projects, none of which may name a command."""
    launcher = {"command": launch_command(), "dock": launch_command("dock")}
    disk.make_folders(home.data_folder())
    disk.write_atomically(home.data_folder() / "launcher.json", codec.dumps(launcher))


def mend_launcher() -> None:
    """Writes the launcher if a dock cannot use it, as when the add-on came from a teammate."""
    try:
        launcher = (home.data_folder() / "launcher.json").read_bytes()
        usable = os.path.isfile(codec.loads(launcher, dict[str, list[str]])["dock"][0])
    except (OSError, ValueError, LookupError):
        usable = False
    if not usable:
        announce_launcher()
