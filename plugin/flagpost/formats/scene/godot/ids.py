"""The ids by which one file's sections refer to its resources. They mean nothing outside it."""

import itertools
import re
import zlib
from collections.abc import Iterable

from flagpost.formats.scene.godot.document import STRING, unquoted
from flagpost.formats.scene.objects import reference

CALLS = {"ext_resource": "ExtResource", "sub_resource": "SubResource"}

_CALL = re.compile(rf'{STRING}|;[^\n]*+|((?:Ext|Sub)Resource)\s*+\(\s*+("[^"\n]*+"|\d++)\s*+\)')


def key_of(tag: str, local_id: str) -> str:
    """Return the key of the resource that a section with this tag and id holds."""
    return f"{CALLS[tag]} {local_id}"


def with_references(text: str) -> str:
    """Replace each call that names a resource by its id, other than in strings and comments."""
    if "Resource" not in text:
        return text
    return _CALL.sub(lambda m: reference(f"{m[1]} {unquoted(m[2])}") if m[1] else m[0], text)


class Ids:
    """Spells a file's ids, and hands out unused ones, in the style of its version of Godot."""

    def __init__(self, used_keys: Iterable[str], *, numbered: bool) -> None:
        self._used = set(used_keys)
        self._numbered = numbered
        self._numbers = {call: itertools.count(1) for call in CALLS.values()}

    def claim(self, key: str) -> str:
        """Return this key if it is free, and else a new one like it."""
        call, _, local_id = key.partition(" ")
        stem = local_id.partition("_")[0]
        while key in self._used:
            number = next(self._numbers[call])
            if self._numbered:
                key = f"{call} {number}"
            else:
                suffix = f"{zlib.crc32(str(number).encode()):08x}"[:5]
                key = f"{call} {stem}_{suffix}"
        self._used.add(key)
        return key

    def attribute(self, key: str) -> str:
        """Return the id in a key as a heading has it."""
        local_id = key.partition(" ")[2]
        return local_id if self._numbered and local_id.isdecimal() else f'"{local_id}"'

    def call(self, key: str) -> str:
        """Return the call by which a value refers to a key."""
        space = " " if self._numbered else ""
        return f"{key.partition(' ')[0]}({space}{self.attribute(key)}{space})"
