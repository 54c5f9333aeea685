"""The released keys and attributes of a moved file's changes. Only add to it."""

import json

import flagpost
from flagpost.cli.main import run
from projects import write


def test_move_lists_both_paths_and_the_new_one_names_the_old(root, capsys):
    write(root, {"a.gd": "var speed = 1\n"})
    with flagpost.open(root) as project:
        message = project.checkpoint("a note").id
        (root / "a.gd").rename(root / "b.gd")
        assert [each.moved_from for each in project.diff(message, paths=[])] == [None, "a.gd"]
    assert run(["--json", "-C", str(root), "diff", message]) == 0
    listed = json.loads(capsys.readouterr().out)["changes"]
    assert [(each["path"], each["kind"], each.get("moved_from")) for each in listed] == [
        ("a.gd", "deleted", None),
        ("b.gd", "added", "a.gd"),
    ]
