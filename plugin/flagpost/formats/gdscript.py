"""GDScript, which is text that names other files by path or uid."""

import dataclasses
import re

from flagpost.formats import text
from flagpost.formats.format import Reference

_COMMENT_OR_STRING = re.compile(r"""#.*+|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?""")
_FILE = re.compile(r""".(res://.+\.\w+|uid://\w+)["']""")


def references(data: bytes) -> set[Reference]:
    """Return the files whose uid or whole path is a string in a script, outside its comments."""
    tokens = _COMMENT_OR_STRING.findall(data.decode("utf-8-sig", "surrogateescape"))
    found = (_FILE.fullmatch(token) for token in tokens if not token.startswith("#"))
    return {Reference.from_godot(match[1]) for match in found if match}


FORMAT = dataclasses.replace(text.FORMAT, endings=(".gd",), references=references)
