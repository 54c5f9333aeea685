"""One Unity document as an object, with its name and its fields."""

import re
from collections.abc import Hashable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.objects import NAME, Noise, SceneObject, Value, reference
from flagpost.formats.scene.unity import groups, labels, listing, nodes
from flagpost.formats.scene.unity.document import LOCAL_ID, Document, with_references
from flagpost.formats.scene.unity.overrides import Modification, Overrides
from flagpost.formats.scene.unity.values import NodeValue, fields_of

FILE_ID, TYPE, ROOT_LINK, HEADING_KEY = "@id", "@type", "@root", "heading"

_ROUTINE = {
    *((key, "0") for key in ("m_ObjectHideFlags", "m_EditorHideFlags", "m_StaticEditorFlags")),
    *((key, "0") for key in ("m_Layer", "m_NavMeshLayer", "m_ConstrainProportionsScale")),
    *((key, "1") for key in ("m_Enabled", "m_IsActive")),
    ("m_TagString", "Untagged"),
}
_NAME = re.compile(r"\n  m_Name: ++(.++(?:\n   .++)*+)")
_NAME_OVERRIDE = re.compile(r"propertyPath: m_Name\r?\n {6}value: ++(.++(?:\n {7}.++)*+)")
_CLASS = re.compile(r"\n  m_EditorClassIdentifier: .*?\b(\w++)\r?\n")
_SCRIPT = re.compile(rf"\n  m_Script: {labels.ASSET.pattern}")
_PREFAB = re.compile(rf"\n  m_(?:Source|Parent)Prefab: {labels.ASSET.pattern}")
_PART = re.compile(rf"\n  m_(?:CorrespondingSource|PrefabParent)Object: {labels.ASSET.pattern}")
_ADDED = re.compile(rf" addedObject: {LOCAL_ID.pattern}")


class Heading(SceneObject):
    """The lines before the first document, where they are not the usual two."""

    def read_fields(self) -> Mapping[str, Value]:
        return {HEADING_KEY: Value("text", self.source)}


class UnityObject(SceneObject):
    """A game object, a component, a prefab instance, a part of one, or an asset.

    Its name is worked out only when it is asked for, as that may read the project's .meta files.
    """

    def __init__(
        self, document: Document, find_asset: FindAsset, task: Task, twin: "UnityObject | None"
    ) -> None:
        """`twin` has the same text in another version, and lends what it has read from that."""
        self.key, self.type = document.file_id, document.type
        self.document, self._find_asset, self._task = document, find_asset, task
        self._twin = twin
        self.is_instance = document.class_id == listing.INSTANCE
        self.is_game_object = document.class_id == listing.GAME_OBJECT and not document.stripped
        self.is_transform = document.class_id in listing.TRANSFORMS and not document.stripped
        self.listing: listing.Listing | None
        self.parent_ids: Mapping[str, str]  # what each of its `PARENT_LINES` holds
        if twin:
            self.listing = twin.listing and listing.Listing(twin.listing.name, twin.listing.entries)
            self.parent_ids = twin.parent_ids
        else:
            self.listing = listing.read_listing(document.text, document.class_id)
            self.parent_ids = listing.read_parents(document.text, self._parent_lines())
        self.in_the_tree: list[str] = []  # those of them that say no more than the tree does
        self.transform: UnityObject | None = None  # of a game object
        self.root_link: str | None = None  # the part by which an instance's father lists it

    def _parent_lines(self) -> tuple[str, ...]:
        if self.document.stripped:
            return ()
        if self.is_instance:
            return (listing.INSTANCE_FATHER,)
        return (listing.OWNER, listing.FATHER) if self.is_transform else (listing.OWNER,)

    @property
    def identity(self) -> Hashable:  # type: ignore[override]
        # Unity gives a part's stand-in any ID, but nothing else gets the same ID twice.
        own = () if self.document.stripped else (self.key, *self.given_names)
        return self.document.class_id, self.origin, own

    @cached_property
    def name(self) -> str:  # type: ignore[override]
        if self.document.stripped:
            return f"{self.type} (part {self.origin[0] or self.key})"
        names = self.given_names
        if len(names) == 1:
            return names[0]
        path = self._find_asset(self.origin[1]) if self.origin[1] else None
        stem = PurePosixPath(path).stem if path and not path.endswith(".dll") else ""
        if names:  # parts of the instance were renamed too
            return next((name for name in names if name.startswith(stem)), names[0])
        declared = None if stem else _CLASS.search(self.document.text)
        return declared[1] if declared else stem or self.type

    @cached_property
    def given_names(self) -> list[str]:
        """The name in its own text or, for an instance, each name that it overrides."""
        found = (_NAME_OVERRIDE if self.is_instance else _NAME).findall(self.document.text)
        names = (nodes.unquoted(" ".join(map(str.strip, name.split("\n")))) for name in found)
        return [name for name in names if name]

    @cached_property
    def origin(self) -> tuple[str, str]:
        """The file ID and GUID of its script, of its prefab, or of the part that it stands for."""
        pattern = _PART if self.document.stripped else _PREFAB if self.is_instance else _SCRIPT
        found = pattern.search(self.document.text)
        return (found[1], found[2]) if found else ("", "")

    @cached_property
    def root(self) -> nodes.Node:
        return nodes.parse(self.document, self._task)

    def added_ids(self) -> list[str]:
        """Return the file IDs that an instance lists as added to its prefab."""
        return _ADDED.findall(self.document.text) if self.is_instance else []

    @cached_property
    def source(self) -> str:  # type: ignore[override]
        """Its text with references for file IDs, and without what repeats the finished tree."""
        twin = self._twin
        oddities = self.listing.oddities() if self.listing else ""
        if (
            twin
            and twin.in_the_tree == self.in_the_tree
            and twin.root_link == self.root_link
            and (not twin.listing or twin.listing.oddities() == oddities)
        ):
            return twin.source
        text = self.document.text
        if self.listing:
            text = listing.with_list(text, self.listing.name, f" {oddities}")
        for name in self.in_the_tree:
            text = listing.with_parent(text, name, "")
        text = with_references(text)
        return f"{text}{reference(self.root_link)}\n" if self.root_link else text

    def read_fields(self) -> Mapping[str, Value]:
        own = self._entries(self.root)
        fields = groups.grouped(self.type, own)
        if self.is_instance and "m_Modification" in own:
            fields["m_Modification"] = self._modification(own["m_Modification"].node)
        file_id = Value("File ID", self.key)
        file_id.noise = Noise.ALWAYS
        found: dict[str, Value] = {FILE_ID: file_id, TYPE: _Type(self.document, self.root)}
        if self.root_link:
            found[ROOT_LINK] = Value("Listed as", reference(self.root_link))
            found[ROOT_LINK].noise = Noise.WITH_THE_TREE
        return found | {NAME if key == "m_Name" else key: each for key, each in fields.items()}

    def _entries(self, node: nodes.Node) -> dict[str, NodeValue]:
        """Return the entries of a mapping. Those that repeat the tree hold only what they add."""
        entries = fields_of(node, "", self._find_asset)
        for key, value in entries.items():
            value.is_routine = key == "serializedVersion" or (key, value.text) in _ROUTINE
            value.names_parent = key in self.parent_ids
            if key in self.in_the_tree:
                value.text, value.noise = value.node.comment, Noise.WITH_THE_TREE
            elif key == "m_RootOrder":
                value.noise = Noise.WITH_THE_TREE
            elif self.listing and key == self.listing.name:
                entries[key] = _Oddities(value, self.listing.oddities())
        return entries

    def _modification(self, node: nodes.Node) -> Value:
        if node.is_list or not node.children:
            return NodeValue("Overrides", node, self._find_asset)
        parts = self._entries(node)
        if overrides := parts.get("m_Modifications"):
            parts["m_Modifications"] = Overrides(overrides.node, self._find_asset, self.name)
        return Modification(node, self._find_asset, parts)


class _Type(Value):
    """What a document's first two lines say, apart from its file ID."""

    def __init__(self, document: Document, root: nodes.Node) -> None:
        super().__init__("Type", f"{document.type} (class {document.class_id}) {root.comment}")
        self._type = document.type

    def shown(self) -> str:
        return self._type


class _Oddities(NodeValue):
    """A list of children or components. The tree has those, so it holds only the disagreements."""

    def __init__(self, whole: NodeValue, oddities: str) -> None:
        super().__init__(whole.label, whole.node, whole.find_asset)
        last = whole.node
        while last.children:
            last = last.children[-1]
        self.text = oddities + last.comment
        self.noise = Noise.NEVER if self.text else Noise.WHEN_NEW

    def shown(self) -> str:
        return self.text or "as in the hierarchy"

    def read_parts(self) -> None:
        return None

    def items(self) -> None:
        return None
