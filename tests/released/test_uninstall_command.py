"""The released flags and JSON keys of `uninstall`. Only add to it."""

import json

from flagpost.cli.main import run


def test_uninstall_has_the_flags_and_keys_it_had(root, capsys):
    def ask(*arguments):
        assert run(["--json", "-C", str(root), *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    ask("checkpoint")
    kept = ask("uninstall", "-y")
    assert (kept["changed"], len(kept["kept"]), kept["problems"]) == ([], 1, [])
    assert ask("uninstall", "--yes", "--delete-histories")["kept"] == []
    assert ask("projects")["projects"] == []
