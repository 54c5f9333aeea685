"""Reading the errors that Godot printed while `load.gd` ran.

Every version prints them, whereas a script can listen to them only from Godot 4.5 on.
"""

import re
from collections.abc import Iterator

from flagpost.base.values import Problem

MARK = "flagpost-load:"
_MOST_CHARACTERS = 400

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MARKS = re.compile(rf"(?m)^{MARK}(.*)$")
# A heading, and the indented lines that say where. Of warnings, only a lost node's matters.
_ERROR = re.compile(
    r"(?m)^(?:(?:USER )?(?:SCRIPT |SHADER )?ERROR|WARNING(?=.* has vanished)): (.*)((?:\n[ \t].*)*)"
)
_FUNCTION = re.compile(r"^[\w:~]+: ")  # Godot 3 begins with its own function's name
_PLACE = r"res://(?P<path>[^:\n]+)(?P<inner>::\w+)?:(?P<line>\d+)"
_PLACE_IN_TEXT = re.compile(rf"(?:^| \[Resource file ){_PLACE}(?: - |\]$)")
_PLACE_BELOW = re.compile(_PLACE)
_SHADER_LINE = re.compile(r"(?:\(|At: ):(\d+)")
_OBJECT_ID = re.compile(r"(?<=\w)#-?\d+>|(?<=\w):\d+\]")
_NO_FAULT = re.compile(r"(?i)not supported by this display server|^Shader compilation failed")
_CONSEQUENCE = re.compile(
    r"Failed to load script|Failed loading resource|Failed to compile depended|Method failed\."
    r"|Could not resolve (super )?class|fully (pre)?load|Failed to instantiate an autoload"
    r"|from inside an instance|referenced non-existent resource|Attempt to open script"
    r"|Resource file not found|Cannot open file|^Condition \"|^Parameter \""
)


def last_mark(output: str) -> str:
    """Return how far Godot got: a file's `res://` path, "run", "end", or "" for nowhere."""
    return str(["", *_MARKS.findall(_COLOUR.sub("", output))][-1])


def errors(output: str) -> list[Problem]:
    """Return each error once, with its path from the game's folder."""
    pieces = ["", *_MARKS.split(_COLOUR.sub("", output))]
    found: set[Problem] = set()
    for mark, printed in zip(pieces[::2], pieces[1::2], strict=True):
        if mark != "end":  # what follows is about leaks
            loading = mark.removeprefix("res://") if mark.startswith("res://") else None
            found.update(_errors_in(printed, loading))
    return sorted(found)


def causes(problems: list[Problem]) -> list[Problem]:
    """Leave out the errors that only follow from others, unless there are no others."""
    return [each for each in problems if not _CONSEQUENCE.search(each.text)] or problems


def _errors_in(printed: str, loading: str | None) -> Iterator[Problem]:
    """Yield the errors that name a file or came while one loaded. The rest are the machine's."""
    for heading, below in _ERROR.findall(printed):
        text = _FUNCTION.sub("", heading) if "At: " in below else heading
        if _NO_FAULT.search(text):
            continue
        place = _PLACE_IN_TEXT.search(text) or _PLACE_BELOW.search(below)
        text = _OBJECT_ID.sub(lambda match: match[0][-1], _PLACE_IN_TEXT.sub("", text))
        text = text.strip()[:_MOST_CHARACTERS]
        if place:  # a built-in script's lines are not those of its scene
            yield Problem(place["path"], 0 if place["inner"] else int(place["line"]), text)
        elif loading:
            line = _SHADER_LINE.search(below) if loading.endswith("shader") else None
            yield Problem(loading, int(line[1]) if line else 0, text)
