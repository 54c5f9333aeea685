"""The released command, keys and method that find the turn which broke a project. Only add."""

import json

import flagpost
from flagpost.cli.main import run
from projects import posix_only, write


@posix_only
def test_bisect_has_the_flags_and_keys_it_had(root, capsys):
    def ask(*arguments, status):
        assert run(["--json", "-C", str(root), "bisect", *arguments]) == status
        return json.loads(capsys.readouterr().out)

    with flagpost.open(root) as project:
        with project.turn("a prompt") as turn:
            write(root, {"bug": ""})
        found = ask("--good", turn.id, "--run", "test ! -e bug", status=0)
        assert (found["culprit"], found["runs"]) == ({"id": turn.id, "origin": "turn"}, 2)
        assert (found["outcome"], found["suspects"], found["problems"]) == ("found", [], [])
        nothing = ask(status=1)
        assert (nothing["culprit"], nothing["outcome"], nothing["runs"]) == (None, "not_broken", 1)
        result = project.bisect(good=turn.id, run="test ! -e bug", conversation=None)
        assert (result.culprit.id, result.culprit.origin, result.runs) == (turn.id, "turn", 2)
        assert (result.outcome, result.suspects, result.problems) == ("found", [], [])
