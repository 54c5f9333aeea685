"""Reading the versions of one file with the engine whose kind it is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene import godot, godot_config, style, unity
from flagpost.formats.scene.engine import Engine
from flagpost.formats.scene.objects import MAX_SIZE, Scene, Unreadable
from flagpost.formats.scene.style import Style
from flagpost.formats.scene.version import Version

ENGINES: tuple[Engine[Any], ...] = (godot, unity, godot_config)

_BEGINNING = 4096  # bytes, which tell a file's kind


class SceneFile(NamedTuple):
    """One version of a file, read. A version that does not exist has no engine and no objects."""

    engine: Engine[Any] | None
    scene: Scene
    style: Style


def engine_for(data: bytes) -> Engine[Any] | None:
    """Return the engine that a file's first lines belong to."""
    text, _ = style.decode(data[:_BEGINNING])
    return next((engine for engine in ENGINES if engine.recognises(text)), None)


def check_size(size: int) -> None:
    """Raise Unreadable if a file of this size is too large to read."""
    if size > MAX_SIZE:
        raise Unreadable(f"it is larger than {MAX_SIZE >> 20} MiB")


def read(
    data: bytes, find_asset: FindAsset, task: Task, like: SceneFile | None = None
) -> SceneFile:
    """Read a file, which is quicker `like` another version of it. Raises Unreadable."""
    check_size(len(data))
    if b"\0" in data:
        raise Unreadable("it is not UTF-8 text")
    text, saved_as = style.decode(data)
    if not data:
        return SceneFile(None, Scene([]), saved_as)
    if (engine := engine_for(data)) is None:
        raise Unreadable("it does not begin as a Godot or Unity file does")
    known = like.scene if like and like.engine is engine else None
    return SceneFile(engine, engine.read(text, find_asset, task, known), saved_as)


def read_all(contents: Sequence[bytes], find_asset: FindAsset, task: Task) -> list[SceneFile]:
    """Read several versions of one file. Raises Unreadable."""
    first = read(contents[0], find_asset, task)
    return [first, *(read(data, find_asset, task, first) for data in contents[1:])]


def versions(files: Sequence[SceneFile], task: Task) -> list[Version]:
    """Match the objects of each later version to the first one's. Raises Unreadable."""
    first, *later = files
    if len({each.engine for each in files if each.engine}) > 1:
        raise Unreadable("its versions are different kinds of file")
    found = [Version.first(first.scene)]
    for number, each in enumerate(later):
        if each.scene.shares_tree(first.scene):
            found.append(Version(each.scene, found[0].ids))
            continue
        both_exist = first.engine and each.engine
        old_keys = both_exist.pair(first.scene, each.scene, task) if both_exist else {}
        found.append(Version.later(each.scene, old_keys, str(number)))
    return found


def spelled_like(
    file: SceneFile, version: Version, later: Version, find_asset: FindAsset, task: Task
) -> SceneFile:
    """Return a file with the spelling that the engine gave a later version by saving it."""
    shared = {key: later.objects[id_] for key, id_ in version.ids.items() if id_ in later.objects}
    if file.engine and (text := file.scene.respelled(shared)):
        return file._replace(scene=file.engine.read(text, find_asset, task, file.scene))
    return file
