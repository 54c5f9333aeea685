"""The released command, keys and preferences that play a checkpoint. Only add to it."""

import json

from flagpost.cli.main import run
from projects import posix_only, write


@posix_only
def test_play_has_the_flags_and_keys_it_had(root, tmp_path, capsys):
    def ask(*arguments):
        assert run(["--json", "-C", str(root), *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    write(tmp_path, {"engine": '#!/bin/sh\ncat "$2/level"; exit 5\n'})
    (tmp_path / "engine").chmod(0o755)
    write(root, {"hop/project.godot": "", "hop/level": "then"})
    checkpoint = ask("checkpoint")["id"]
    write(root, {"hop/level": "now"})
    ask("config", "set", "--project", "godot.consent", "true")
    ask("config", "set", "godot.command", str(tmp_path / "engine"))
    ask("config", "set", "copies.max_gb", "0.5")
    played = ask("play", checkpoint, "--game", "hop")
    assert (played["status"], played["output"], played["skipped"]) == (5, "then", [])
    assert ask("projects")["projects"][0]["copies"] > 0
