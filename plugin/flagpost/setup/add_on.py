"""An installed copy of an editor's add-on, compared with the one that this Flagpost ships."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from flagpost.machine import home
from flagpost.setup.target import Files, Target, resource_files

# Editors write these beside each file, and may rewrite one that was shipped.
_SIDECARS = (".uid", ".meta", ".import")
_SCRIPTS = (".gd", ".py", ".cs")
_VERSION = re.compile(rb'(?m)^[ \t"_]*version["_]*\s*[=:]\s*"(\d{1,9}(?:\.\d{1,9})*)')


@dataclass(frozen=True)
class Copy:
    """One place where an add-on is, or would be, installed.

    `resource` names the shipped add-on, and `manifest` the file that declares its version.
    """

    resource: str
    folder: Path
    manifest: str

    def exists(self) -> bool:
        return (self.folder / self.manifest).is_file()

    def is_newer(self) -> bool:
        """Return whether it declares a later version than the shipped one."""
        shipped = home.resource(self.resource) / self.manifest
        return _read_version(self.folder / self.manifest) > _read_version(shipped)

    def differs(self) -> bool:
        """Return whether it differs from the shipped one in more than sidecars."""
        return any(file.suffix not in _SIDECARS for file in self.changes_needed())

    def written_at(self) -> float:
        """Return when its latest script was written."""
        return max((script.stat().st_mtime for script in self._scripts()), default=0)

    def changes_needed(self) -> Files:
        """Return the changes that make it the shipped one.

        The manifest is last, since it switches an add-on on. A script of another version is
        removed, as it may stop the whole project from compiling.
        """
        shipped = resource_files(self.resource, self.folder)
        files: Files = {}
        for script in self._scripts():
            if script not in shipped:
                sidecars = (script.with_name(script.name + ending) for ending in _SIDECARS)
                files |= dict.fromkeys([script, *filter(Path.is_file, sidecars)])
        for file in sorted(shipped, key=lambda file: file == self.folder / self.manifest):
            if file.suffix == ".uid" and file.exists():
                continue  # Godot knows the script by this id, whichever it is
            if not _has_text(file, shipped[file] or b""):
                files[file] = shipped[file]
        return files

    def _scripts(self) -> list[Path]:
        found = sorted(self.folder.rglob("*"))
        # macOS keeps a file's attributes in "._name" on disks that cannot hold them.
        return [f for f in found if f.suffix in _SCRIPTS and f.name[0] != "." and f.is_file()]


class AddOn(Target, Protocol):
    """A target that is an editor's add-on, and so can be compared with the shipped one."""

    def copies(self, folder: Path) -> list[Copy]:
        """Return where the add-on belongs, whether or not it is there."""


def _has_text(file: Path, data: bytes) -> bool:
    """Return whether a file has this text, with whichever line ends Git gave it."""
    lines = data.replace(b"\r\n", b"\n")
    return file.is_file() and file.read_bytes().replace(b"\r\n", b"\n") == lines


def _read_version(manifest: Path) -> tuple[int, ...]:
    found = _VERSION.search(manifest.read_bytes())
    return tuple(map(int, found[1].split(b"."))) if found else ()
