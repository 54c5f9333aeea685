"""Two versions of a scene, object by object. Every difference that is not noise gives a row."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from flagpost.base.task import Task
from flagpost.base.values import Field, ObjectChange, ObjectKind
from flagpost.formats.scene import edits, wording
from flagpost.formats.scene.objects import NAME, Noise, Role, Scene, SceneObject
from flagpost.formats.scene.version import Comparison, Difference, Version, is_reordered
from flagpost.formats.text.matching import hunks


class Limits(NamedTuple):
    """How many objects are described, and how many fields of each. A row says if there are more."""

    objects: int
    fields: int


FOR_A_WINDOW = Limits(5000, 200)
FOR_A_LIST = Limits(200_000, 200_000)


def compare(
    old: Version, new: Version, task: Task, limits: Limits = FOR_A_WINDOW
) -> list[ObjectChange]:
    """Return the tree of changed objects."""
    return _Diff(old, new, task, limits).run()


class _Diff:
    """Describes what changed, from the top of the scene down."""

    def __init__(self, old: Version, new: Version, task: Task, limits: Limits) -> None:
        self._old, self._new, self._task = old, new, task
        self._comparison = Comparison(old, new)
        self._room, self._max_fields = limits
        self._said_more = False
        self._worth_a_look = _edited_and_above(old.scene, new.scene)

    @cached_property
    def _tree_changed(self) -> bool:
        return _tree_changed(self._comparison)

    def run(self) -> list[ObjectChange]:
        found = self._below(None)
        if order := list(self._order_fields(None)):
            found.insert(0, ObjectChange(name="Scene", type="", kind="changed", fields=order))
        return found

    def _below(self, parent: str | None) -> list[ObjectChange]:
        """Describe an object's changed children. One that moved is under its new parent."""
        if not (self._old.children(parent) or self._new.children(parent)):
            return []
        removed = [
            object_id
            for object_id in self._old.children(parent)
            if object_id not in self._new.objects
        ]
        found = []
        for object_id in (*self._new.children(parent), *removed):
            if self._said_more:
                break
            if change := self._describe(object_id):
                found.append(change)
        return found

    def _describe(self, object_id: str) -> ObjectChange | None:
        """Describe one object's change, or return None if it and its children are unchanged."""
        if self._worth_a_look is not None and object_id not in self._worth_a_look:
            return None
        self._task.check()
        before, after = self._old.objects.get(object_id), self._new.objects.get(object_id)
        subject = after or before
        assert subject
        version = self._new if after else self._old
        kind: ObjectKind
        moved_from, implied = "", False
        if before and after and self._is_untouched(object_id):
            kind, fields = "unchanged", []
        elif before and after:
            fields = self._changed_fields(object_id, before, after)
            if self._comparison.moved(object_id) or _is_renamed(before, after):
                kind, moved_from = "moved", self._old.scene.path(before)
            else:
                kind = "changed" if fields else "unchanged"
        else:
            kind = "added" if after else "removed"
            implied = self._is_implied(object_id, version)
            if implied and subject.role == Role.LINK:
                return None
            fields = self._all_fields(subject, version)
        if kind != "unchanged" and not self._take_room():
            return ObjectChange(name="… more are not shown", type="", kind="changed")
        children = self._below(object_id)
        if kind == "unchanged" and not children:
            return None
        is_unused = subject.role == Role.RESOURCE and object_id not in version.used
        return ObjectChange(
            name=f"Unused {subject.name}" if is_unused else subject.name,
            type=subject.type,
            kind=kind,
            id=object_id,
            moved_from=moved_from,
            fields=fields,
            children=children,
            implied=implied,
            part=subject.role != Role.NODE,
            edit=""
            if implied or kind == "unchanged"
            else edits.object_edit(self._comparison, object_id),
        )

    def _is_untouched(self, object_id: str) -> bool:
        """Return whether an object has the same text, parent and children, as most have."""
        return (
            self._old.children(object_id) == self._new.children(object_id)
            and self._comparison.same_source(object_id)
            and not self._comparison.moved(object_id)
        )

    def _take_room(self) -> bool:
        self._room -= 1
        self._said_more = self._room < 0
        return not self._said_more

    def _is_implied(self, object_id: str, version: Version) -> bool:
        """Return whether an object came or went with its owner, or with a reference to it."""
        subject, parent = version.objects[object_id], version.parent(object_id)
        other = self._old if version is self._new else self._new
        if subject.on_demand and object_id in version.used:
            return True
        if subject.needs is not None and version.ids[subject.needs] not in other.objects:
            return True
        return subject.role != Role.NODE and parent is not None and parent not in other.objects

    def _all_fields(self, subject: SceneObject, version: Version) -> list[Field]:
        values = wording.own_fields(subject)
        added = version is self._new
        return self._rows([(None, value) if added else (value, None) for value in values], [])

    def _changed_fields(
        self, object_id: str, before: SceneObject, after: SceneObject
    ) -> list[Field]:
        found = []
        if not self._comparison.same_source(object_id):
            differences = self._comparison.of_object(object_id)
            names = before.fields.get(NAME), after.fields.get(NAME)
            if _is_renamed(before, after):
                shown = [each for each in differences if each != names]
            else:
                shown = differences
            if self._has_moved(object_id):
                shown = [each for each in shown if not (each[1] and each[1].names_parent)]
            shown = [each for each in shown if not self._is_noise(each)]
            found = self._rows(shown, edits.field_edits(self._comparison, object_id))
            is_unexplained = not differences and not self._comparison.moved(object_id)
            reordered = is_reordered(list(before.fields), list(after.fields))
            if reordered and (is_unexplained or after.order_matters):
                found.append(Field(wording.FIELD_ORDER, *wording.field_orders(before, after)))
            elif is_unexplained:
                found = self._raw_lines(before, after)
        return [*found, *self._order_fields(object_id)]

    def _has_moved(self, object_id: str) -> bool:
        """Return whether an object moved, by itself or as a component of one that did."""
        is_component = self._new.objects[object_id].role == Role.COMPONENT
        owner = self._new.parent(object_id) if is_component else None
        candidates = (each for each in (object_id, owner) if each and each in self._old.objects)
        return any(map(self._comparison.moved, candidates))

    def _is_noise(self, difference: Difference) -> bool:
        old, new = difference
        if any(value and value.noise == Noise.ALWAYS for value in difference):
            return True
        if any(value and value.noise == Noise.WITH_THE_TREE for value in difference):
            return self._tree_changed
        return old is None and new is not None and new.noise == Noise.WHEN_NEW

    def _rows(self, differences: list[Difference], made_by: list[edits.Edit]) -> list[Field]:
        ids: defaultdict[object, list[str]] = defaultdict(list)  # two parts may look alike
        for edit in reversed(made_by):
            for each in edit.differences:
                ids[_key(each)].append(edit.id)
        rows = []
        for old, new in differences[: self._max_fields]:
            value = new or old
            assert value
            texts = wording.both_sides(old, self._old.scene, new, self._new.scene)
            colors = [each.color() if each else "" for each in (old, new)]
            edit_id = alike.pop() if (alike := ids[_key((old, new))]) else ""
            rows.append(Field(value.label, *texts, colors[0], colors[1], edit_id))
        if len(differences) > self._max_fields:
            rows.append(Field(f"… and {len(differences) - self._max_fields:,} more", None, None))
        return rows

    def _raw_lines(self, before: SceneObject, after: SceneObject) -> list[Field]:
        """Show the lines of an object that differs in none of its fields, as after respacing."""
        old, new = before.source.splitlines(True), after.source.splitlines(True)
        meanings = [self._old.meaning(x) for x in old], [self._new.meaning(x) for x in new]
        found = hunks(*meanings, self._task.check)
        old_text = "".join(line for hunk in found for line in old[hunk.start : hunk.end])
        new_text = "".join(line for hunk in found for line in new[hunk.new_start : hunk.new_end])
        texts = wording.shown(old_text, self._old.scene), wording.shown(new_text, self._new.scene)
        return [Field("text", *wording.abridge(texts[0] or None, texts[1] or None))]

    def _order_fields(self, object_id: str | None) -> Iterator[Field]:
        for role, label in wording.ORDER_LABELS.items():
            if self._comparison.reordered(object_id, role):
                orders = self._old.ranked(object_id, role), self._new.ranked(object_id, role)
                texts = wording.orders(self._old, orders[0], self._new, orders[1])
                yield Field(label, *texts, edit=edits.order_edit(object_id, role))


def _key(difference: Difference) -> tuple[tuple[str, str] | None, ...]:
    """Return what identifies a difference, as a value's parts may be read anew each time."""
    return tuple((value.label, value.text) if value else None for value in difference)


def _is_renamed(before: SceneObject, after: SceneObject) -> bool:
    """Return whether an object was given another name, as apart from being shown under one."""
    if before.name == after.name or after.on_demand:
        return False
    old, new = before.fields.get(NAME), after.fields.get(NAME)
    return old is not None and new is not None and old.text != new.text


def _edited_and_above(old: Scene, new: Scene) -> set[str] | None:
    """Return the keys of the only objects that can have a row, if the versions share a tree."""
    if not new.shares_tree(old):
        return None
    found: set[str] = set()
    each: SceneObject | None
    for each in new.unshared(old):
        while each and each.key not in found:
            found.add(each.key)
            each = new.parent(each)
    return found


def _tree_changed(comparison: Comparison) -> bool:
    """Return whether any node or component came, went or moved."""
    if comparison.new.scene.shares_tree(comparison.old.scene):
        return False
    old, new = (
        {object_id for object_id, each in version.objects.items() if not each.on_demand}
        for version in (comparison.old, comparison.new)
    )
    if old != new or any(map(comparison.moved, new)):
        return True
    return any(
        comparison.reordered(object_id, role)
        for object_id in (None, *new)
        for role in wording.ORDER_LABELS
    )
