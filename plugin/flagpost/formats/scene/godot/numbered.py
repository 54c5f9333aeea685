"""Lists that Godot writes as numbered properties, such as `tracks/2/path` and `item_0/text`.

A number is only a place, so an edit follows its entry by a key. Without one, a list is merged entry
by entry only as long as no entry came, went or moved or, in a menu, no edited one did.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from flagpost.formats.scene.godot import literals
from flagpost.formats.scene.objects import Value

# Makes the fields of an entry's properties, given what all their names begin with.
ReadEntry: TypeAlias = Callable[[str, Mapping[str, str]], Mapping[str, Value]]

_TITLES = ("path", "name", "text", "title")
_PATH = re.compile(r'NodePath\("([^"\0\n]{1,200})"\)')


class Numbering(NamedTuple):
    """One kind of list."""

    prefix: str  # a pattern for what stands before the number
    owners: tuple[str, ...] = ()  # the types that have it; with none, any may
    counter: str = ""  # the property that has its length
    key: tuple[str, ...] = ()  # the properties that tell an entry from the others
    first: int = 0
    is_menu: bool = False  # if so, no entry refers to another by its number


class Entry(Value):
    """The properties that have one number, by the rest of their names."""

    def __init__(self, outer: str, prefix: str, number: int, read: ReadEntry) -> None:
        self.prefix, self.number, self._outer, self._read = prefix, number, outer, read
        self.properties: dict[str, str] = {}

    @property
    def label(self) -> str:  # type: ignore[override]
        """Its name in the file. A track goes by what it animates, as it does in the editor."""
        if self.prefix == "tracks/" and (path := _PATH.fullmatch(self.properties.get("path", ""))):
            return f"track {path[1]}"
        return f"{self._outer}{self.prefix}{self.number}"

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        return ", ".join(f"{name} = {text}" for name, text in self.meanings.items())

    @cached_property
    def meanings(self) -> dict[str, str]:
        return {name: literals.meaning(raw) for name, raw in sorted(self.properties.items())}

    @property
    def title(self) -> str:
        """What a user knows it by, if it has such a property."""
        return next((self.meanings[name] for name in _TITLES if name in self.meanings), "")

    def shown(self) -> str:
        names = sorted(self._fields, key=lambda name: name not in _TITLES)
        return ", ".join(f"{name} = {self._fields[name].shown()}" for name in names)

    def parts(self) -> Mapping[str, Value]:
        return self._fields

    @cached_property
    def _fields(self) -> Mapping[str, Value]:
        return self._read(f"{self.label}/", self.properties)


class Group(Value):
    """A list's entries, with its count if it has one."""

    order_matters = True

    def __init__(self, outer: str, numbering: Numbering, names: Sequence[str]) -> None:
        """`names` are those of all its object's properties, in their order."""
        self.numbering, self._outer, self._names = numbering, outer, names
        self.count: str | None = None
        self.entries: dict[int, Entry] = {}

    @property
    def label(self) -> str:  # type: ignore[override]
        prefix = next((each.prefix for each in self.entries.values()), self.numbering.counter)
        return self._outer + prefix.rstrip("/_")

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        entries = [f"{number}: {each.text}" for number, each in self.entries.items()]
        return "; ".join([literals.meaning(self.count or ""), *entries]).removeprefix("; ")

    @property
    def frame(self) -> str:  # type: ignore[override]
        """The count, where that says more than the entries do."""
        count = literals.meaning(self.count or "")
        return "" if count == str(len(self.entries)) else count

    @property
    def has_no_gap(self) -> bool:
        first = self.numbering.first
        return list(self.entries) == list(range(first, first + len(self.entries)))

    def after_count(self) -> Sequence[str]:
        """Return the names of the properties that are written after its count."""
        return self._names[self._names.index(self.numbering.counter) + 1 :]

    def shown(self) -> str:
        if not self.entries:
            return literals.tidy(self.count or "")
        titles = ", ".join(each.title or f"({each.shown()})" for each in self.entries.values())
        return f"{titles} ({self.numbering.counter} = {self.frame})" if self.frame else titles

    def items(self) -> Sequence[Value] | None:
        return list(self.entries.values()) if self.has_no_gap else None

    def parts(self) -> Mapping[str, Value]:
        return {str(number): each for number, each in self.entries.items()}

    def parts_since(self, old: Value | None) -> Mapping[str, Value] | None:
        before = old._by_key if isinstance(old, Group) else {}
        if self._by_key is not None and before is not None:
            return self._followed(self._by_key, before)
        return self.parts() if isinstance(old, Group) and self._kept_places(old) else None

    def parts_beside(self, old: Value | None, other: Value) -> Mapping[str, Value] | None:
        """Return a rearranged menu's items too, if the other side edited only ones that stayed."""
        if not (self.numbering.is_menu and isinstance(old, Group) and isinstance(other, Group)):
            return self.parts_since(old)
        if self.has_no_gap and other.has_no_gap and other._kept_places(old):
            edited = {n for n, each in other.entries.items() if each.text != old.entries[n].text}
            before, now = old._places(), self._places()
            if edited <= {place for title, place in before.items() if now.get(title) == place}:
                return self.parts()
        return self.parts_since(old)

    def _places(self) -> dict[str, int]:
        """Return the number of each entry that has a title of its own."""
        counts = Counter(each.title for each in self.entries.values())
        titles = ((each.title, number) for number, each in self.entries.items())
        return {title: number for title, number in titles if title and counts[title] == 1}

    @cached_property
    def _by_key(self) -> dict[str, Entry] | None:
        """Its entries by key, or None if they have no keys that tell them apart."""
        names = self.numbering.key
        if not (names and self.has_no_gap):
            return None
        found = {
            repr([each.meanings.get(name) for name in names]): each
            for each in self.entries.values()
        }
        return found if len(found) == len(self.entries) else None

    def _followed(self, now: dict[str, Entry], before: dict[str, Entry]) -> dict[str, Entry]:
        """Return each entry by its old number. One whose key alone changed is still that entry."""
        gone = {each.number: each for key, each in before.items() if key not in now}
        found = {}
        for key, each in now.items():
            earlier = before.get(key)
            if earlier is None and each.number in gone:
                is_renamed = self._without_key(gone[each.number]) == self._without_key(each)
                earlier = gone[each.number] if is_renamed else None
            found[str(earlier.number) if earlier else key] = each
        return found

    def _without_key(self, entry: Entry) -> dict[str, str]:
        return {k: text for k, text in entry.meanings.items() if k not in self.numbering.key}

    def _kept_places(self, old: "Group") -> bool:
        """Return whether every entry is where it was, as far as titles and contents tell."""
        if (self.frame, list(self.entries)) != (old.frame, list(old.entries)):
            return False
        pairs = [(old.entries[number], each) for number, each in self.entries.items()]
        for aspect in attrgetter("title"), attrgetter("text"):
            changes = [(aspect(a), aspect(b)) for a, b in pairs if aspect(a) != aspect(b)]
            if {before for before, _ in changes} & {after for _, after in changes if after}:
                return False
        return True
