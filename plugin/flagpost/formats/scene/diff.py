"""Two versions of a scene, object by object."""

import itertools
import re
from collections.abc import Iterator

from flagpost.base.task import Task
from flagpost.base.values import Field, ObjectChange, ObjectKind
from flagpost.formats.format import FindAsset
from flagpost.formats.scene import godot, unity
from flagpost.formats.scene.objects import REFERENCE, Scene, SceneObject, Unreadable, reference
from flagpost.formats.scene.pairing import Pairing

MAX_SCENE = 16 * 2**20
MAX_OBJECTS, MAX_FIELDS, MAX_VALUE = 5000, 200, 400


def compare(
    old: bytes, new: bytes, task: Task, find_asset: FindAsset = lambda _: None
) -> list[ObjectChange] | None:
    """Return the tree of changed objects, or None if either version is no scene."""
    try:
        comparison = _Comparison(_read(old, find_asset, task), _read(new, find_asset, task), task)
        return comparison.changes_below(None, None, top=True)
    except Unreadable:
        return None


def _read(data: bytes, find_asset: FindAsset, task: Task) -> Scene:
    """Read either engine's scene. An empty file, as for a missing version, is an empty scene."""
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not text:
        return Scene([])
    if "\0" in text:
        raise Unreadable
    if text.startswith("%YAML"):
        return Scene(unity.read(text, find_asset, task))
    if text.startswith("[gd_"):
        return Scene(godot.read(text, task))
    raise Unreadable


class _Comparison:
    """Describes what changed between the paired objects of two scenes."""

    def __init__(self, old: Scene, new: Scene, task: Task) -> None:
        self._old, self._new, self._task = old, new, task
        pairing = Pairing(old, new, task)
        self._became, self._was = pairing.became, pairing.was
        self._room = MAX_OBJECTS
        self._said_more = False

    def changes_below(
        self, before: SceneObject | None, after: SceneObject | None, *, top: bool = False
    ) -> list[ObjectChange]:
        """Describe the changed children of an object, or with `top` the changed roots."""
        old = self._old.children.get(before, []) if before or top else []
        new = self._new.children.get(after, []) if after or top else []
        pairs = [(self._was.get(child), child) for child in new]
        removed = [(child, None) for child in old if child not in self._became]
        found = []
        for one, other in (*pairs, *removed):
            if self._room > 0:
                if change := self._describe(one, other):
                    found.append(change)
            elif not self._said_more:
                found.append(ObjectChange(name="… more are not shown", type="", kind="changed"))
                self._said_more = True
        return found

    def _describe(
        self, before: SceneObject | None, after: SceneObject | None
    ) -> ObjectChange | None:
        """Describe one object's change, or return None if it and its children are unchanged."""
        self._task.check()
        subject = after or before
        assert subject
        fields = list(self._changed_fields(before, after))
        if len(fields) > MAX_FIELDS:
            fields[MAX_FIELDS:] = [Field(f"… and {len(fields) - MAX_FIELDS:,} more", None, None)]
        children = self.changes_below(before, after)
        moved_from = self._moved_from(before, after) if before and after else ""
        kind: ObjectKind
        if not before:
            kind = "added"
        elif not after:
            kind = "removed"
        elif moved_from:
            kind = "moved"
        elif fields:
            kind = "changed"
        elif children:
            kind = "unchanged"
        else:
            return None
        self._room -= 1
        return ObjectChange(
            name=subject.name,
            type=subject.type,
            kind=kind,
            moved_from=moved_from,
            fields=fields,
            children=children,
        )

    def _moved_from(self, before: SceneObject, after: SceneObject) -> str:
        """Return the old path of an object that has a new name or parent, and else nothing."""
        parent = self._old.parent(before)
        same_parent = parent in self._became and self._became[parent] is self._new.parent(after)
        return "" if same_parent and before.name == after.name else self._old.paths[before]

    def _changed_fields(
        self, before: SceneObject | None, after: SceneObject | None
    ) -> Iterator[Field]:
        old = before.fields if before else {}
        new = after.fields if after else {}
        for name in new | old:
            one, other = old.get(name), new.get(name)
            if (one and REFERENCE.sub(self._follow_reference, one)) != other:
                values = _with_paths(one, self._old), _with_paths(other, self._new)
                yield Field(name, *_abridge(*values))
        if before and after:
            if before.type != after.type:
                yield Field("type", before.type, after.type)
            order = [self._became.get(child) for child in _ordered_children(before, self._old)]
            new_order = _ordered_children(after, self._new)
            common = set(order) & set(new_order)
            orders = [[child for child in each if child in common] for each in (order, new_order)]
            if orders[0] != orders[1]:
                names = [", ".join(child.name for child in each if child) for each in orders]
                yield Field("order of children", *_abridge(*names))

    def _follow_reference(self, match: re.Match[str]) -> str:
        """Write an old reference as the new version would."""
        if (target := self._old.objects.get(match[1])) is None:
            return match[0]
        partner = self._became.get(target)
        return reference(partner.key if partner else "gone")


def _ordered_children(parent: SceneObject, scene: Scene) -> list[SceneObject | None]:
    """Return the children whose order matters, in that order."""
    ranked = [child for child in scene.children.get(parent, []) if child.rank is not None]
    return [*sorted(ranked, key=lambda child: child.rank or 0)]


def _with_paths(value: str | None, scene: Scene) -> str | None:
    """Replace each reference in a value with the path of its object."""

    def path(match: re.Match[str]) -> str:
        target = scene.objects.get(match[1])
        return scene.paths[target] if target else "a missing object"

    return value and REFERENCE.sub(path, value)


def _abridge(*values: str | None) -> list[str | None]:
    """Cut long values to the stretch where they begin to differ."""
    pairs = zip(*(value or "" for value in values), strict=False)
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    start = max(0, same - 40) if same > MAX_VALUE // 2 else 0

    def cut(value: str) -> str:
        head = "…" if start else ""
        tail = "…" if len(value) > start + MAX_VALUE else ""
        return head + value[start : start + MAX_VALUE] + tail

    return [value and cut(value) for value in values]
