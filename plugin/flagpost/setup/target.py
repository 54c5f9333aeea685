"""What something that can be set up must offer."""

from pathlib import Path
from typing import Protocol, TypeAlias

from flagpost.machine import home

# The bytes that each file should have, or None for a file that should not exist.
Files: TypeAlias = dict[Path, bytes | None]


class Target(Protocol):
    """Something that `flagpost setup` installs: an add-on, an assistant's hooks or a menu entry.

    `folder` is that of the engine's marker, the project's root for an assistant, or the home folder
    for a target that needs no project.

    Nothing here writes. Both `install` and `remove` can be applied twice, and raise FlagpostError
    for a file that they cannot safely change.
    """

    title: str  # for an engine, the name in its profile
    next_step: str  # what the user does after installing, as a sentence
    needs_project: bool  # if not, it can be set up from any folder, and no snapshot is taken

    def is_installed(self, folder: Path) -> bool: ...

    def install(self, folder: Path) -> Files:
        """Return the files as they should be with Flagpost set up."""

    def remove(self, folder: Path) -> Files:
        """Return the files as they should be without Flagpost."""


def resource_files(name: str, into: Path) -> Files:
    """Return the files of a folder of `resources/`, as they would be when copied to another."""
    source = home.resource(name)
    files = (file for file in sorted(source.rglob("*")) if file.is_file())
    return {into / f.relative_to(source): f.read_bytes() for f in files if f.suffix != ".pyc"}


def removal_of(folder: Path) -> Files:
    """Return the removal of every file in an add-on's folder, also of what its editor made."""
    return dict.fromkeys(file for file in folder.rglob("*") if not file.is_dir())
