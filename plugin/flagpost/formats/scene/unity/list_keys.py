"""The lists whose items are matched by a key, and what that key is."""

from typing import NamedTuple

from flagpost.formats.scene.unity.nodes import Node, unquoted

MATERIAL_PROPERTIES = ("m_TexEnvs", "m_Floats", "m_Ints", "m_Colors")
ADDED_TO_INSTANCE = ("m_AddedGameObjects", "m_AddedComponents")

_CURVE = ("path", "attribute", "classID", "script")
# The fields that make up an item's key. With none, the item is its own key.
_KEY_FIELDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(ADDED_TO_INSTANCE, ("addedObject",)),
    **dict.fromkeys(("m_RemovedComponents", "m_RemovedGameObjects"), ()),
    **dict.fromkeys(("m_ValidKeywords", "m_InvalidKeywords"), ()),
    **dict.fromkeys(("m_Transitions", "m_AnyStateTransitions", "m_EntryTransitions"), ()),
    **dict.fromkeys(("m_PositionCurves", "m_RotationCurves", "m_ScaleCurves"), _CURVE),
    **dict.fromkeys(("m_EulerCurves", "m_FloatCurves", "m_PPtrCurves"), _CURVE),
    **dict.fromkeys(("m_EditorCurves", "m_EulerEditorCurves"), _CURVE),
    **dict.fromkeys(("m_AnimatorParameters", "m_AnimatorLayers"), ("m_Name",)),
    **dict.fromkeys(("m_Entries", "m_TableData"), ("m_Id",)),
    **dict.fromkeys(("platformSettings", "buildTargetSettings"), ("buildTarget",)),
    **dict.fromkeys(("platformData", "externalObjects", "internalIDToNameTable"), ("first",)),
    **dict.fromkeys(("sprites", "clipAnimations"), ("name",)),
    "genericBindings": ("path", "attribute", "typeID", "classID", "script"),
    "m_ChildStates": ("m_State",),
    "m_ChildStateMachines": ("m_StateMachine",),
    "m_Scenes": ("path",),
    "m_SortingLayers": ("uniqueID",),
    "RefIds": ("rid",),
}


class Entry(NamedTuple):
    """An item of a list that is matched by key."""

    key: str
    name: str  # the key in words, or nothing where it is only an id
    item: Node
    content: Node  # the item, or the part of it that is not the key


def entries(node: Node) -> list[Entry] | None:
    """Return the items of a list with their keys, or None unless each has one of its own."""
    name = node.key or ""
    fields = ("m_BuildTarget",) if name.startswith("m_BuildTarget") else _KEY_FIELDS.get(name)
    if name in MATERIAL_PROPERTIES and (node.children or node.is_list):
        found = [_property(item) for item in node.children]
    elif fields is not None and node.is_list:
        found = [_entry(item, fields) for item in node.children]
    else:
        return None
    distinct = {entry.key: entry for entry in found if entry}
    return list(distinct.values()) if len(distinct) == len(found) else None


def form(node: Node) -> str:
    """Return which of its older forms a list has. Items of two forms cannot stand in one list."""
    if node.key not in MATERIAL_PROPERTIES or not node.children:
        return ""
    item = node.children[0]
    return item.key or ("pairs" if item.child("second") else "")


def _entry(item: Node, fields: tuple[str, ...]) -> Entry | None:
    if not fields:
        return Entry(item.value, "", item, item) if item.value else None
    nodes = [node for node in map(item.child, fields) if node]
    if not nodes:
        return None
    key = "\n".join(node.meaning() for node in nodes).replace("\0", "")
    words = [unquoted(each.value) for node in nodes[:2] for each in node.children or [node]]
    name = " ".join(word for word in words if word and not word.startswith("{"))
    return Entry(key, name, item, item)


def _property(item: Node) -> Entry | None:
    """Read `- _A: 1`, or the `first` and `second` that older versions write."""
    if [child.key for child in item.children] == ["first", "second"]:
        first, second = item.children
        name = first.get("name") or first.value
        return Entry(name, unquoted(name), item, second)
    if len(item.children) == 1 and (key := item.children[0].key):
        return Entry(key, unquoted(key), item, item.children[0])
    return None
