"""The released command, keys and method that undo one turn. Only add to it."""

import json

import pytest

import flagpost
from flagpost.cli.main import run
from projects import tree, write

KEYS = {
    *("done", "changes", "left_alone", "warnings", "unsaved", "messages", "text", "safety"),
    *("merged", "damaged", "edited", "maybe_edited", "conflicts", "clashes"),
}


def test_undoing_a_turn_has_the_flags_and_keys_it_had(root, capsys):
    def ask(*arguments, status=0):
        assert run(["--json", "-C", str(root), "undo-turn", turn.id, *arguments]) == status
        return json.loads(capsys.readouterr().out)

    write(root, {"a.gd": "1", "b.gd": "1"})
    with flagpost.open(root) as project:
        with project.turn("a prompt") as turn:
            write(root, {"a.gd": "2", "b.gd": "2"})
        write(root, {"b.gd": "3"})
        before = tree(root)
        assert [each["path"] for each in ask("--dry-run")["conflicts"]] == ["b.gd"]
        assert "b.gd" in ask("--yes", status=1)["error"]
        with pytest.raises(flagpost.FlagpostError, match=r"b\.gd"):
            project.undo_turn(turn.id)
        assert not project.undo_turn(id=turn.id, paths=["a.gd"], dry_run=True).done
        assert tree(root) == before

        partly = ask("--path", "a.gd", "-y")
        assert partly.keys() >= KEYS
        assert (partly["messages"], (root / "a.gd").read_text()) == (0, "1")
        write(root, {"b.gd": "2"})
        assert project.undo_turn(turn.id, skip_damaged=False).done
        assert [message.archived for message in project.log()] == [True]
