"""A scene as any engine has it: things in a tree, with fields that may refer to other things."""

import re
from dataclasses import dataclass, field

MAX_DEPTH = 100
REFERENCE = re.compile("\0([^\0]*)\0")


class Unreadable(Exception):
    pass


@dataclass(eq=False)
class SceneObject:
    key: str  # unique within one file
    name: str
    type: str
    parent: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    lasting_id: str = ""  # one that the engine keeps through a rename, if it has any
    rank: int | None = None  # its place among its siblings, where that matters


def reference(key: str) -> str:
    """How a field's text refers to a thing. Text that has a NUL is never parsed."""
    return f"\0{key}\0"


class Scene:
    def __init__(self, objects: list[SceneObject]) -> None:
        self.objects = {scene_object.key: scene_object for scene_object in objects}
        self.children: dict[SceneObject | None, list[SceneObject]] = {}
        for scene_object in self.objects.values():
            self.children.setdefault(self.parent(scene_object), []).append(scene_object)
        self.paths: dict[SceneObject, str] = {}  # each after its parent
        level = [(scene_object, scene_object.name) for scene_object in self.children.get(None, [])]
        for _ in range(MAX_DEPTH):
            self.paths.update(level)
            level = [
                (c, f"{path}/{c.name}"[-300:])
                for t, path in level
                for c in self.children.get(t, [])
            ]
        if len(self.paths) != len(objects):  # too deep, in a circle, or one key for two
            raise Unreadable

    def parent(self, scene_object: SceneObject) -> SceneObject | None:
        return self.objects.get(scene_object.parent or "")
