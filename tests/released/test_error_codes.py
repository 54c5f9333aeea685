"""A script that tells failures apart by their `code`. Only add to it."""

import json

import pytest

import flagpost
from flagpost.cli.main import run


@pytest.fixture
def code_of(root, capsys):
    def command(*arguments, folder=root):
        assert run(["--json", "-C", str(folder), *arguments])
        return json.loads(capsys.readouterr().out)["code"]

    return command


def test_command_gives_the_codes_it_gave(root, home, code_of):
    assert code_of("restore") == "usage"
    assert code_of("status", folder=home) == "not_a_project"
    (root / "a").write_text("1")
    with flagpost.open(root) as project, project.turn("work") as turn:
        (root / "a").write_text("the turn's")
        assert code_of("restore", turn.id, "--yes") == "busy"
    (root / "a").write_text("mine")
    assert code_of("restore", turn.id, "--keep-my-edits", "--yes") == "conflict"


def test_python_error_has_a_code(home):
    with pytest.raises(flagpost.FlagpostError) as raised:
        flagpost.open(home)
    assert raised.value.code == "not_a_project"
