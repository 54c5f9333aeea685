"""Deciding which objects a merge keeps, where one side removed what the other still works on."""

from collections import Counter
from dataclasses import dataclass, field

from flagpost.formats.scene import wording
from flagpost.formats.scene.merged import Source
from flagpost.formats.scene.objects import Role
from flagpost.formats.scene.sides import Sides, other
from flagpost.formats.scene.version import Version, is_edit


@dataclass
class Removals:
    """What became of the objects that only one side removed."""

    gone: set[str] = field(default_factory=set)
    # Those that a clash was about: the side that won it, by object. References to them follow suit.
    won_by: dict[str, Source] = field(default_factory=dict)

    def picked_away(self, target: str, version: Version) -> bool:
        """Return whether a clash ended in the removal of what a reference needs."""
        needed = _needed_for(target, version)
        return needed in self.gone and needed in self.won_by


def decide(sides: Sides) -> Removals:
    """Let each removal stand, unless the other side built on it. Then the subtree is one clash."""
    removals = Removals()
    for remover in Source:
        keeper = other(remover)
        kept = sides.versions[keeper]
        top_of = _removed_subtrees(sides.base, sides.versions[remover])
        subtrees: dict[str, list[str]] = {}
        for object_id, top in top_of.items():
            if object_id in kept.objects:
                subtrees.setdefault(top, []).append(object_id)
        uses = _uses_of_removed(sides, keeper, top_of) if subtrees else {}
        for top, members in subtrees.items():
            if top not in uses:
                removals.gone.update(members)
                continue
            if sides.base.objects[top].is_only_a_heading:
                continue
            texts = {remover: None, keeper: wording.abridge(None, "; ".join(uses[top]))[1]}
            winner = sides.settle(top, "", texts[Source.OURS], texts[Source.THEIRS])
            if winner == remover:
                members += _added_below(sides, kept, members)
                removals.gone.update(members)
            removals.won_by |= dict.fromkeys(members, winner)
    return removals


def _removed_subtrees(base: Version, changed: Version) -> dict[str, str]:
    """Return each removed object's topmost ancestor that was removed along with it."""
    top_of: dict[str, str] = {}
    if base.objects.keys() <= changed.objects.keys():
        return top_of
    queue = list(base.children(None))
    for object_id in queue:
        queue += base.children(object_id)
        if object_id not in changed.objects:
            parent = base.parent(object_id)
            top_of[object_id] = object_id if parent is None else top_of.get(parent, object_id)
    for object_id, top in top_of.items():
        if top == object_id and (needed := base.objects[object_id].needs) is not None:
            top_of[object_id] = top_of.get(base.ids[needed], top)
    return top_of


def _uses_of_removed(sides: Sides, keeper: Source, top_of: dict[str, str]) -> dict[str, list[str]]:
    """Say what the keeping side did with each subtree that the other side removed."""
    base, kept, comparison = sides.base, sides.versions[keeper], sides.since_base[keeper]
    uses: dict[str, list[str]] = {}
    for object_id, each in kept.objects.items():
        is_new = object_id not in base.objects
        if object_id in top_of and each.role != Role.LINK and sides.is_edited(keeper, object_id):
            uses.setdefault(top_of[object_id], []).append(_edits(sides, keeper, object_id))
        parent = kept.parent(object_id)
        if parent in top_of and not each.on_demand and (is_new or comparison.moved(object_id)):
            uses.setdefault(top_of[parent], []).append(f"holds {each.name}")
        if is_new or not comparison.same_source(object_id):
            before = [] if is_new else base.references(base.objects[object_id].source)
            for target in Counter(kept.references(each.source)) - Counter(before):
                needed = _needed_for(target, kept)
                if needed in top_of and top_of.get(object_id) != top_of[needed]:
                    uses.setdefault(top_of[needed], []).append(f"is used by {each.name}")
    return uses


def _needed_for(target: str, version: Version) -> str | None:
    """Return the object that must stay for a reference to hold. What is on demand comes back."""
    role = version.objects[target].role
    if role == Role.RESOURCE:
        return None
    return version.parent(target) if role == Role.LINK else target


def _edits(sides: Sides, keeper: Source, object_id: str) -> str:
    """Name an object, and the values that a side gave it."""
    kept = sides.versions[keeper]
    edits = []
    for old, new in filter(is_edit, sides.since_base[keeper].of_object(object_id)):
        text = wording.both_sides(old, sides.base.scene, new, kept.scene)[1]
        value = new or old
        assert value
        edits.append(f"{value.label} = {text}" if new else f"no {value.label}")
    return f"{kept.objects[object_id].name}: {', '.join(edits) or 'rearranged'}"


def _added_below(sides: Sides, kept: Version, members: list[str]) -> list[str]:
    """Return the objects that a side added under some others, at any depth."""
    found: list[str] = []
    queue = list(members)
    for object_id in queue:
        added = [child for child in kept.children(object_id) if child not in sides.base.objects]
        found += added
        queue += added
    return found
