"""The released flags, keys and attributes of a diff by object. Only add to it."""

import json

import flagpost
from flagpost.cli.main import run
from projects import write

SCENE = '[gd_scene format=3]\n\n[node name="Hero" type="Node"]\nspeed = {}\n'
ROW = {"object": "Hero", "kind": "changed", "field": "speed", "old": "1", "new": "2"}


def test_rows_and_clashes_have_the_keys_they_had(root, capsys):
    def ask(*arguments, status=0):
        assert run(["--json", "-C", str(root), *arguments]) == status
        return json.loads(capsys.readouterr().out)

    write(root, {"a.tscn": SCENE.format(1)})
    with flagpost.open(root) as project:
        with project.turn("a prompt") as turn:
            write(root, {"a.tscn": SCENE.format(2)})
        (change,) = project.diff(turn.id, objects=True, paths=["a.tscn"], turn=True)
    assert (change.path, change.origin, change.note) == ("a.tscn", "turn", None)
    assert {key: getattr(change.objects[0], key) for key in ROW} == ROW

    (listed,) = ask("diff", turn.id, "--objects", "--path", "a.tscn", "--turn")["changes"]
    assert (listed["path"], listed["origin"], listed["note"]) == ("a.tscn", "turn", None)
    assert listed["objects"][0].items() >= ROW.items()

    write(root, {"a.tscn": SCENE.format(3)})
    clash = {"path": "a.tscn", "object": "Hero", "field": "speed", "mine": "3", "checkpoint": "1"}
    for flag, status in (("--dry-run", 0), ("--yes", 1)):
        (found,) = ask("restore", turn.id, "--keep-my-edits", flag, status=status)["clashes"]
        assert found.items() >= clash.items()
