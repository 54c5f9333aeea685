"""The sections of a settings file as objects. A comment is a field beside what it stands above."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from flagpost.base.task import Task
from flagpost.formats.scene.godot import document
from flagpost.formats.scene.godot.document import Section, Statement
from flagpost.formats.scene.godot.variant import NamedList, Place, variant
from flagpost.formats.scene.godot_config.input_map import Action
from flagpost.formats.scene.objects import Noise, Scene, SceneObject, Value

# Keys of fields that are not settings. A setting's name has no line end outside quotes.
ABOVE_HEADING, HEADING, AT_THE_END = "\nabove", "\nheading", "\nend"
COMMENT = "\ncomment"  # follows the key of the setting below it

_TOP = "General"  # the name for what stands above the first heading
_NAME = re.compile(r"\s*+\[(?:[^\]\\]++|\\.)*+")
_BLANK_LINES = re.compile(r"(?:[ \t\r]*+\n)*+")


class Lines(Value):
    """Whole lines that hold a comment."""

    def __init__(self, raw: str) -> None:
        super().__init__("comment", raw.strip())
        self.raw = raw


@dataclass(eq=False, kw_only=True)
class ConfigSection(SceneObject):
    """A section, or all of a file that is outside its sections."""

    section: Section
    tail: str = ""

    is_only_a_heading = True

    @property
    def order_matters(self) -> bool:  # type: ignore[override]
        """True for the autoloads, which start in the order that they are listed in."""
        return self.name == "autoload"

    @cached_property
    def opening(self) -> str:
        """The blank lines below its heading."""
        found = _BLANK_LINES.match(self.section.body)
        return found[0] if found else ""

    @cached_property
    def statements(self) -> dict[str, Statement]:
        found = document.statements(self.section.body.removeprefix(self.opening))
        return dict(zip(_unique(each.name for each in found), found, strict=True))

    def read_fields(self) -> Mapping[str, Value]:
        fields: dict[str, Value] = {}
        for key, lines in (ABOVE_HEADING, self.section.comments), (HEADING, self.section.heading):
            if ";" in lines:
                fields[key] = Lines(lines)
        for key, statement in self.statements.items():
            if ";" in statement.lead:
                fields[key + COMMENT] = Lines(statement.lead)
            fields[key] = self._value(Place(document.unquoted(statement.name)), statement.value)
        if ";" in self.tail:
            fields[AT_THE_END] = Lines(self.tail)
        return fields

    def _value(self, place: Place, raw: str) -> Value:
        if self.name == "input" and raw.startswith("{"):
            return Action(place, raw)
        if place.label == "_global_script_classes":
            return NamedList(place, raw, "class")
        value = variant(place, raw)
        if (self.name, place.label) == ("remap", "uid"):
            value.noise = Noise.WHEN_NEW
        return value


class Config(Scene):
    """A settings file. Its first object is for what stands outside its sections."""

    def __init__(self, text: str, task: Task) -> None:
        sections, tail = document.parse(text, task)
        has_top = sections and not sections[0].heading
        top = sections.pop(0) if has_top else Section("", "", "", "", 1)
        self.sections = [
            ConfigSection(
                key="", name=_TOP, type="", source=top.text() + tail, section=top, tail=tail
            )
        ]
        headings = [match[0].strip() for each in sections if (match := _NAME.match(each.heading))]
        self.sections += [
            ConfigSection(
                key=key, name=heading[1:], type="", source=each.text(), identity=key, section=each
            )
            for key, heading, each in zip(_unique(headings), headings, sections, strict=True)
        ]
        super().__init__(self.sections)


def _unique(names: Iterable[str]) -> Iterator[str]:
    """Yield a key for each name. Godot lets a section or a setting be written again."""
    seen: Counter[str] = Counter()
    for name in names:
        yield f"{name}\n{seen[name]}" if seen[name] else name
        seen[name] += 1
