"""Three-way merging of one object's fields, part by part where both sides changed one."""

from collections.abc import Mapping

from flagpost.formats.scene import wording
from flagpost.formats.scene.merged import MergedValue, Mixed, Source, Taken
from flagpost.formats.scene.objects import Noise, Value
from flagpost.formats.scene.order import interleave, orders_clash
from flagpost.formats.scene.removals import Removals
from flagpost.formats.scene.sides import Sides, other
from flagpost.formats.scene.version import Comparison, Difference, is_edit, is_reordered


class FieldMerge:
    """Merges the fields of one object. A side that lacks the object has no say in them."""

    def __init__(self, sides: Sides, removals: Removals, object_id: str) -> None:
        self._sides, self._removals, self._id = sides, removals, object_id
        self._objects = {
            source: each.objects.get(object_id) for source, each in sides.versions.items()
        }
        self._spelling = Source.OURS  # whose text is kept where both mean the same

    def run(self) -> dict[str, MergedValue] | None:
        """Return the merged fields, or None if the object stays as it is."""
        sides, object_id = self._sides, self._id
        ours, theirs = self._objects[Source.OURS], self._objects[Source.THEIRS]
        is_contested = any(
            self._winner_over(source, each.source) for source, each in self._objects.items() if each
        )
        base = sides.base.objects.get(object_id)
        if not (ours and theirs):
            if base and base.is_only_a_heading:
                return self._parts(base.fields, *(x.fields if x else {} for x in (ours, theirs)))
            return self._without_dangling() if is_contested else None
        if not is_contested:
            if base and sides.since_base[Source.THEIRS].same_source(object_id):
                return None
            if Comparison(sides.ours, sides.theirs).same_source(object_id):
                return None
            if base and sides.since_base[Source.OURS].same_source(object_id):
                self._spelling = Source.THEIRS
        if not base and ours.omits_defaults:
            return self._added_by_both(ours.fields, theirs.fields)
        merged = self._parts(base.fields if base else {}, ours.fields, theirs.fields)
        if base and base.order_matters:
            orders = [list(each.fields) for each in (base, ours, theirs)]
            if orders_clash(*orders):
                texts = wording.field_orders(ours, theirs)
                if sides.settle(object_id, wording.FIELD_ORDER, *texts) == Source.THEIRS:
                    return {key: merged[key] for key in interleave(orders[2], orders[1], merged)}
        return merged

    def _added_by_both(
        self, ours: Mapping[str, Value], theirs: Mapping[str, Value]
    ) -> dict[str, MergedValue]:
        """Merge an object that each side made anew. A field that only one sets is a clash."""
        merged = self._parts({}, ours, theirs)
        for key in list(merged):
            mine, other_one = difference = ours.get(key), theirs.get(key)
            value = mine or other_one
            if value and value.noise == Noise.NEVER and not (mine and other_one):
                winner = self._settle(mine, other_one, [difference])
                if (mine if winner == Source.OURS else other_one) is None:
                    del merged[key]
        return merged

    def _without_dangling(self) -> dict[str, MergedValue]:
        """Return the fields of an object that one side has, but for those whose target has gone."""
        source, only = next((s, each) for s, each in self._objects.items() if each)
        return {
            key: Taken(source, value)
            for key, value in only.fields.items()
            if not self._dangles(source, value)
        }

    def _parts(
        self, base: Mapping[str, Value], ours: Mapping[str, Value], theirs: Mapping[str, Value]
    ) -> dict[str, MergedValue]:
        merged = {}
        for key in {**ours, **theirs}:
            if found := self._value(base.get(key), ours.get(key), theirs.get(key)):
                merged[key] = found
        orders = list(ours), list(theirs)
        if is_reordered(list(base), orders[1]) and not is_reordered(list(base), orders[0]):
            orders = orders[1], orders[0]
        return {key: merged[key] for key in interleave(*orders, merged)}

    def _value(
        self, base: Value | None, ours: Value | None, theirs: Value | None
    ) -> MergedValue | None:
        values = {Source.OURS: ours, Source.THEIRS: theirs}
        source = self._spelling
        if differences := Comparison(self._sides.ours, self._sides.theirs).of_value(ours, theirs):
            source = Source.OURS
            changes = {s: self._sides.since_base[s].of_value(base, v) for s, v in values.items()}
            winners = (self._winner_over(s, v.text) for s, v in values.items() if v)
            winner = next(filter(None, winners), None)
            needs_both = winner or all(changes.values())
            if needs_both and (mixed := self._mixed(base, ours, theirs)):
                return mixed
            editors = [s for s, found in changes.items() if any(map(is_edit, found))]
            if len(editors) == 2 and any(map(is_edit, differences)):
                source = self._settle(ours, theirs, differences)
            elif winner and self._follows_clash(values[other(winner)], values[winner], winner):
                source = winner
            elif editors == [Source.THEIRS] or not changes[Source.OURS]:
                source = Source.THEIRS
        for candidate in (source, other(source)):
            value = values[candidate]
            if value is None:
                return None
            if not self._dangles(candidate, value):
                return Taken(candidate, value)
        return None

    def _mixed(self, base: Value | None, ours: Value | None, theirs: Value | None) -> Mixed | None:
        """Merge a value part by part, or return None if it can only be taken whole."""
        sides = self._sides
        ours, theirs = ours or (theirs and theirs.emptied()), theirs or (ours and ours.emptied())
        if not (ours and theirs and ours.merges_by_part and theirs.merges_by_part):
            return None
        frames = {sides.ours.meaning(ours.frame), sides.theirs.meaning(theirs.frame)}
        base_parts, our_parts, their_parts = (
            base.parts() if base else {},
            ours.parts_beside(base, theirs),
            theirs.parts_beside(base, ours),
        )
        if len(frames) > 1 or base_parts is None or our_parts is None or their_parts is None:
            return None
        if ours.order_matters and orders_clash(*map(list, (base_parts, our_parts, their_parts))):
            return None
        return Mixed(ours, theirs, self._parts(base_parts, our_parts, their_parts))

    def _settle(
        self, ours: Value | None, theirs: Value | None, differences: list[Difference]
    ) -> Source:
        """Record a clash. If only one part differs, such as a transform's position, it is shown."""
        sides = self._sides
        value = ours or theirs
        if len(differences) == 1:
            ours, theirs = differences[0]
        part = ours or theirs
        assert value and part
        texts = wording.both_sides(ours, sides.ours.scene, theirs, sides.theirs.scene)
        colors = ours.color() if ours else "", theirs.color() if theirs else ""
        return sides.settle(self._id, value.label, *texts, colors, part.label)

    def _winner_over(self, source: Source, text: str) -> Source | None:
        """Return who won the clash over an object that a text refers to, if there was one."""
        if not self._removals.won_by:
            return None
        targets = self._sides.versions[source].references(text)
        return next(filter(None, map(self._removals.won_by.get, targets)), None)

    def _follows_clash(self, losing: Value | None, winning: Value | None, winner: Source) -> bool:
        """Return whether the winner's value refers to what it kept, and the loser's does not."""
        if winning is None or self._winner_over(winner, winning.text) != winner:
            return False
        return losing is None or self._winner_over(other(winner), losing.text) is None

    def _dangles(self, source: Source, value: Value) -> bool:
        """Return whether a value refers to an object that was removed by the user's pick."""
        version = self._sides.versions[source]
        if version.scene.empties_references or not self._removals.won_by:
            return False
        return any(self._removals.picked_away(x, version) for x in version.references(value.text))
