"""Two versions of a scene, object by object."""

import itertools
import re
from collections.abc import Callable, Hashable, Iterator

from flagpost.base.task import Task
from flagpost.base.values import Field, ObjectChange, ObjectKind
from flagpost.formats.scene import godot, unity
from flagpost.formats.scene.objects import REFERENCE, Scene, SceneObject, Unreadable

MAX_SCENE = 16 * 2**20
MAX_OBJECTS, MAX_FIELDS, MAX_VALUE = 5000, 200, 400


def compare(
    old: bytes, new: bytes, task: Task, asset_named: Callable[[str], str | None] = lambda _: None
) -> list[ObjectChange] | None:
    """None if either cannot be read as a scene. A side that does not exist is empty."""

    def read(data: bytes) -> Scene:
        text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if "\0" in text or (text and not text.startswith(("%YAML", "[gd_"))):
            raise Unreadable
        if text.startswith("%YAML"):
            return Scene(unity.read(text, asset_named, task))
        return Scene(godot.read(text, task) if text else [])

    try:
        return _Comparison(read(old), read(new), task).below(None, None)
    except Unreadable:
        return None


class _Comparison:
    def __init__(self, old: Scene, new: Scene, task: Task) -> None:
        self._old, self._new, self._task = old, new, task
        self._became: dict[SceneObject | None, SceneObject | None] = {None: None}
        self._was: dict[SceneObject | None, SceneObject | None] = {None: None}
        self._room = MAX_OBJECTS
        # From the surest sign to the weakest. An id alone proves little: ids get renumbered.
        self._pair_by(lambda t, s: t.lasting_id and (t.lasting_id, t.type, s.paths[t]))
        self._pair_children(None, None)
        for sign in (
            lambda t, s: t.lasting_id and (t.lasting_id, t.type),
            lambda t, s: t.rank is not None and (t.name, t.type),
            lambda t, s: t.parent is None and t.key == ".",
            lambda t, s: t.rank is not None and _likeness(t, s),
        ):
            self._pair_by(sign)

    def _pair(self, before: SceneObject, after: SceneObject) -> None:
        self._became[before], self._was[after] = after, before

    def _pair_by(self, sign: Callable[[SceneObject, Scene], Hashable]) -> None:
        """Pair the things that alone have a sign on each side, and then what is below them."""
        found: dict[Hashable, tuple[list[SceneObject], list[SceneObject]]] = {}
        for side, (scene, paired) in enumerate(((self._old, self._became), (self._new, self._was))):
            for scene_object in scene.paths:
                if scene_object not in paired and (key := sign(scene_object, scene)):
                    found.setdefault(key, ([], []))[side].append(scene_object)
        pairs = [(old[0], new[0]) for old, new in found.values() if len(old) == len(new) == 1]
        for before, after in pairs:
            self._pair(before, after)
        for before, after in pairs:
            self._pair_children(before, after)

    def _pair_children(self, before: SceneObject | None, after: SceneObject | None) -> None:
        self._task.check()
        waiting: dict[tuple[str, str], list[SceneObject]] = {}
        for child in reversed(self._old.children.get(before, [])):
            if child not in self._became:
                waiting.setdefault((child.name, child.type), []).append(child)
        for child in self._new.children.get(after, []):
            if child not in self._was and (alike := waiting.get((child.name, child.type))):
                self._pair(partner := alike.pop(), child)
                self._pair_children(partner, child)

    def below(
        self, before: SceneObject | None, after: SceneObject | None, *, top: bool = True
    ) -> list[ObjectChange]:
        old = self._old.children.get(before, []) if before or top else []
        new = self._new.children.get(after, []) if after or top else []
        pairs = [(self._was.get(child), child) for child in new]
        removed = [(child, None) for child in old if child not in self._became]
        found = []
        for one, other in (*pairs, *removed):
            if self._room == 0:
                found.append(ObjectChange(name="… more are not shown", type="", kind="changed"))
                self._room -= 1
            if self._room > 0 and (described := self._described(one, other)):
                found.append(described)
        return found

    def _described(
        self, before: SceneObject | None, after: SceneObject | None
    ) -> ObjectChange | None:
        self._task.check()
        scene_object = after or before
        assert scene_object
        fields = list(self._fields(before, after))
        if len(fields) > MAX_FIELDS:
            fields[MAX_FIELDS:] = [Field(f"… and {len(fields) - MAX_FIELDS:,} more", None, None)]
        children = self.below(before, after, top=False)
        moved_from = ""
        if before and after:
            same_parent = self._became.get(self._old.parent(before), before) is self._new.parent(
                after
            )
            moved_from = (
                "" if same_parent and before.name == after.name else self._old.paths[before]
            )
            if not (fields or children or moved_from):
                return None
        self._room = max(self._room - 1, min(self._room, 0))
        kind: ObjectKind = "moved" if moved_from else "changed" if fields else "unchanged"
        if not (before and after):
            kind = "added" if after else "removed"
        return ObjectChange(
            name=scene_object.name,
            type=scene_object.type,
            kind=kind,
            moved_from=moved_from,
            fields=fields,
            children=children,
        )

    def _fields(self, before: SceneObject | None, after: SceneObject | None) -> Iterator[Field]:
        old, new = before.fields if before else {}, after.fields if after else {}
        for name in new | old:
            one, other = old.get(name), new.get(name)
            if (one and REFERENCE.sub(self._follow, one)) != other:
                yield Field(name, *_abridged(_named(one, self._old), _named(other, self._new)))
        if before and after:
            if before.type != after.type:
                yield Field("type", before.type, after.type)
            order = [self._became.get(child) for child in _in_order(before, self._old)]
            common = set(order) & set(now := _in_order(after, self._new))
            orders = [[child for child in each if child in common] for each in (order, now)]
            if orders[0] != orders[1]:
                names = [", ".join(child.name for child in each if child) for each in orders]
                yield Field("order of children", *_abridged(*names))

    def _follow(self, match: re.Match[str]) -> str:
        """A reference as the new version would write it."""
        if (scene_object := self._old.objects.get(match[1])) is None:
            return match[0]
        partner = self._became.get(scene_object)
        return f"\0{partner.key if partner else 'gone'}\0"


def _likeness(scene_object: SceneObject, scene: Scene) -> Hashable:
    fields = tuple(
        (name, REFERENCE.sub("", value)) for name, value in sorted(scene_object.fields.items())
    )
    return (
        scene_object.type,
        fields,
        tuple(child.type for child in scene.children.get(scene_object, [])),
    )


def _in_order(parent: SceneObject, scene: Scene) -> list[SceneObject | None]:
    ranked = [child for child in scene.children.get(parent, []) if child.rank is not None]
    return [*sorted(ranked, key=lambda child: child.rank or 0)]


def _named(value: str | None, scene: Scene) -> str | None:
    def name(match: re.Match[str]) -> str:
        return (
            scene.paths[scene.objects[match[1]]]
            if match[1] in scene.objects
            else "a missing object"
        )

    return value and REFERENCE.sub(name, value)


def _abridged(*values: str | None) -> list[str | None]:
    """Long values are cut to the stretch where they begin to differ."""
    pairs = zip(*(value or "" for value in values), strict=False)
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    start = max(0, same - 40) if same > MAX_VALUE // 2 else 0

    def cut(value: str) -> str:
        return (
            "…" * bool(start)
            + value[start : start + MAX_VALUE]
            + "…" * (len(value) > start + MAX_VALUE)
        )

    return [value and cut(value) for value in values]
