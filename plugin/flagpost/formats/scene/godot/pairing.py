"""Finding which objects of two versions of a file are the same."""

from collections.abc import Hashable, Mapping

from flagpost.base.task import Task
from flagpost.formats.scene.godot.contents import Contents, Numbers
from flagpost.formats.scene.godot.model import FILE, ROOT, GodotObject, GodotScene
from flagpost.formats.scene.godot.pair_nodes import NodePairing
from flagpost.formats.scene.godot.pair_resources import ResourcePairing
from flagpost.formats.scene.godot.pairs import Pairs


def pair(old: GodotScene, new: GodotScene, task: Task) -> Mapping[str, str]:
    """Return the old key of each object that both versions have, by its new key."""
    pairs = Pairs()
    for key in (FILE, ROOT):
        if key in old.sections and key in new.sections:
            pairs.add(old.sections[key], new.sections[key])
    _pair_links(old, new, pairs)
    numbers: Numbers = {}
    before, after = (Contents(scene, _link_names(scene, pairs), numbers) for scene in (old, new))
    NodePairing(before, after, pairs, task).run()
    _pair_connections(old, new, pairs)
    ResourcePairing(before, after, pairs, task).run()
    return {later.key: earlier.key for earlier, later in pairs.found}


def _pair_links(old: GodotScene, new: GodotScene, pairs: Pairs) -> None:
    """Pair external resources by uid, and then by path. An id only tells twins apart."""
    links = old.tagged("ext_resource"), new.tagged("ext_resource")
    pairs.add_in_order(*links, lambda each: (each.source, each.key))
    pairs.add_in_order(*links, lambda each: each.source)
    pairs.add_in_order(*links, lambda each: each.attributes.get("uid"))
    pairs.add_in_order(*links, lambda each: each.name)


def _link_names(scene: GodotScene, pairs: Pairs) -> dict[str, str]:
    return {each.key: pairs.old_key(each) or each.name for each in scene.tagged("ext_resource")}


def _pair_connections(old: GodotScene, new: GodotScene, pairs: Pairs) -> None:
    """Pair what belongs to paired nodes. A connection may have changed its method or its target."""
    ends: dict[GodotObject, dict[str, Hashable]] = {}
    for scene in (old, new):
        for each in scene.tagged("connection", "editable"):
            sender, receiver = (
                pairs.old_key(scene.sections[key]) if key else ""
                for key in (each.parent, each.needs)
            )
            if sender is not None and receiver is not None:
                inside = each.attributes.get("from"), each.attributes.get("path")
                ends[each] = {
                    "signal": (sender, inside, each.attributes.get("signal")),
                    "to": (receiver, each.attributes.get("to", "").rpartition("\0")[2]),
                    "method": each.attributes.get("method"),
                }
    before, after = ([e for e in scene.sections.values() if e in ends] for scene in (old, new))
    pairs.add_in_order(before, after, lambda each: tuple(ends[each].values()))
    for found in pairs.only(before, after, lambda each: (ends[each]["signal"], ends[each]["to"])):
        pairs.add(*found)
    for found in pairs.only(before, after, lambda e: (ends[e]["signal"], ends[e]["method"])):
        pairs.add(*found)
