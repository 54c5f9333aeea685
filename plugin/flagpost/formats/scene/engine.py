"""What an engine's kind of file has to provide, to be compared and merged by object."""

from collections.abc import Collection, Mapping
from typing import Protocol, TypeVar

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.merged import MergedScene
from flagpost.formats.scene.objects import Scene

S = TypeVar("S", bound=Scene)


class Engine(Protocol[S]):
    """A module that reads and writes one syntax.

    Its text has no byte order mark and ends in a line feed. It holds carriage returns only where
    the file mixes its line ends.
    """

    def recognises(self, text: str) -> bool:
        """Return whether a file with this beginning is of its kind."""

    def read(self, text: str, find_asset: FindAsset, task: Task, like: S | None = None) -> S:
        """Read a file, in a time that grows with its length. Raises Unreadable.

        `like` is another version of it. That saves reading what they share, and changes no result.
        """

    def pair(self, old: S, new: S, task: Task) -> Mapping[str, str]:
        """Return the old key of each object that both versions have, by its new key."""

    def write(self, ours: S, theirs: S, merged: MergedScene) -> str:
        """Return our text with the merged objects spliced in, and all other lines as they were."""

    def problems(self, scene: S) -> Collection[str]:
        """Return what would stop the engine from loading a scene whole, each after "because"."""
