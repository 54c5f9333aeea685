"""Unity's YAML assets and .meta files. This package provides the functions of `engine.Engine`."""

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.unity.document import recognises
from flagpost.formats.scene.unity.pairing import pair
from flagpost.formats.scene.unity.tree import UnityScene, problems
from flagpost.formats.scene.unity.writer import write

__all__ = ["pair", "problems", "read", "recognises", "write"]


def read(
    text: str, find_asset: FindAsset, task: Task, like: UnityScene | None = None
) -> UnityScene:
    """Read a file into its objects. Raises Unreadable."""
    return UnityScene(text, find_asset, task, like)
