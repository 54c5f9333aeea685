"""Reverting some of a scene's edits: a merge in which the picks decide what comes from where."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from flagpost.base.task import Task
from flagpost.formats.format import CannotRevert
from flagpost.formats.scene import edits, wording
from flagpost.formats.scene.merge_objects import Broken, ObjectMerge
from flagpost.formats.scene.merged import MergedObject, MergedValue, Mixed, Source, Taken
from flagpost.formats.scene.objects import Noise, Role, Value
from flagpost.formats.scene.order import interleave
from flagpost.formats.scene.removals import Removals
from flagpost.formats.scene.sides import Sides
from flagpost.formats.scene.version import Comparison, Version


class Revert(ObjectMerge):
    """Ours is the new version, and the picked edits are taken from theirs, the old one.

    An object comes or goes with its subtree and its connections, and one that comes back brings
    its ancestors. A field that refers to an object that goes is reverted too.
    """

    def __init__(self, old: Version, new: Version, ids: Collection[str], task: Task) -> None:
        self._old, self._new, self._ids = old, new, set(ids)
        self._comparison = Comparison(old, new)
        self._edits = {
            object_id: edits.field_edits(self._comparison, object_id)
            for object_id in old.objects.keys() & new.objects.keys()
        }
        everything = old.objects.keys() | new.objects.keys()
        self._picked = {
            each for each in everything if edits.object_edit(self._comparison, each) in self._ids
        }
        if not self._ids.issubset(self._known_ids()):
            raise CannotRevert.outdated()
        self._going = _with_dependents(new, old, self._picked)
        self._coming = self._with_ancestors(_with_dependents(old, new, self._picked))
        still_removed = old.objects.keys() - new.objects.keys() - self._coming
        sides = Sides(old, new, old, lambda _: None)
        super().__init__(sides, Removals(self._going | still_removed), task)

    def _known_ids(self) -> Iterator[str]:
        yield from (edits.object_edit(self._comparison, each) for each in self._picked)
        for found in self._edits.values():
            yield from (edit.id for edit in found)
        for parent in (None, *self._edits):
            yield from (edits.order_edit(parent, role) for role in wording.ORDER_LABELS)

    def _with_ancestors(self, coming: set[str]) -> set[str]:
        """Add the removed objects that these, and the moved ones that go back, hang from."""
        old, new = self._old, self._new
        queue = [*coming, *(self._picked & self._edits.keys())]
        for object_id in queue:
            if old.objects[object_id].on_demand:
                continue
            needs = old.ids.get(old.objects[object_id].needs or "")
            for needed in (old.parent(object_id), needs):
                if needed is not None and needed not in new.objects and needed not in coming:
                    components = old.ranked(needed, Role.COMPONENT)
                    coming.update([needed, *components])
                    queue.append(needed)
        return coming

    def _wanted(self) -> Iterator[str]:
        for version in (self._new, self._old):
            for object_id, each in version.objects.items():
                is_only_used = each.on_demand and object_id in version.used
                if not (is_only_used or object_id in self._removals.gone):
                    yield object_id

    def _fields(self, object_id: str) -> dict[str, MergedValue] | None:
        found = self._edits.get(object_id, [])
        picked = {each.keys for each in found if self._is_picked(object_id, each)}
        if object_id not in self._edits or not (picked or object_id in self._picked):
            return None
        old, new = self._old.objects[object_id].fields, self._new.objects[object_id].fields
        if object_id in self._picked:
            return {
                key: Taken(Source.OURS, new[key])
                if value.noise == Noise.ALWAYS and key in new
                else Taken(Source.THEIRS, value)
                for key, value in old.items()
            }
        return self._parts(old, new, picked)

    def _is_picked(self, object_id: str, edit: edits.Edit) -> bool:
        if edit.id in self._ids:
            return True
        values = [value for difference in edit.differences for value in difference if value]
        if any(value.names_parent or value.noise == Noise.WITH_THE_TREE for value in values):
            return self._regains_its_place(object_id)
        texts = (new.text for _, new in edit.differences if new)
        return any(not self._going.isdisjoint(self._new.references(text)) for text in texts)

    def _regains_its_place(self, object_id: str) -> bool:
        """Return whether a node, or a component's, moves back or gets its old siblings back."""
        is_component = self._new.objects[object_id].role == Role.COMPONENT
        node = self._new.parent(object_id) if is_component else object_id
        if node is None or node not in self._edits:
            return False
        if self._comparison.moved(node):
            return self._moves_back(node)
        return self._new.parent(node) in self._rearranged

    @cached_property
    def _rearranged(self) -> set[str | None]:
        """The objects whose children come, go, move or change their order."""
        old, new = self._old, self._new
        moving = {each for each in self._edits if self._moves_back(each)}
        parents = (None, *self._edits)
        return {
            *map(old.parent, self._coming | moving),
            *map(new.parent, self._going | moving),
            *(each for each in parents if edits.order_edit(each, Role.NODE) in self._ids),
        }

    def _moves_back(self, object_id: str) -> bool:
        has_to = object_id in self._picked or self._new.parent(object_id) in self._going
        return has_to and self._comparison.moved(object_id)

    def _parts(
        self, old: Mapping[str, Value], new: Mapping[str, Value], picked: set[tuple[str, ...]]
    ) -> dict[str, MergedValue]:
        """Take the parts at these paths of keys from the old version, and the rest from the new."""
        merged: dict[str, MergedValue] = {}
        for key in {**new, **old}:
            inner = {keys[1:] for keys in picked if keys[0] == key}
            if inner and () not in inner:
                parts = edits.separable_parts(self._comparison, old[key], new[key])
                assert parts
                merged[key] = Mixed(new[key], old[key], self._parts(*parts, inner))
            elif inner and key in old:
                merged[key] = Taken(Source.THEIRS, old[key])
            elif not inner and key in new:
                merged[key] = Taken(Source.OURS, new[key])
        return {key: merged[key] for key in interleave(list(new), list(old), merged)}

    def _who_places(self, object_id: str, merged: MergedObject) -> Source:
        if not (merged.ours and merged.theirs):
            return Source.OURS if merged.ours else Source.THEIRS
        return Source.THEIRS if self._moves_back(object_id) else Source.OURS

    def _who_orders(
        self, parent: str | None, role: Role, base: list[str], ours: list[str], theirs: list[str]
    ) -> Source:
        return Source.THEIRS if edits.order_edit(parent, role) in self._ids else Source.OURS

    def _add_with_what_they_use(self, queue: list[str]) -> None:
        try:
            super()._add_with_what_they_use(queue)
        except Broken as error:
            raise Broken(f"{error}; pick both") from error


def _with_dependents(version: Version, other: Version, picked: set[str]) -> set[str]:
    """Return the picked objects that only one version has, with those that hang from them."""
    only_here = version.objects.keys() - other.objects.keys()
    queue = list(picked & only_here)
    for object_id in queue:
        queue += [child for child in version.children(object_id) if child in only_here]
    found = set(queue)
    for object_id in only_here:
        needs = version.ids.get(version.objects[object_id].needs or "")
        if needs in found and version.parent(object_id) not in only_here:
            found.add(object_id)
    return found
