"""Where a restore's paths lie: which of their folders exist, and on which disk."""

import errno
import os
import stat
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ROOT, ProjectPath, ancestors, printable, split
from flagpost.workspace.roots import locate


def locate_unlinked(root: Path, path: ProjectPath) -> str:
    """Return a path's location. Raises NotADirectoryError if a folder above it is a link.

    Call it on each use, as a folder that has become a link would lead elsewhere.
    """
    location = locate(root, path)
    for folder in ancestors(path):
        if stat.S_ISLNK(disk.mode_of(location[: len(folder) - len(path)]) or 0):
            raise NotADirectoryError(errno.ENOTDIR, f"{printable(folder)} has become a link")
    return location


class Places:
    """One look at the project's folders. It follows no link, and remembers what it has seen."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._is_folder = {ROOT: True}
        self._names: dict[ProjectPath, set[str]] = {}
        self._volumes: dict[ProjectPath, object] = {}

    def is_folder(self, path: ProjectPath) -> bool:
        if path not in self._is_folder:
            above = self.is_folder(split(path)[0])
            self._is_folder[path] = above and disk.is_folder(locate(self._root, path))
        return self._is_folder[path]

    def names(self, folder: ProjectPath) -> set[str]:
        """Return the names in a folder, or none unless it exists in exactly this spelling."""
        if folder not in self._names:
            exists = folder == ROOT or (self.has(folder) and self.is_folder(folder))
            self._names[folder] = set(os.listdir(locate(self._root, folder)) if exists else ())
        return self._names[folder]

    def has(self, path: ProjectPath) -> bool:
        """Return whether a path exists in exactly this spelling, also on a case-blind disk."""
        folder, name = split(path)
        return name in self.names(folder)

    def folder_of(self, path: ProjectPath) -> ProjectPath:
        """Return the nearest folder above a path that exists."""
        return next(filter(self.is_folder, ancestors(path)), ROOT)

    def volume(self, folder: ProjectPath) -> object:
        """Return a value that two folders share if a file can be renamed between them."""
        if folder not in self._volumes:
            self._volumes[folder] = disk.volume(locate(self._root, folder))
        return self._volumes[folder]

    def base_of(self, path: ProjectPath) -> ProjectPath:
        """Return the folder whose `.flagpost` stages a path.

        That is the root or, on another disk, the outermost folder there that can be written.
        """
        folder = self.folder_of(path)
        if self.volume(folder) == self.volume(ROOT):
            return ROOT
        outward = [e for e in (folder, *ancestors(folder)) if self.volume(e) == self.volume(folder)]
        writable = (e for e in reversed(outward) if not disk.why_unwritable(locate(self._root, e)))
        return next(writable, folder)
