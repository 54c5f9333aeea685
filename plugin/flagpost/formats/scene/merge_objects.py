"""Three-way merging of a scene's objects: which stay, where they stand, and in what order."""

from collections.abc import Iterator, Mapping

from flagpost.base.task import Task
from flagpost.formats.scene import removals, wording
from flagpost.formats.scene.merge_fields import FieldMerge
from flagpost.formats.scene.merged import MergedObject, MergedScene, MergedValue, Source, Taken
from flagpost.formats.scene.objects import Role
from flagpost.formats.scene.order import interleave, orders_clash
from flagpost.formats.scene.sides import Sides
from flagpost.formats.scene.version import is_reordered


class Broken(Exception):
    """The two sides' changes do not fit together. The message completes "because…"."""


def merge(sides: Sides, task: Task) -> MergedScene:
    """Merge the objects, and add each clash to `sides`. Raises Broken."""
    if all(each.scene.shares_tree(sides.base.scene) for each in sides.versions.values()):
        return _merge_fields(sides, task)
    return ObjectMerge(sides, removals.decide(sides), task).run()


def _merge_fields(sides: Sides, task: Task) -> MergedScene:
    """Merge versions that share a tree, in which an object's key is its id."""
    merged = []
    for theirs in sides.theirs.scene.unshared(sides.base.scene):
        task.check()
        fields = FieldMerge(sides, removals.Removals(), theirs.key).run()
        merged.append(MergedObject(sides.ours.objects[theirs.key], theirs, fields))
    return MergedScene(merged, [], {}, only_fields=True)


class ObjectMerge:
    """The objects of one merge, as they are decided."""

    def __init__(self, sides: Sides, removed: removals.Removals, task: Task) -> None:
        self._sides, self._task = sides, task
        self._removals = removed
        self._their_edits = sides.since_base[Source.THEIRS]
        self._merged: dict[str, MergedObject] = {}
        self._children: dict[str | None, list[str]] = {}

    def run(self) -> MergedScene:
        sides = self._sides
        self._add_with_what_they_use(list(self._wanted()))
        order = interleave(list(sides.ours.objects), list(sides.theirs.objects), self._merged)
        for object_id in order:
            self._place(object_id)
        top = self._arrange()
        by_key = {
            source: {
                key: self._merged[object_id]
                for key, object_id in each.ids.items()
                if object_id in self._merged
            }
            for source, each in sides.versions.items()
        }
        return MergedScene([self._merged[object_id] for object_id in order], top, by_key)

    def _wanted(self) -> Iterator[str]:
        """Yield the objects that stay by their own right. An unused resource is one of them."""
        versions = self._sides.versions.values()
        for object_id, each in (self._sides.ours.objects | self._sides.theirs.objects).items():
            if object_id in self._removals.gone:
                continue
            if not each.on_demand or any(
                object_id in v.objects and object_id not in v.used for v in versions
            ):
                yield object_id

    def _add_with_what_they_use(self, queue: list[str]) -> None:
        """Merge the fields of these objects, and of the resources and links that they refer to."""
        sides = self._sides
        for object_id in queue:
            if object_id in self._merged:
                continue
            self._task.check()
            fields = self._fields(object_id)
            merged = MergedObject(
                sides.ours.objects.get(object_id), sides.theirs.objects.get(object_id), fields
            )
            self._merged[object_id] = merged
            for target in self._references(merged):
                if self._is_emptied(target):
                    continue
                if sides.any_version(target)[0].on_demand:
                    queue.append(target)
                elif target in self._removals.gone:
                    raise Broken(
                        f"{self._path(object_id)} would refer to the removed {self._path(target)}"
                    )

    def _fields(self, object_id: str) -> dict[str, MergedValue] | None:
        sides = self._sides
        is_in_all = all(object_id in v.objects for v in (sides.base, sides.ours, sides.theirs))
        if is_in_all and not self._removals.won_by and self._their_edits.same_source(object_id):
            return None
        return FieldMerge(sides, self._removals, object_id).run()

    def _is_emptied(self, target: str) -> bool:
        """Return whether the writer will empty the references to an object."""
        if not self._removals.won_by:
            return False
        return self._sides.ours.scene.empties_references and any(
            target in version.objects and self._removals.picked_away(target, version)
            for version in self._sides.versions.values()
        )

    def _references(self, merged: MergedObject) -> list[str]:
        if merged.fields is not None:
            return list(self._references_in(merged.fields))
        if merged.ours:
            return self._sides.ours.references(merged.ours.source)
        assert merged.theirs
        return self._sides.theirs.references(merged.theirs.source)

    def _references_in(self, values: Mapping[str, MergedValue]) -> Iterator[str]:
        for each in values.values():
            if isinstance(each, Taken):
                yield from self._sides.versions[each.source].references(each.value.text)
            else:
                yield from self._sides.ours.references(each.ours.frame)
                yield from self._references_in(each.parts)

    def _place(self, object_id: str) -> None:
        """Give an object its parent."""
        merged = self._merged[object_id]
        subject = merged.ours or merged.theirs
        if subject and subject.role == Role.RESOURCE:
            return
        merged.placed_by = self._who_places(object_id, merged)
        parent = self._sides.versions[merged.placed_by].parent(object_id)
        if parent is not None and parent not in self._merged:
            raise Broken(f"{self._path(object_id)} would be left without its parent")
        merged.parent = None if parent is None else self._merged[parent]
        self._children.setdefault(parent, []).append(object_id)

    def _who_places(self, object_id: str, merged: MergedObject) -> Source:
        sides = self._sides
        if not (merged.ours and merged.theirs):
            return Source.OURS if merged.ours else Source.THEIRS
        parents = sides.ours.parent(object_id), sides.theirs.parent(object_id)
        if parents[0] == parents[1]:
            return Source.OURS
        if parents[0] in self._removals.gone or parents[1] in self._removals.gone:
            return Source.THEIRS if parents[0] in self._removals.gone else Source.OURS
        if not sides.since_base[Source.THEIRS].moved(object_id):
            return Source.OURS
        if not sides.since_base[Source.OURS].moved(object_id):
            return Source.THEIRS
        our_parent, their_parent = map(self._path, parents)
        return sides.settle(object_id, "parent", our_parent, their_parent)

    def _arrange(self) -> list[MergedObject]:
        """Order each object's children, and return the objects at the top."""
        top = self._in_order(None)
        queue = list(top)
        for object_id in queue:
            if object_id not in self._children:
                continue
            children = self._in_order(object_id)
            self._merged[object_id].children = [self._merged[child] for child in children]
            queue += children
        placed = [object_id for children in self._children.values() for object_id in children]
        if in_a_circle := set(placed) - set(queue):
            raise Broken(f"{self._path(min(in_a_circle))} would be its own ancestor")
        return [self._merged[object_id] for object_id in top]

    def _in_order(self, parent: str | None) -> list[str]:
        """Return an object's children: components, then nodes, then those that have no order."""
        sides, children = self._sides, self._children.get(parent, [])
        if len(children) < 2:
            return children
        wanted = set(children)
        found: list[str] = []
        for role in (Role.COMPONENT, Role.NODE):
            ours, theirs = sides.ours.ranked(parent, role), sides.theirs.ranked(parent, role)
            if ours == theirs:
                found += filter(wanted.__contains__, ours)
                continue
            base, ours, theirs = (
                [object_id for object_id in order if object_id in wanted]
                for order in (sides.base.ranked(parent, role), ours, theirs)
            )
            leader = self._who_orders(parent, role, base, ours, theirs)
            lists = (ours, theirs) if leader == Source.OURS else (theirs, ours)
            found += interleave(*lists, wanted)
        return list(dict.fromkeys([*found, *children]))

    def _who_orders(
        self, parent: str | None, role: Role, base: list[str], ours: list[str], theirs: list[str]
    ) -> Source:
        sides = self._sides
        if orders_clash(base, ours, theirs):
            texts = wording.orders(sides.ours, ours, sides.theirs, theirs)
            return sides.settle(parent, wording.ORDER_LABELS[role], *texts)
        only_theirs = is_reordered(base, theirs) and not is_reordered(base, ours)
        return Source.THEIRS if only_theirs else Source.OURS

    def _path(self, object_id: str | None) -> str:
        if object_id is None:
            return "the top of the scene"
        subject, scene = self._sides.any_version(object_id)
        return scene.path(subject)
