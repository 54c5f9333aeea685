"""Which files count as moved."""

import hashlib

import pytest

from flagpost.changes import likeness
from flagpost.changes.moves import find_moves
from flagpost.errors import Damaged
from flagpost.store.trees import Entry, Kind
from flagpost.workspace.plan import Step

TEMPLATE = """extends Node

# Called when the node enters the tree.
func _ready() -> void:
\tpass # Replace this.

func _process(delta: float) -> void:
\tpass
"""


def script(name, edited=False):
    lines = [f"var {name}_{n} = {n}\n" for n in range(8)]
    return "extends Node\n" + "".join(lines) + ("var more = true\n" if edited else "")


def scene(uid, body):
    return f'[gd_scene format=3 uid="uid://{uid}"]\n\n{body}'


def meta(guid, setting=0):
    return f"fileFormatVersion: 2\nguid: {guid * 32}\nsetting: {setting}\n"


class Versions:
    """The steps between two sets of files, and a reader that counts."""

    def __init__(self, old, new):
        self.data, self.reads = {}, 0
        self.steps = [
            Step(path, self.entry(old.get(path)), self.entry(new.get(path)))
            for path in sorted(old.keys() | new.keys())
            if old.get(path) != new.get(path)
        ]

    def entry(self, content):
        if content is None:
            return None
        data = content.encode() if isinstance(content, str) else content
        digest = hashlib.sha256(data).digest()
        self.data[digest] = data
        return Entry(Kind.FILE, 0o644, len(data), digest)

    def read(self, path, entry):
        self.reads += 1
        return self.data[entry.digest]

    beginning = read


A, B, C = script("hero"), script("enemy"), script("door")
EDITED = script("hero", edited=True)
CASES = {
    "moved and edited": ({"a.gd": A}, {"x/b.gd": EDITED}, {"x/b.gd": "a.gd"}),
    "saved again on Windows": (
        {"a.gd": A},
        {"b.gd": EDITED.replace("\n", "\r\n").encode("utf-16")},
        {"b.gd": "a.gd"},
    ),
    "the more similar of two": (
        {"a.gd": A},
        {"b.gd": EDITED + "var other = 1\n", "c.gd": EDITED},
        {"c.gd": "a.gd"},
    ),
    "edited, with another ending": ({"a.txt": A}, {"b.md": EDITED}, {"b.md": "a.txt"}),
    "half rewritten, with another ending": ({"a.txt": A}, {"b.md": A + B[:90]}, {}),
    "unrelated": ({"a.gd": A}, {"b.gd": B}, {}),
    "template": ({"a.gd": TEMPLATE + "var a\n"}, {"b.gd": TEMPLATE + "var b\n"}, {}),
    "one line": ({"a.gd": "var speed = 100\nvar a\n"}, {"b.gd": "var speed = 100\nvar b\n"}, {}),
    "empty": ({"a.gd": ""}, {"b.gd": ""}, {}),
    "new file at the old name": ({"a.gd": A}, {"a.gd": B, "b.gd": A}, {"b.gd": "a.gd"}),
    "edited, and a new file at the old name": (
        {"a.gd": A},
        {"a.gd": B, "b.gd": EDITED},
        {"b.gd": "a.gd"},
    ),
    "onto another file": ({"a.gd": A, "b.gd": B}, {"b.gd": A}, {"b.gd": "a.gd"}),
    "edited, onto another file": ({"a.gd": A, "b.gd": B}, {"b.gd": EDITED}, {"b.gd": "a.gd"}),
    "swap": ({"a.gd": A, "b.gd": B}, {"a.gd": B, "b.gd": A}, {"a.gd": "b.gd", "b.gd": "a.gd"}),
    "variants that trade a line": ({"a.gd": A, "b.gd": EDITED}, {"a.gd": EDITED, "b.gd": A}, {}),
    "swapped images": (
        {"a.png": b"\0old" * 9, "b.png": b"\0new" * 9},
        {"a.png": b"\0new" * 9, "b.png": b"\0old" * 9},
        {"a.png": "b.png", "b.png": "a.png"},
    ),
    "chain": (
        {"1.gd": A, "2.gd": B},
        {"1.gd": C, "2.gd": A, "3.gd": B},
        {"2.gd": "1.gd", "3.gd": "2.gd"},
    ),
    "copied, then edited": ({"a.gd": A}, {"a.gd": EDITED, "b.gd": A}, {}),
    "stub filled in, and another made": ({"a.gd": TEMPLATE}, {"a.gd": A, "b.gd": TEMPLATE}, {}),
    "copy with a guid of its own": (
        {"a.png": b"\0old" * 9, "a.png.meta": meta("a")},
        {
            "a.png": b"\0new" * 9,
            "a.png.meta": meta("a"),
            "b.png": b"\0old" * 9,
            "b.png.meta": meta("b"),
        },
        {},
    ),
    "guid before bytes": (
        {"a.png": b"\0old", "a.png.meta": meta("a")},
        {"b.png": b"\0old", "b.png.meta": meta("b"), "c.png": b"\0new", "c.png.meta": meta("a", 1)},
        {"c.png": "a.png", "c.png.meta": "a.png.meta"},
    ),
    "uid of an import": (
        {"a.png": b"\0old", "a.png.import": '[remap]\nuid="uid://c1"\npath="a"\n'},
        {"b.png": b"\0new", "b.png.import": '[remap]\nuid="uid://c1"\npath="b"\n'},
        {"b.png": "a.png", "b.png.import": "a.png.import"},
    ),
    "uid of a script whose name is reused": (
        {"a.gd": A, "a.gd.uid": "uid://c1\n"},
        {"a.gd": EDITED, "a.gd.uid": "uid://c2\n", "b.gd": B, "b.gd.uid": "uid://c1\n"},
        {"b.gd": "a.gd", "b.gd.uid": "a.gd.uid"},
    ),
    "uid of a scene": ({"a.tscn": scene(1, A)}, {"b.tscn": scene(1, B)}, {"b.tscn": "a.tscn"}),
    "scenes alike, with other uids": ({"a.tscn": scene(1, A)}, {"b.tscn": scene(2, A)}, {}),
    "scene that keeps its uid": (
        {"a.tscn": scene(1, A)},
        {"a.tscn": scene(1, B), "b.tscn": scene(1, A)},
        {},
    ),
    "materials alike, with other guids": (
        {"a.mat": A, "a.mat.meta": meta("a")},
        {"b.mat": EDITED, "b.mat.meta": meta("b")},
        {},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_moves_are_found_by_id_then_bytes_then_text(case):
    old, new, expected = CASES[case]
    versions = Versions(old, new)
    assert find_moves(versions.steps, versions) == expected


def test_without_a_reader_no_name_is_reused():
    versions = Versions({"a.gd": A, "c.gd": C}, {"a.gd": B, "b.gd": A, "d.gd": C})
    assert find_moves(versions.steps) == {"d.gd": "c.gd"}


def test_damaged_version_is_paired_by_its_digest_alone():
    class Lost(Versions):
        def read(self, path, entry):
            raise Damaged("lost")

        beginning = read

    versions = Lost({"a.gd": A, "c.tscn": scene(1, C)}, {"b.gd": EDITED, "d.tscn": scene(1, C)})
    assert find_moves(versions.steps, versions) == {"d.tscn": "c.tscn"}


def test_reading_is_bounded(monkeypatch):
    monkeypatch.setattr(likeness, "MAX_TEXTS", 10)
    old, new = ({f"{side}{n}.gd": script(f"{side}{n}") for n in range(30)} for side in "ab")
    versions = Versions(old, new)
    assert find_moves(versions.steps, versions) == {}
    assert versions.reads == 10
