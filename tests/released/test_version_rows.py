"""The released flags, keys and attributes of a file's versions. Only add to it."""

import json

import flagpost
from flagpost.cli.main import run
from projects import write


def test_versions_have_the_keys_they_had(root, capsys):
    def ask(*arguments):
        assert run(["--json", "-C", str(root), *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    write(root, {"a.gd": "1"})
    with flagpost.open(root) as project:
        with project.turn("a prompt"):
            (root / "a.gd").unlink()
        first, last = project.versions("a.gd")
    assert (last.path, last.kind, last.origin) == ("a.gd", "deleted", "turn")
    assert first.created <= last.created

    listed = ask("versions", "a.gd")["versions"]
    assert [each["id"] for each in listed] == [first.id, last.id]
    assert listed[1].items() >= {"path": "a.gd", "kind": "deleted", "origin": "turn"}.items()
    assert listed[1]["created"].endswith("+00:00")
    assert ask("versions", "--deleted")["versions"] == listed[1:]
    ask("restore", first.id, "--path", "a.gd", "--yes")
    assert (root / "a.gd").read_text() == "1"
