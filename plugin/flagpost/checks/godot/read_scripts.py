"""The facts of scripts and shaders."""

import re

from flagpost.base.task import Task
from flagpost.checks.godot.facts import FileFacts, How, Link, Target

_STRING = "|".join(
    rf"{q * 3}(?:[^\\{q}]++|\\[\s\S]|{q}(?!{q * 2}))*+(?:{q * 3})?"
    rf"|{q}(?:[^\\{q}]++|\\[\s\S])*+{q}?"
    for q in "\"'"
)
_PATH = r"""(?:"[^"\n]++"|'[^'\n]++')"""
_SCRIPT = re.compile(
    rf"""\#[^\n]*+|(?P<string>{_STRING})|(?<![\w.])(?:
        preload\s*+\(\s*+(?P<preload>{_PATH})\s*+,?\s*+\)
        | func[\s\\]++(?P<method>\w++)
        | class_name[ \t]++(?P<name>\w++)
        | (?P<inner>class)[ \t]
        | extends\b[ \t]*+(?P<base>{_PATH}(?:\.\w++)*+|[\w.]*+)
    )""",
    re.VERBOSE,
)
_WHOLE_PATH = re.compile(r"""(["'])((?:res|uid)://[^"'\n]++)\1""")
_LOAD = re.compile(r"\b(?:load|load_threaded_request|change_scene(?:_to_file)?)\s*\(\s*\Z")
_COMPARED = re.compile(r"(?:[=!]=|\+|_with\(|replace\()\s*\Z")
_KEY_OR_PART = re.compile(r"[ \t]*+(?:[:+%]|[=!]=|in\b)")
_EXPECTS_ABSENCE = re.compile(r"exists\s*\(|\.WRITE|ResourceSaver|\bsave\w*\s*\(")
_ASKED_FOR = re.compile(rf"exists\s*+\(\s*+({_PATH})")
_PLACEHOLDER = re.compile(r"[%{$<]|_CLASS_|_BASE_")  # of a template for scripts
_LOOK_BACK = 60  # characters
_SHADER = re.compile(
    r"""//[^\n]*+|/\*[\s\S]*?(?:\*/|\Z)
    | ^[ \t]*+\#[ \t]*+(?:include[ \t]*+"(?P<path>[^"\n]+\.gdshaderinc)"
    | (?P<condition>if|endif))""",
    re.VERBOSE | re.MULTILINE,
)


class _Lines:
    """Gives the lines of matches that come in order."""

    def __init__(self) -> None:
        self._line, self._counted = 1, 0

    def of(self, found: re.Match[str]) -> int:
        self._line += found.string.count("\n", self._counted, found.start())
        self._counted = found.start()
        return self._line


def script(text: str, task: Task) -> FileFacts:
    """Read a GDScript. The methods of its inner classes count as its own."""
    facts, lines = FileFacts(base="RefCounted"), _Lines()
    has_inner_class = False
    for found in _SCRIPT.finditer(text):
        if found["string"]:
            if found.end() == len(text):  # it is never closed, and may hide any method
                facts.base = ""
            if (whole := _WHOLE_PATH.fullmatch(found[0])) and (how := _use_of(found)):
                facts.mentions.append(Link(lines.of(found), how, Target.of(whole[2])))
        elif path := found["preload"]:
            facts.links.append(Link(lines.of(found), "preloads", Target.of(path[1:-1])))
        elif found["method"]:
            facts.methods.add(found["method"])
        elif found["name"]:
            facts.class_name = found["name"]
        elif found["inner"]:
            has_inner_class = True
        elif (base := found["base"]) is not None:
            if quoted := re.match(_PATH, base):
                target = Target.of(quoted[0][1:-1])
                facts.links.append(Link(lines.of(found), "extends", target))
                base = target if quoted[0] == base else ""
            if not has_inner_class:
                facts.base = base
    facts.links = [each for each in facts.links if not _PLACEHOLDER.search(each.target.path)]
    if facts.mentions and _EXPECTS_ABSENCE.search(text):
        # Any path that it does not plainly load may be one that it asks for first, or writes.
        asked = {Target.of(path[1:-1]) for path in _ASKED_FOR.findall(text)}
        facts.mentions = [m for m in facts.mentions if m.how == "loads" and m.target not in asked]
    return facts


def _use_of(string: re.Match[str]) -> How | None:
    """Return what a script does with a path, or None if it is a key, compared, or only a part."""
    before = string.string[max(string.start() - _LOOK_BACK, 0) : string.start()]
    if _COMPARED.search(before) or _KEY_OR_PART.match(string.string, string.end()):
        return None
    return "loads" if _LOAD.search(before) else "names"


def shader(text: str, task: Task) -> FileFacts:
    """Read a shader. An include under a condition is no link, as that may never hold.

    Godot includes only .gdshaderinc files, so any other is for the project's own code to find.
    """
    facts, lines, depth = FileFacts(), _Lines(), 0
    for found in _SHADER.finditer(text):
        if found["condition"]:
            depth += 1 if found["condition"] == "if" else -1
        elif found["path"] and not depth:
            facts.links.append(Link(lines.of(found), "includes", Target.of(found["path"])))
    return facts
