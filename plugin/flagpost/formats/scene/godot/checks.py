"""What would stop Godot from loading a scene whole.

A merge may keep a problem that one side had. So each is worded without ids or whole paths, which
the other side may have changed.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from flagpost.formats.scene.godot.document import unquoted
from flagpost.formats.scene.godot.model import ROOT, GodotObject, GodotScene, joined
from flagpost.formats.scene.objects import REFERENCE, Role

_NODE_PATH = re.compile(r'NodePath\(\s*+"([^"\\:]*+)')
_PLAYERS = ("AnimationPlayer", "AnimationTree")


def problems(scene: GodotScene) -> Collection[str]:
    """Return each problem in words that follow "because"."""
    return {*_of_resources(scene), *_of_nodes(scene), *_of_ends(scene), *_of_node_paths(scene)}


def _of_resources(scene: GodotScene) -> Iterator[str]:
    """Godot reads a file once, from the top, so a cycle shows as a use before the definition."""
    defined = set()
    for each in scene.sections.values():
        for key in REFERENCE.findall(each.source):
            if key not in scene.sections:
                yield f"{_name(each)} would use a resource that is missing"
            elif key not in defined:
                yield f"{_name(each)} would use a resource that needs it first"
        defined.add(each.key)


def _of_nodes(scene: GodotScene) -> Iterator[str]:
    nodes = scene.tagged("node")
    paths = Counter(node.path for node in nodes)
    editable = {None, ROOT, *(each.parent for each in scene.tagged("editable"))}
    for node in nodes:
        if paths[node.path] > 1:
            yield f"two nodes in one place would be named {_name(node)}"
        is_inside = node.is_override or node.name != _name(node)
        if node.key != ROOT and not (node.parent and _holds(scene, node.parent, is_inside)):
            yield f"{_name(node)} would be left without its parent"
        elif is_inside and node.parent not in editable:
            # Godot loads such a node, but leaves it out when it next saves the scene.
            yield f"{_name(node)} would be in an instance without Editable Children"


def _of_ends(scene: GodotScene) -> Iterator[str]:
    seen = set()
    for each in scene.tagged("connection"):
        starts_inside = each.attributes["from"] != '"."'
        ends_inside = not each.attributes["to"].endswith('\0"')
        if not (
            _holds(scene, each.parent, starts_inside) and _holds(scene, each.needs, ends_inside)
        ):
            yield f"the connection {each.name} would lead to a missing node"
        if (each.parent, each.identity) in seen:
            yield f"the connection {each.name} would be made twice"
        seen.add((each.parent, each.identity))
    for each in scene.tagged("editable"):
        if not _holds(scene, each.parent, True):
            yield "Editable Children would be set for a node that is missing, or is no instance"


def _holds(scene: GodotScene, key: str | None, is_inside: bool) -> bool:
    """Return whether a node exists and, if something is to be inside it, is an instance."""
    return key is not None and (not is_inside or scene.sections[key].is_instance)


def _of_node_paths(scene: GodotScene) -> Iterator[str]:
    """Yield paths that leave this file too. They count only if neither side had them so."""
    unique = {
        f"%{_name(node)}": node.path
        for node in scene.tagged("node")
        if "unique_name_in_owner" in node.source
        and node.properties.get("unique_name_in_owner") == "true"
    }
    for each in scene.tagged("node", "sub_resource"):
        if "NodePath" in each.source and (start := _start_of_paths(scene, each)) is not None:
            for name, text in each.properties.items():
                for path in _NODE_PATH.findall(text):
                    what = "an animation track" if each.tag != "node" else unquoted(name)
                    if _is_missing(scene, start, path):
                        yield f"{what} would lead to the missing node {path}"
                    if not _is_created_here(scene, start, path, unique):
                        yield f"{what} would no longer find {path} in this scene"


def _start_of_paths(scene: GodotScene, each: GodotObject) -> str | None:
    """Return the path of the node that an object's paths start from, if the file tells."""
    if each.tag == "node":
        return each.path
    if each.type != "Animation":
        return None
    while each.role == Role.RESOURCE and each.parent:
        each = scene.sections[each.parent]
    if each.type not in _PLAYERS:
        return None
    root = _NODE_PATH.match(each.properties.get("root_node", 'NodePath("..")'))
    return f"{each.path}/{root[1]}" if root and not root[1].startswith("/") else None


def _is_missing(scene: GodotScene, start: str, path: str) -> bool:
    """Return whether a path surely leads nowhere. Instances and unique names may hold anything."""
    if path.startswith("/") or "%" in start + path:
        return False
    at = "."
    for name in joined(start, path).split("/"):
        if name == "..":
            if at == ".":
                return False
            at = at.rpartition("/")[0] or "."
            continue
        parent = scene.sections.get(f"node {at}")
        at = joined(at, name)
        if f"node {at}" not in scene.sections:
            return not (parent is None or parent.is_instance or parent.is_override)
    return False


def _is_created_here(scene: GodotScene, start: str, path: str, unique: dict[str, str]) -> bool:
    """Return whether a path leads to a node that this file creates."""
    at = "."
    for name in joined(start, path).split("/"):
        if name == ".." and at != ".":
            at = at.rpartition("/")[0] or "."
        elif name == "..":
            return False
        else:
            at = unique.get(name) or joined(at, name)
    node = scene.sections.get(f"node {at}")
    return node is not None and not node.is_override and not path.startswith("/")


def _name(each: GodotObject) -> str:
    return each.heading.value("name") or each.name
