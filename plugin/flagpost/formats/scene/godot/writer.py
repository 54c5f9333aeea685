"""Writing a merged scene in the order that Godot loads it, with our file's ids and spacing."""

import itertools
import re
from collections.abc import Iterator

from flagpost.formats.scene.godot.document import unquoted
from flagpost.formats.scene.godot.ids import CALLS, Ids, with_references
from flagpost.formats.scene.godot.model import FILE, LAST_COMMENTS, GodotObject, GodotScene, joined
from flagpost.formats.scene.godot.splice import Splice
from flagpost.formats.scene.merge_objects import Broken
from flagpost.formats.scene.merged import MergedObject, MergedScene, Source
from flagpost.formats.scene.objects import REFERENCE, Role

_WITHOUT_GAPS = ("ext_resource", "connection", "editable")


def write(ours: GodotScene, theirs: GodotScene, merged: MergedScene) -> str:
    """Return our text with the merged objects spliced in. Raises Broken."""
    return _Writer(ours, theirs, merged).run()


class _Writer:
    """Gives each merged object its id or path, and its place in the file."""

    def __init__(self, ours: GodotScene, theirs: GodotScene, merged: MergedScene) -> None:
        self._scenes = {Source.OURS: ours, Source.THEIRS: theirs}
        self._ours, self._merged = ours, merged
        self._splices = {
            each: Splice(self._versions(each), each.fields, self._translate)
            for each in merged.objects
        }
        self._tagged: dict[str, list[MergedObject]] = {}
        for each, splice in self._splices.items():
            self._tagged.setdefault(splice.own.tag, []).append(each)
        self._keys: dict[MergedObject, str] = {}
        self._paths: dict[MergedObject, str] = {}
        self._places: dict[MergedObject, dict[str, str | None]] = {m: {} for m in merged.objects}
        kept = [each.ours for each in merged.objects if each.ours]
        mentioned = {key for each in kept for key in REFERENCE.findall(each.source)}
        self._ids = Ids({each.key for each in kept} | mentioned, numbered=ours.is_godot_3)

    def run(self) -> str:
        file = self._merged.by_key[Source.OURS][FILE]
        self._check_format(file)
        self._give_ids()
        self._count_load_steps(file)
        nodes = self._place_nodes()
        last = [*self._tagged.get("connection", []), *self._tagged.get("editable", [])]
        last = [each for each in last if self._place_ends(each)]
        texts = {m: self._splices[m].text(self._places[m]) for m in (*self._keys, *nodes, *last)}
        texts[file] = self._splices[file].text(self._places[file])
        order = [file, *self._tagged.get("ext_resource", []), *self._used_first(texts)]
        order += [*nodes, *last]
        if self._is_as_ours_was(nodes, order):
            order = [each for each in self._merged.objects if each in texts]
        tail = self._scenes[self._splices[file].commented(LAST_COMMENTS)].document.tail
        gaps = self._gaps(order)
        return "".join(gap + texts[each] for gap, each in zip(gaps, order, strict=True)) + tail

    def _versions(self, merged: MergedObject) -> dict[Source, GodotObject]:
        sides = (Source.OURS, merged.ours), (Source.THEIRS, merged.theirs)
        return {source: self._scenes[source].sections[each.key] for source, each in sides if each}

    def _check_format(self, file: MergedObject) -> None:
        """Refuse to mix the two syntaxes in a file for Godot 3. Godot 4 reads them both."""
        if self._ours.is_godot_3 != self._scenes[Source.THEIRS].is_godot_3:
            source, _ = self._splices[file].attribute("format") or (None, "")
            if self._ours.is_godot_3 or source != Source.OURS:
                raise Broken("a file for Godot 3 would hold what only Godot 4 can read")

    def _give_ids(self) -> None:
        for each in itertools.chain(*(self._tagged.get(tag, []) for tag in CALLS)):
            key = self._splices[each].own.key
            self._keys[each] = key if each.ours else self._ids.claim(key)
            if self._keys[each] != key:
                self._places[each]["id"] = self._ids.attribute(self._keys[each])

    def _count_load_steps(self, file: MergedObject) -> None:
        """Keep the count of resources right where the file has one. With none, Godot omits it."""
        count_before = len(self._ours.tagged(*CALLS))
        counting = self._scenes[Source.OURS if count_before else Source.THEIRS]
        has_count = "load_steps" in counting.sections[FILE].heading.attributes
        if has_count and len(self._keys) != count_before:
            self._places[file]["load_steps"] = str(len(self._keys) + 1) if self._keys else None

    def _translate(self, source: Source, text: str) -> str:
        def call(match: re.Match[str]) -> str:
            if target := self._merged.target(source, match[1]):
                return self._ids.call(self._keys[target])
            # What dangled on their side must not come to mean a resource of ours.
            return self._ids.call(match[1] if source == Source.OURS else self._ids.claim(match[1]))

        return REFERENCE.sub(call, text)

    def _place_nodes(self) -> list[MergedObject]:
        """Spell each node's name and parent, and return the nodes in the order of the tree."""
        nodes = list(_walk(self._merged.top))
        taken = {self._splices[each].own.attributes.get("unique_id") for each in nodes if each.ours}
        for each in nodes:
            own = self._splices[each].own
            if own.tag == "node":
                self._place_node(each)
            if not (each.ours or own.is_override) and own.attributes.get("unique_id") in taken:
                self._places[each]["unique_id"] = None  # Godot gives it a new one
        return nodes

    def _place_node(self, node: MergedObject) -> None:
        splice = self._splices[node]
        source, _ = splice.attribute("name") or (splice.source, "")
        versions = self._versions(node)
        name = versions[source].heading.value("name")
        if self._merged.target(source, versions[source].parent or "") is not node.parent:
            source = node.placed_by
        inside = versions[source].name.removesuffix(versions[source].heading.value("name"))
        if name != splice.own.heading.value("name"):
            self._places[node]["name"] = f'"{name}"'
        self._paths[node] = splice.own.path
        if node.parent:
            parent = joined(self._paths[node.parent], inside)
            self._respell(node, "parent", parent)
            self._paths[node] = joined(parent, name)

    def _place_ends(self, each: MergedObject) -> bool:
        """Spell the paths of a connection or an editable. False means that its target has gone."""
        splice = self._splices[each]
        start = "from" if splice.own.tag == "connection" else "path"
        if each.parent:
            inside = unquoted(splice.own.attributes[start])
            self._respell(each, start, joined(self._paths.get(each.parent, "."), inside))
        if splice.own.tag == "connection":
            if (receiver := splice.attribute("to")) is None:
                return False
            source, path = receiver[0], unquoted(receiver[1])
            if found := REFERENCE.match(path):
                target = self._merged.by_key[source][found[1]]
                self._respell(each, "to", joined(self._paths[target], path[found.end() :]))
        return True

    def _respell(self, each: MergedObject, attribute: str, path: str) -> None:
        if joined(self._splices[each].own.heading.value(attribute)) != path:
            self._places[each][attribute] = f'"{path}"'

    def _used_first(self, texts: dict[MergedObject, str]) -> Iterator[MergedObject]:
        """Yield the sub-resources in their order, but each before those that use it."""
        resources = self._tagged.get("sub_resource", [])
        waiting = {self._keys[each]: each for each in resources}
        stack = [(self._keys[each], False) for each in reversed(resources)]
        started = set()
        while stack:
            key, is_ready = stack.pop()
            if is_ready:
                yield waiting[key]
            elif key in waiting and key not in started:
                started.add(key)
                used = REFERENCE.findall(with_references(texts[waiting[key]]))
                stack += [(key, True), *((other, False) for other in reversed(used))]

    def _is_as_ours_was(self, nodes: list[MergedObject], order: list[MergedObject]) -> bool:
        """Return whether our file's own order will do, as one that was typed may not be Godot's."""
        if not all(each.ours and each.placed_by == Source.OURS for each in order):
            return False
        resources = self._tagged.get("sub_resource", [])
        if resources != [each for each in order if self._splices[each].own.role == Role.RESOURCE]:
            return False
        for parent in nodes:
            children = (self._splices[each].own for each in parent.children)
            ranks = [each.rank for each in children if each.rank is not None]
            if ranks != sorted(ranks):
                return False
        return True

    def _gaps(self, order: list[MergedObject]) -> Iterator[str]:
        """Yield the blank lines above each section: its own, if it still follows the same kind."""
        tag_above = {
            below: above.tag
            for scene in self._scenes.values()
            for above, below in itertools.pairwise(scene.sections.values())
        }
        previous = None
        for each in order:
            own = self._splices[each].own
            if tag_above.get(own) == previous:
                yield own.section.gap
            else:
                yield "" if own.tag == previous and own.tag in _WITHOUT_GAPS else "\n"
            previous = own.tag


def _walk(objects: list[MergedObject]) -> Iterator[MergedObject]:
    """Yield the nodes among some objects, each before those below it."""
    stack = objects[::-1]
    while stack:
        each = stack.pop()
        version = each.ours or each.theirs
        if version and version.role == Role.NODE:
            yield each
            stack += reversed(each.children)
