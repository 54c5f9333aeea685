"""Finding which object of an old scene became which object of a new one."""

from collections.abc import Callable, Container, Hashable

from flagpost.base.task import Task
from flagpost.formats.scene.objects import REFERENCE, Scene, SceneObject


class Pairing:
    """The objects that two versions of a scene share. None, above the roots, pairs with None."""

    def __init__(self, old: Scene, new: Scene, task: Task) -> None:
        self._old, self._new, self._task = old, new, task
        self.became: dict[SceneObject | None, SceneObject | None] = {None: None}
        self.was: dict[SceneObject | None, SceneObject | None] = {None: None}
        # From the surest sign to the weakest. An id alone proves little: ids get renumbered.
        self._pair_by(_id_and_path)
        self._pair_children(None, None)
        for signature in (_id, _name, _is_root, _content):
            self._pair_by(signature)

    def _pair(self, before: SceneObject, after: SceneObject) -> None:
        self.became[before] = after
        self.was[after] = before

    def _pair_by(self, signature: Callable[[SceneObject, Scene], Hashable]) -> None:
        """Pair the objects whose signature is unique on each side, and then their children."""

        def unpaired(scene: Scene, paired: Container[object]) -> dict[Hashable, list[SceneObject]]:
            groups: dict[Hashable, list[SceneObject]] = {}
            for each in scene.paths:
                if each not in paired and (key := signature(each, scene)):
                    groups.setdefault(key, []).append(each)
            return groups

        old, new = unpaired(self._old, self.became), unpaired(self._new, self.was)
        unique = [key for key in old if len(old[key]) == len(new.get(key, ())) == 1]
        for key in unique:
            self._pair(old[key][0], new[key][0])
        for key in unique:
            self._pair_children(old[key][0], new[key][0])

    def _pair_children(self, before: SceneObject | None, after: SceneObject | None) -> None:
        """Pair children of the same name and type, in their order."""
        self._task.check()
        waiting: dict[tuple[str, str], list[SceneObject]] = {}
        for child in reversed(self._old.children.get(before, [])):
            if child not in self.became:
                waiting.setdefault((child.name, child.type), []).append(child)
        for child in self._new.children.get(after, []):
            if child not in self.was and (alike := waiting.get((child.name, child.type))):
                partner = alike.pop()
                self._pair(partner, child)
                self._pair_children(partner, child)


# Signatures. Each returns something false for an object that it does not apply to.


def _id_and_path(each: SceneObject, scene: Scene) -> Hashable:
    return (each.lasting_id, each.type, scene.paths[each]) if each.lasting_id else None


def _id(each: SceneObject, _scene: Scene) -> Hashable:
    return (each.lasting_id, each.type) if each.lasting_id else None


def _name(each: SceneObject, _scene: Scene) -> Hashable:
    return None if each.rank is None else (each.name, each.type)


def _is_root(each: SceneObject, _scene: Scene) -> Hashable:
    return each.parent is None and each.key == "."


def _content(each: SceneObject, scene: Scene) -> Hashable:
    if each.rank is None:
        return None
    fields = tuple((name, REFERENCE.sub("", value)) for name, value in sorted(each.fields.items()))
    return each.type, fields, tuple(child.type for child in scene.children.get(each, []))
