"""Unity's YAML assets and .meta files. This package provides the functions of `engine.Engine`."""

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.merged import MergedScene
from flagpost.formats.scene.unity import same_tree, writer
from flagpost.formats.scene.unity.document import recognises
from flagpost.formats.scene.unity.pairing import pair
from flagpost.formats.scene.unity.tree import UnityScene, problems

__all__ = ["pair", "problems", "read", "recognises", "write"]


def read(
    text: str, find_asset: FindAsset, task: Task, like: UnityScene | None = None
) -> UnityScene:
    """Read a file into its objects. Raises Unreadable."""
    edited = like and same_tree.read(text, find_asset, task, like)
    return edited or UnityScene(text, find_asset, task, like)


def write(ours: UnityScene, theirs: UnityScene, merged: MergedScene) -> str:
    """Return our text with the merged objects spliced in."""
    if merged.only_fields:
        return same_tree.write(ours, merged)
    return writer.write(ours, theirs, merged)
