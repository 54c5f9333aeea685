"""TO BE WRITTEN: this package's __init__ provides the functions of `engine.Engine`."""

from collections.abc import Collection, Mapping

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.merged import MergedScene
from flagpost.formats.scene.objects import Scene


def recognises(text: str) -> bool:
    return False


def read(text: str, find_asset: FindAsset, task: Task) -> Scene:
    raise NotImplementedError


def pair(old: Scene, new: Scene, task: Task) -> Mapping[str, str]:
    raise NotImplementedError


def write(ours: Scene, theirs: Scene, merged: MergedScene) -> str:
    raise NotImplementedError


def problems(scene: Scene) -> Collection[str]:
    raise NotImplementedError
