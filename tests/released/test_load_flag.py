"""The released ways to have Godot load a checkpoint. Only add to it."""

import json

import flagpost
import stand_in_godot
from flagpost.cli.main import run
from projects import posix_only, write


@posix_only
def test_check_load_has_the_flags_and_keys_it_had(root, tmp_path, capsys):
    def ask(status, *arguments):
        assert run(["--json", "-C", str(root), *arguments]) == status
        return json.loads(capsys.readouterr().out)

    write(root, {"project.godot": "config_version=5\n"})
    turn = ask(0, "send", "!echo bad > a.gd")["id"]
    ask(0, "config", "set", "--project", "godot.consent", "true")
    ask(0, "config", "set", "godot.command", str(stand_in_godot.install(tmp_path)))
    broken = [{"path": "a.gd", "line": 1, "text": "bad"}]
    assert ask(0, "check", "--load", turn)["ok"]
    assert ask(1, "check", "--load")["problems"] == broken
    assert ask(1, "check", "--load", "--turn", turn)["problems"] == broken
    with flagpost.Project(root) as project:
        assert (project.check().ok, project.check(load=True).ok) == (True, False)
