import pytest

from flagpost.changes.overlay import overlay
from views import EXCLUDED, file, folder, listing, view

PRIVATE = folder(0o700)


@pytest.mark.parametrize(
    ("base", "wanted", "result"),
    [
        ({"a": "1", "d/b": "1"}, {}, {"a": "1", "d/b": "1"}),
        ({"a": "1", "b": "1", "d/c": "1"}, {"a": file("2"), "b": None}, {"a": "2", "d/c": "1"}),
        ({"z": "1"}, {"d/e/a": file("1")}, {"d/e/a": "1", "z": "1"}),
        ({}, {"d/a": None}, {}),
        ({}, {"d": PRIVATE}, {"d": PRIVATE}),
        ({"d": PRIVATE, "d/a": "1"}, {"d/a": None}, {"d": PRIVATE}),
        ({"d/a": "1"}, {"d": PRIVATE}, {"d": PRIVATE, "d/a": "1"}),
        ({"d/a": "1"}, {"d": None, "d/a": None}, {}),
        ({"d": PRIVATE, "d/x": EXCLUDED}, {"d": None}, {"d": PRIVATE, "d/x": EXCLUDED}),
        ({"d/a": "1"}, {"d": file("2"), "d/a": None}, {"d": "2"}),
        ({"d/a": "1"}, {"d": file("2")}, {"d/a": "1"}),
        ({"d": "1"}, {"d/a": file("2")}, {"d": "1"}),
        ({"d": "1"}, {"d": None, "d/a": file("2")}, {"d/a": "2"}),
    ],
    ids=[
        "nothing wanted",
        "other paths stay",
        "folders are made for a file",
        "no folder is made for a removal",
        "empty folder is made",
        "emptied folder stays as it was",
        "folder takes a mode and keeps its content",
        "folder goes with its content",
        "folder stays for what it still holds",
        "file replaces an emptied folder",
        "file does not replace a folder with content",
        "file is not replaced unasked",
        "folder replaces a removed file",
    ],
)
def test_overlay_equals_a_scan_of_the_same_files(base, wanted, result):
    before = view(base)
    after = overlay(before, wanted)
    assert listing(after) == listing(view(result))
    assert after.manifest.tree == view(result).manifest.tree
    assert listing(before) == listing(view(base))
