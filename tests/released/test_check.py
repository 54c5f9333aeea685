"""The released command, keys and method that find broken references. Only add to it."""

import json

import flagpost
from flagpost.cli.main import run
from projects import write


def test_checking_has_the_flags_and_keys_it_had(root, capsys):
    def ask(*arguments, status=0):
        assert run(["--json", "-C", str(root), *arguments]) == status
        return json.loads(capsys.readouterr().out)

    write(root, {"project.godot": "", "a.gd": 'preload("b.gd")', "b.gd": ""})
    assert ask("check") == {"ok": True, "problems": []}
    sent = ask("send", "!echo cut>c.tscn")
    (problem,) = sent["problems"]
    assert problem.keys() >= {"path", "line", "text"}
    assert (problem["path"], problem["line"]) == ("c.tscn", 1)
    assert ask("check", status=1) == {"ok": False, "problems": [problem]}
    assert ask("check", sent["id"], "--turn", status=1)["problems"] == [problem]
    assert ask("check", sent["id"])["ok"]
    with flagpost.open(root) as project:
        assert [each.path for each in project.send("!echo cut>d.tscn").problems] == ["d.tscn"]
        assert not project.check().ok
        assert project.check(id=sent["id"]).ok
        (found,) = project.check(sent["id"], turn=True).problems
        assert (found.path, found.line, found.text) == ("c.tscn", 1, problem["text"])
