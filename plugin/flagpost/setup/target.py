"""What something that can be set up must offer."""

from pathlib import Path
from typing import Protocol, TypeAlias

from flagpost.machine import home

# The bytes that each file should have, or None for a file that should not exist.
Files: TypeAlias = dict[Path, bytes | None]


class Target(Protocol):
    """`folder` is that of the engine's marker, or the project's root for an assistant.

    Nothing here writes. Both `install` and `remove` can be applied twice, and raise FlagpostError
    for a file that they cannot safely change.
    """

    title: str  # for an engine, the name in its profile
    next_step: str  # what the user does after installing, as a sentence

    def is_installed(self, folder: Path) -> bool: ...

    def install(self, folder: Path) -> Files: ...

    def remove(self, folder: Path) -> Files: ...


def resource_files(name: str, into: Path) -> Files:
    """A folder of `resources/`, as it would be when copied to another."""
    source = home.resource(name)
    files = (file for file in sorted(source.rglob("*")) if file.is_file())
    return {into / f.relative_to(source): f.read_bytes() for f in files if f.suffix != ".pyc"}


def absent(folder: Path) -> Files:
    """An add-on's own folder, emptied also of what its editor has generated there."""
    return dict.fromkeys(file for file in folder.rglob("*") if not file.is_dir())
