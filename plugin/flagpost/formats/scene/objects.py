"""A scene as any engine has it: objects in a tree, with fields that may refer to others."""

import re
from dataclasses import dataclass, field

MAX_DEPTH = 100
MAX_PATH = 300  # characters; a longer path keeps its end
REFERENCE = re.compile("\0([^\0]*)\0")


class Unreadable(Exception):
    """The text is not a scene that Flagpost can read."""


@dataclass(eq=False)
class SceneObject:
    """A node, resource, game object or component, with its fields as text."""

    key: str  # unique within one file
    name: str
    type: str
    parent: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    lasting_id: str = ""  # one that the engine keeps through a rename, if it has any
    rank: int | None = None  # its place among its siblings, where that matters


def reference(key: str) -> str:
    """Return the text by which a field refers to an object.

    It cannot be confused with a value, as text that has a NUL is never parsed.
    """
    return f"\0{key}\0"


class Scene:
    """The objects of one file, by key, by parent and by path."""

    def __init__(self, objects: list[SceneObject]) -> None:
        self.objects = {scene_object.key: scene_object for scene_object in objects}
        self.children: dict[SceneObject | None, list[SceneObject]] = {}
        for scene_object in self.objects.values():
            self.children.setdefault(self.parent(scene_object), []).append(scene_object)
        self.paths: dict[SceneObject, str] = {}  # each after its parent
        level = [(root, root.name) for root in self.children.get(None, [])]
        for _ in range(MAX_DEPTH):
            self.paths.update(level)
            level = [
                (child, f"{path}/{child.name}"[-MAX_PATH:])
                for parent, path in level
                for child in self.children.get(parent, [])
            ]
        if len(self.paths) != len(objects):  # too deep, in a circle, or one key for two
            raise Unreadable

    def parent(self, scene_object: SceneObject) -> SceneObject | None:
        return self.objects.get(scene_object.parent or "")
