"""The two versions of a file that is read as objects."""

from typing import NamedTuple

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import ObjectChange
from flagpost.formats import scene
from flagpost.formats.format import FindAsset
from flagpost.formats.registry import format_of
from flagpost.formats.scene import diff, files
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.trees import Entry, Kind


class FileVersion(NamedTuple):
    """A path at one end of a span. `entry` is None where it is not a plain file there."""

    reader: TreeReader
    path: ProjectPath
    entry: Entry | None

    @classmethod
    def at(cls, reader: TreeReader, path: ProjectPath) -> "FileVersion":
        entry = reader.view.entry(path)
        return cls(reader, path, entry if entry and entry.kind == Kind.FILE else None)

    def read(self) -> bytes:
        return b"".join(self.reader.pieces(self.path, self.entry)) if self.entry else b""


class ScenePair(NamedTuple):
    """A file before and after, which may be a scene."""

    old: FileVersion
    new: FileVersion

    @property
    def size(self) -> int:
        """The size of the larger version."""
        return max(each.entry.size if each.entry else 0 for each in self)

    def is_scene(self) -> bool:
        """Return whether its name or its first bytes say that it is read as objects."""
        beginnings = [each.reader.beginning(each.path, each.entry) for each in self if each.entry]
        found = format_of(self.new.path, *beginnings)
        if found is scene.SETTINGS_FORMAT:  # other programs use the same endings
            return any(map(files.engine_for, beginnings))
        return bool(beginnings) and found is scene.FORMAT

    def changes(self, find_asset: FindAsset, task: Task) -> list[ObjectChange]:
        """Compare the versions, well past what a window shows. Raises Unreadable."""
        files.check_size(self.size)
        return scene.changes(self.old.read(), self.new.read(), find_asset, task, diff.FOR_A_LIST)
