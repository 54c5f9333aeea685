"""Godot's values as the diff and the merge see them. Each is taken apart only when asked."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from flagpost.formats.scene.godot import literals
from flagpost.formats.scene.godot.literals import Bracketed, Element
from flagpost.formats.scene.merged import MergedValue, Source, Taken
from flagpost.formats.scene.objects import Value

Translate: TypeAlias = Callable[[Source, str], str]

_MAX_NESTING = 8  # a value deeper in another is one piece, as each level is scanned anew
_COLOR = re.compile(r"Color\(" + ",".join([r"(-?\d++(?:\.\d++)?(?:e[+-]?\d++)?)"] * 4) + r"\)")
_ARRAY = re.compile(r"\s*+(?:\[|Array\[|(?:Packed|Pool)StringArray\()")
_DICTIONARY = re.compile(r"\s*+(?:\{|Dictionary\[)")
_NUMBERS = re.compile(r"(?:Packed|Pool)(?!String)\w++\(")


class Place(NamedTuple):
    """Where a value stands: in which property, and under which keys and indexes in that."""

    label: str
    path: tuple[str, ...] = ()
    lead: str = ""  # what is written before it, if it is an entry of a dictionary

    def inside(self, step: str, lead: str = "") -> "Place":
        return Place(self.label, (*self.path, step), lead)

    def show(self, text: str) -> str:
        return ": ".join((*self.path, text))


class Variant(Value):
    """A value that is one piece. `raw` is its text as written."""

    def __init__(self, place: Place, raw: str) -> None:
        self.label, self.place, self.raw = place.label, place, raw

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        return literals.meaning(self.raw)

    def shown(self) -> str:
        return self.place.show(self.described())

    def described(self) -> str:
        """Return it as it is shown, without its place."""
        return literals.tidy(self.raw)

    def color(self) -> str:
        if not (found := _COLOR.fullmatch(self.text)):
            return ""
        channels = (round(255 * min(max(float(each), 0), 1)) for each in found.groups())
        return "#" + bytes(channels).hex()

    def joined(
        self, theirs: "Variant", parts: Mapping[str, MergedValue], translate: Translate
    ) -> str:
        """Return the text of this value with other parts. Only one that merges by part has any."""
        raise NotImplementedError


class Text(Variant):
    """A string, whose lines are compared one by one."""

    def items(self) -> Sequence[Value] | None:
        content = literals.string_in(self.raw)
        if content is None or "\0" in content:
            return None
        lines = content.split("\n")
        if len(lines) == 1:
            return None
        return [_Line(self.place, number, line) for number, line in enumerate(lines, 1)]


class _Line(Value):
    def __init__(self, place: Place, number: int, text: str) -> None:
        super().__init__(place.label, text)
        self._place, self._number = place, number

    def shown(self) -> str:
        unescaped = re.sub(r'\\(["\\])', r"\1", self.text)
        return self._place.inside(f"line {self._number}").show(unescaped)


class Collection(Variant):
    """A value with elements between brackets."""

    @cached_property
    def bracketed(self) -> Bracketed | None:
        return literals.cut(self.raw) if len(self.place.path) < _MAX_NESTING else None

    @property
    def frame(self) -> str:  # type: ignore[override]
        return literals.meaning(self.bracketed.head) if self.bracketed else ""

    def child(self, place: Place, element: Element) -> Variant:
        """Return the value of one element."""
        return variant(place, element.value)


class Array(Collection):
    """A list, whose items have only their order to go by."""

    def items(self) -> Sequence[Value] | None:
        if self.bracketed is None or any(each.lead for each in self.bracketed.elements):
            return None
        return [
            self.child(self.place.inside(f"[{index}]"), element)
            for index, element in enumerate(self.bracketed.elements)
        ]


class Dictionary(Collection):
    """Entries by key. A string and a StringName are one key, as they are to Godot."""

    separator = ",\n"

    @property
    def merges_by_part(self) -> bool:  # type: ignore[override]
        """False with packed numbers in it: the arrays of a mesh, curve or image go together."""
        return not any(_NUMBERS.match(each.raw) for each in (self.entries or {}).values())

    def parts(self) -> Mapping[str, Value] | None:
        return self.entries

    @cached_property
    def entries(self) -> dict[str, Variant] | None:
        if self.bracketed is None:
            return None
        found: dict[str, Variant] = {}
        for element in self.bracketed.elements:
            key = self.key_of(element).removeprefix("&")
            if not key or "\0" in key:
                return None
            place = self.place.inside(literals.tidy(key), element.lead)
            found[literals.meaning(key)] = self.child(place, element)
        return found if len(found) == len(self.bracketed.elements) else None

    def key_of(self, element: Element) -> str:
        """Return an element's key as it is written, or nothing if it has none."""
        return element.key

    def joined(
        self, theirs: Variant, parts: Mapping[str, MergedValue], translate: Translate
    ) -> str:
        assert isinstance(theirs, Dictionary)
        source, model = (Source.OURS, self) if self.entries else (Source.THEIRS, theirs)
        layout = model.bracketed
        assert layout
        keys = list(parts)
        if _is_sorted(list(self.entries or {})) and _is_sorted(list(theirs.entries or {})):
            keys.sort(key=_godot_order)
        separator = layout.separator or self.separator
        body = separator.join(_lead(parts[key]) + written(parts[key], translate) for key in keys)
        if not body:
            return translate(source, layout.head.rstrip() + layout.tail.lstrip(", \t\r\n"))
        return translate(source, layout.head) + body + layout.tail


class NamedList(Dictionary):
    """A list of dictionaries that each hold their own name, as a SpriteFrames' animations do."""

    separator = ", "

    def __init__(self, place: Place, raw: str, name_key: str) -> None:
        super().__init__(place, raw)
        self._name_key = f'"{name_key}"'

    def key_of(self, element: Element) -> str:
        item = literals.cut(element.value)
        entries = item.elements if item else []
        return next((each.value for each in entries if each.key == self._name_key), "")


def variant(place: Place, raw: str) -> Variant:
    """Return a value of the kind that its text begins as."""
    if raw.startswith('"'):
        return Text(place, raw)
    if _DICTIONARY.match(raw):
        return Dictionary(place, raw)
    if _ARRAY.match(raw):
        return Array(place, raw)
    return Variant(place, raw)


def written(merged: MergedValue, translate: Translate) -> str:
    """Return the text of a merged value."""
    if isinstance(merged, Taken):
        assert isinstance(merged.value, Variant)
        return translate(merged.source, merged.value.raw)
    assert isinstance(merged.ours, Variant)
    assert isinstance(merged.theirs, Variant)
    return merged.ours.joined(merged.theirs, merged.parts, translate)


def _lead(merged: MergedValue) -> str:
    value = merged.value if isinstance(merged, Taken) else merged.ours
    assert isinstance(value, Variant)
    return value.place.lead


def _is_sorted(keys: list[str]) -> bool:
    return keys == sorted(keys, key=_godot_order)


def _godot_order(key: str) -> tuple[int, str]:
    """Return what Godot sorts a key by when it saves: a whole number's value, a string's text."""
    return (int(key), "") if re.fullmatch(r"-?\d{1,19}", key) else (2**63, key.strip('"'))
