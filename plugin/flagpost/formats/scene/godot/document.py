"""Godot's text files, cut into sections and statements that together keep every byte."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from flagpost.base.task import Task
from flagpost.formats.scene.objects import MAX_DEPTH, Unreadable

STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'

_FLAT_CALL = rf'\((?:[^"()\[\]{{}};]++|{STRING})*+\)'
_IN_BRACKETS = re.compile(rf'(?:[^"()\[\]{{}};]++|{STRING}|{_FLAT_CALL}|;[^\n]*+)*+')
_IN_LINE = re.compile(rf'(?:[^"()\[\]{{}};\n]++|{STRING}|{_FLAT_CALL}|;[^\n]*+)*+')
_IN_WORD = re.compile(rf'(?:[^"()\[\]{{}};\s]++|{_FLAT_CALL})*+')
_CLOSING = {"(": ")", "[": "]", "{": "}"}

_NAME = rf'{STRING}|[^\s="\[;](?:[ \t]*+[^\s=";])*+'
_GAP = re.compile(r"(?:[ \t\r]*+\n)*+")
_LEAD = re.compile(r"(?:[ \t\r]*+(?:;[^\n]*+)?\n)*+")
_EQUALS = r"[ \t]*+=[ \t]*+(?=[^\s;])"
_ASSIGNMENT = re.compile(rf"[ \t]*+({_NAME}){_EQUALS}")
_FLAT_STATEMENTS = re.compile(rf"(?:{_LEAD.pattern}(?:{_NAME}){_EQUALS}{_IN_LINE.pattern}\n)*+")
_OPENING = re.compile(r"[ \t]*+\[")
_TAG = re.compile(r"[ \t]*+\[\s*+([^\s\]]*+)")
_ATTRIBUTE = re.compile(rf"\s*+(\w++)\s*+=\s*+({STRING})?")
_HEADING_END = re.compile(r"\s*+\][ \t\r]*+(?:;[^\n]*+)?\n")


class Statement(NamedTuple):
    """A `name = value` line, which goes on while a string or a bracket is open."""

    lead: str  # the blank lines and comments above it
    line: str  # all the rest, with its line end
    name: str  # as written, with any quotes
    value: str  # with any comment that follows it


class Attribute(NamedTuple):
    """A `name=value` of a heading. Its text has the space before it, and ends with its value."""

    text: str
    value: str


class Heading(NamedTuple):
    """A line such as `[node name="Player"]`, in pieces."""

    opening: str
    attributes: dict[str, Attribute]
    closing: str

    def value(self, name: str) -> str:
        """Return an attribute without its quotes, or nothing if there is none."""
        found = self.attributes.get(name)
        return unquoted(found.value) if found else ""

    def with_values(self, values: dict[str, str | None]) -> "Heading":
        """Return it with some attributes changed, added or, by None, removed."""
        attributes = dict(self.attributes)
        for name, value in values.items():
            if value is None:
                attributes.pop(name, None)
            else:
                old = attributes.get(name) or Attribute(f" {name}=", "")
                attributes[name] = Attribute(old.text.removesuffix(old.value) + value, value)
        if "load_steps" in attributes.keys() - self.attributes.keys():  # Godot has it before these
            for name in ("format", "uid"):
                if name in attributes:
                    attributes[name] = attributes.pop(name)
        return Heading(self.opening, attributes, self.closing)

    def respelled(self, values: Mapping[str, str | None]) -> str:
        """Return its text with a new value for each of its attributes. None leaves one out."""
        pieces = [
            old.text.removesuffix(old.value) + value
            for name, old in self.attributes.items()
            if (value := values[name]) is not None
        ]
        return self.opening + "".join(pieces) + self.closing

    def text(self) -> str:
        return self.opening + "".join(a.text for a in self.attributes.values()) + self.closing


class Section(NamedTuple):
    """A heading and the statements below it. Statements above the first heading have none."""

    gap: str  # the blank lines above it
    comments: str  # from there to the heading
    heading: str
    body: str
    line: int  # the number of its heading's line

    @property
    def tag(self) -> str:
        """The first word of its heading."""
        found = _TAG.match(self.heading)
        return found[1] if found else ""

    def text(self) -> str:
        return self.gap + self.comments + self.heading + self.body


class Document(NamedTuple):
    """A whole file."""

    sections: list[Section]
    tail: str  # the blank lines and comments at its end

    def text(self) -> str:
        return "".join(section.text() for section in self.sections) + self.tail


def parse(text: str, task: Task) -> Document:
    """Cut a text that ends in a line feed into sections. Raises Unreadable."""
    sections = []
    at, line, counted = 0, 1, 0
    while (start := _skip(_LEAD, text, at)) < len(text):
        task.check()
        if _OPENING.match(text, start):
            gap_end, body_start = _skip(_GAP, text, at), _line_end(text, start)
        else:
            gap_end = start = body_start = at
        end = _body_end(text, body_start, task)
        line, counted = line + text.count("\n", counted, start), start
        pieces = text[at:gap_end], text[gap_end:start], text[start:body_start], text[body_start:end]
        sections.append(Section(*pieces, line))
        at = end
    return Document(sections, text[at:])


def statements(body: str) -> list[Statement]:
    """Cut a section's body into its statements."""
    found = []
    at = 0
    while (start := _skip(_LEAD, body, at)) < len(body):
        name, value_start = _assignment(body, start)
        end = _line_end(body, value_start)
        found.append(
            Statement(body[at:start], body[start:end], name, body[value_start:end].rstrip())
        )
        at = end
    return found


def heading_of(section: Section) -> Heading:
    """Cut the heading of a scene's section into its attributes. Raises Unreadable."""
    text = section.heading
    malformed = Unreadable(f"the heading on line {section.line} is malformed")
    if not (tag := _TAG.match(text)):
        raise malformed
    attributes = {}
    at = tag.end()
    while found := _ATTRIBUTE.match(text, at):
        end = found.end() if found[2] else _value_end(_IN_WORD, text, found.end())
        value = found[2] or text[found.end() : end]
        if not value or found[1] in attributes:
            raise malformed
        attributes[found[1]] = Attribute(text[at:end], value)
        at = end
    if not _HEADING_END.fullmatch(text, at):
        raise malformed
    return Heading(tag[0], attributes, text[at:])


def unquoted(text: str) -> str:
    """Return a text without the quotes around it. Its escapes stay."""
    return text[1:-1] if text.startswith('"') and text.endswith('"') else text


def _body_end(text: str, at: int, task: Task) -> int:
    """Return where the last statement before the next heading ends."""
    while True:
        at = _skip(_FLAT_STATEMENTS, text, at)
        start = _skip(_LEAD, text, at)
        if start == len(text) or _OPENING.match(text, start):
            return at
        task.check()
        at = _line_end(text, _assignment(text, start)[1])


def _assignment(text: str, at: int) -> tuple[str, int]:
    """Return a statement's name, and where its value starts."""
    if not (found := _ASSIGNMENT.match(text, at)):
        raise Unreadable(f"line {_line(text, at)} is neither a heading nor a property with a value")
    return found[1], found.end()


def _line_end(text: str, start: int) -> int:
    end = _value_end(_IN_LINE, text, start)
    if not text.startswith("\n", end):
        raise _unbalanced(text, end)
    return end + 1


def _value_end(outside: re.Pattern[str], text: str, at: int) -> int:
    """Return where `outside` stops matching, once all that is in brackets is passed over."""
    opened: list[int] = []
    while True:
        at = _skip(_IN_BRACKETS if opened else outside, text, at)
        mark = text[at : at + 1]
        if mark in _CLOSING:
            opened.append(at)
            if len(opened) > MAX_DEPTH:
                raise Unreadable(f"line {_line(text, at)} is nested more than {MAX_DEPTH} deep")
        elif not opened:
            return at
        elif mark == _CLOSING[text[opened[-1]]]:
            opened.pop()
        else:
            raise _unbalanced(text, at if mark else opened[-1])
        at += 1


def _unbalanced(text: str, at: int) -> Unreadable:
    what = "quote" if text.startswith('"', at) else "bracket"
    return Unreadable(f"a {what} on line {_line(text, at)} has no partner")


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _line(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1
