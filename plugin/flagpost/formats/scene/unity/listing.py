"""The lines in which Unity writes its tree: lists of children, and references to parents."""

import re
from dataclasses import dataclass, field

from flagpost.formats.scene.objects import reference
from flagpost.formats.scene.unity.document import LOCAL_ID

GAME_OBJECT, INSTANCE, SCENE_ROOTS = "1", "1001", "1660057539"
TRANSFORMS = ("4", "224")
LIST_OF = {
    GAME_OBJECT: "m_Component",
    SCENE_ROOTS: "m_Roots",
    **dict.fromkeys(TRANSFORMS, "m_Children"),
}
OWNER, FATHER, INSTANCE_FATHER = "m_GameObject", "m_Father", "m_TransformParent"
PARENT_LINES = {
    name: re.compile(rf"\n {{{indent}}}{name}: {LOCAL_ID.pattern}")
    for name, indent in ((OWNER, 2), (FATHER, 2), (INSTANCE_FATHER, 4))
}

_ENTRY = re.compile(rf"(?:\b(\w++): )?{LOCAL_ID.pattern}")
_PLAIN_ENTRY = rf"(?:\w++: )?{LOCAL_ID.pattern}"
_LISTS = {
    name: re.compile(
        rf"\n  {name}:(?P<entries> \[(?:{_PLAIN_ENTRY}(?:, )?)*+\]"
        rf"|(?:[ \r]*+\n ++- {_PLAIN_ENTRY})*+)(?=[ \r]*+\n(?!  [- ]))"
    )
    for name in LIST_OF.values()
}


@dataclass
class Listing:
    """A list of children or components, and the ways in which it disagrees with the tree."""

    name: str
    entries: list[tuple[str, str]]  # the word before each reference, and its file ID
    strays: list[tuple[str, str]] = field(default_factory=list)  # entries that are no children
    unlisted: list[str] = field(default_factory=list)  # the keys of children without an entry
    by_class: bool = False  # before Unity 5.5, a component's class stood before it

    def oddities(self) -> str:
        """Return all that it says beyond the tree, which is usually nothing."""
        if not (self.by_class or self.strays or self.unlisted):
            return ""
        found = ["listed by class"] if self.by_class else []
        found += [f"also lists {word} {reference(key)}" for word, key in self.strays]
        found += [f"does not list {reference(key)}" for key in self.unlisted]
        return " ".join(", ".join(found).split())


def read_listing(text: str, class_id: str) -> Listing | None:
    """Return an object's list, if its class has one and it holds nothing but references."""
    name = LIST_OF.get(class_id)
    if name and (found := _LISTS[name].search(text)):
        return Listing(name, _ENTRY.findall(found["entries"]))
    return None


def read_parents(text: str, names: tuple[str, ...]) -> dict[str, str]:
    """Return the file ID in each of these `PARENT_LINES` that an object has."""
    return {name: found[1] for name in names if (found := PARENT_LINES[name].search(text))}


def with_list(text: str, name: str, entries: str) -> str:
    """Return an object's text with something else after the key of its list."""
    found = _LISTS[name].search(text)
    return f"{text[: found.start('entries')]}{entries}{text[found.end() :]}" if found else text


def with_parent(text: str, name: str, value: str) -> str:
    """Return an object's text with another value in one of the `PARENT_LINES`."""
    if not (found := PARENT_LINES[name].search(text)):
        return text
    return text[: text.index("{", found.start())] + value + text[found.end() :]
