"""The facts of scenes, resources and the project file."""

import re
from collections.abc import Iterator

from flagpost.base.task import Task
from flagpost.checks.godot.facts import Connection, FileFacts, How, Link, Node, Target
from flagpost.formats.scene.godot import document, reader
from flagpost.formats.scene.godot.document import STRING, Heading, Section, unquoted
from flagpost.formats.scene.godot.model import joined
from flagpost.formats.scene.objects import Unreadable

_CALL = re.compile(r'(Ext|Sub)Resource\(\s*+"?([^"\s()]++)"?\s*+\)')
_CALL_OUTSIDE_TEXT = re.compile(rf"{STRING}|;[^\n]*+|{_CALL.pattern}")
_PATH_PROPERTY = re.compile(r'"((?:res|uid)://[^"\n]++)"\s*+')
_OWN_PATHS = ("resource_path", "resource_name", "load_path", "text")
_LINE = re.compile(r"line (\d+)")
_VERSION = re.compile(r'"(\d{1,3})\.(\d{1,3})"')


def scene(text: str, task: Task) -> FileFacts:
    """Read a .tscn or .tres file."""
    try:
        if not reader.recognises(text):
            raise Unreadable("line 1 does not begin a scene or a resource")
        return _scene(document.parse(text, task).sections)
    except Unreadable as error:
        # Godot still knows its uid, so the files that use it have no fault of their own.
        uid = re.match(r'[^\n]*?\buid="([^"\n]*)"', text.lstrip())
        return FileFacts(uid=uid[1] if uid else "", faults=_parse_faults(error))


def _scene(sections: list[Section]) -> FileFacts:
    facts = FileFacts(uid=document.heading_of(sections[0]).value("uid"))
    declared: dict[tuple[str, str], Target] = {}
    for section in sections[1:]:
        heading, tag = document.heading_of(section), section.tag
        if tag == "ext_resource":
            target = Target(heading.value("path"), heading.value("uid"))
            if target.path.startswith("uid://"):
                target = Target(uid=target.path)
            declared["Ext", heading.value("id")] = target
            facts.links.append(Link(section.line, "uses", target))
        elif tag == "sub_resource":
            declared["Sub", heading.value("id")] = Target()
        elif tag == "node":
            is_root = "parent" not in heading.attributes
            path = "." if is_root else joined(heading.value("parent"), heading.value("name"))
            facts.nodes[path] = _node(section, heading, declared)
        elif tag == "connection":
            signal, receiver, method = map(heading.value, ("signal", "to", "method"))
            facts.connections.append(Connection(section.line, signal, joined(receiver), method))
    facts.faults = [fault for section in sections for fault in _undeclared(section, declared)]
    facts.mentions = [mention for section in sections for mention in _mentions(section)]
    return facts


def _mentions(section: Section) -> Iterator[Link]:
    """Yield the properties that hold a path, as `@export_file` makes them."""
    if "://" not in section.body:
        return
    line = section.line + section.heading.count("\n")
    for lead, whole, name, value in document.statements(section.body):
        line += lead.count("\n")
        if "/" not in name and name not in _OWN_PATHS and (path := _PATH_PROPERTY.fullmatch(value)):
            yield Link(line, "names", Target.of(path[1]))
        line += whole.count("\n")


def _node(section: Section, heading: Heading, declared: dict[tuple[str, str], Target]) -> Node:
    def target(value: str) -> Target:
        call = _CALL.match(value)
        return declared.get((call[1], call[2]), Target()) if call else Target()

    script = instance = None
    if "script" in section.body:
        for statement in document.statements(section.body):
            if statement.name == "script":
                script = target(statement.value)
    if heading.attributes.keys() & {"instance", "instance_placeholder"}:
        instance = target(heading.value("instance"))
    return Node(heading.value("type"), script, instance)


def _undeclared(
    section: Section, declared: dict[tuple[str, str], Target]
) -> Iterator[tuple[int, str]]:
    """Yield a fault for the first use in a section of each id that the file does not declare."""
    text = section.heading + section.body
    unknown = set(_CALL.findall(text)).difference(declared)
    for found in _CALL_OUTSIDE_TEXT.finditer(text) if unknown else ():
        if (call := (found[1], found[2])) in unknown:
            unknown.remove(call)
            line = section.line + text.count("\n", 0, found.start())
            yield line, f'Uses {found[1]}Resource("{found[2]}"), which the file does not declare.'


def project(text: str, task: Task) -> FileFacts:
    """Read project.godot."""
    try:
        sections = document.parse(text, task).sections
    except Unreadable as error:
        return FileFacts(faults=_parse_faults(error))
    facts = FileFacts()
    links: dict[tuple[str, str], Link] = {}  # a setting that is written again replaces the first
    for section in sections:
        line = section.line + section.heading.count("\n")
        for lead, whole, name, value in document.statements(section.body):
            line += lead.count("\n")
            setting = section.tag, name
            is_link = section.tag == "autoload" or setting == ("application", "run/main_scene")
            if is_link and (string := re.match(STRING, value)):
                how: How = "autoloads" if section.tag == "autoload" else "starts with"
                links[setting] = Link(line, how, Target.of(unquoted(string[0]).removeprefix("*")))
            elif setting == ("application", "config/features") and (v := _VERSION.search(value)):
                facts.version = int(v[1]), int(v[2])
            line += whole.count("\n")
    facts.links = list(links.values())
    return facts


def _parse_faults(error: Unreadable) -> list[tuple[int, str]]:
    reason = str(error)
    if "nested more than" in reason:  # that limit is Flagpost's, and not Godot's
        return []
    line = _LINE.search(reason)
    return [(int(line[1]) if line else 0, f"Does not parse: {_LINE.sub('this line', reason)}.")]
