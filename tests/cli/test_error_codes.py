"""The `code` of a failure: from the command and from Python, with a service and without."""

import re
from pathlib import Path

import pytest

from flagpost import FlagpostError, errors
from flagpost import open as open_project
from projects import write

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(params=["no service", "service"])
def code_of(request, flagpost):
    if request.param == "service":
        flagpost("service", "start")
    return lambda *arguments, status=1, **settings: flagpost.json(
        *arguments, status=status, **settings
    )["code"]


@pytest.fixture
def project(root, code_of):
    with open_project(root) as opened:
        yield opened


def raised_code(method, *arguments, **options):
    with pytest.raises(FlagpostError) as raised:
        method(*arguments, **options)
    return raised.value.code


def test_restore_during_a_turn_is_busy(project, code_of, root):
    first = project.checkpoint().id
    with project.turn("work"):
        write(root, {"a": "1"})
        assert code_of("restore", first, "--yes") == "busy"
        assert raised_code(project.restore, first) == "busy"


def test_edit_of_what_a_turn_changed_is_a_conflict(project, code_of, root):
    write(root, {"a": "1\n"})
    with project.turn("work") as turn:
        write(root, {"a": "the turn's\n"})
    write(root, {"a": "mine\n"})
    assert code_of("restore", turn.id, "--keep-my-edits", "--yes") == "conflict"
    assert raised_code(project.restore, turn.id, keep_my_edits=True) == "conflict"


def test_unsaved_edit_of_what_a_turn_changed_is_a_conflict(project, code_of, root, editor):
    write(root, {"a": "1"})
    editor.open("a")
    with project.turn("work"):
        write(root, {"a": "the turn's"})
        editor.type("a", "mine")
    assert code_of("checkpoint") == "conflict"
    assert code_of("send", "held back") == "conflict"
    assert raised_code(project.send, "held back") == "conflict"


def test_restore_from_a_lost_pack_is_damaged(project, code_of, root):
    write(root, {"a": "1"})
    first = project.checkpoint().id
    packs = list(Path(project.status().store, "packs").iterdir())
    assert packs
    for pack in packs:
        pack.write_bytes(bytes(pack.stat().st_size))
    write(root, {"a": "2"})
    assert code_of("restore", first, "--yes") == "damaged"
    assert raised_code(project.restore, first) == "damaged"


def test_wrong_usage_a_wrong_folder_and_any_other_refusal(project, code_of, home):
    assert code_of("restore", status=2) == "usage"
    assert code_of("status", cwd=home) == "not_a_project"
    assert raised_code(open_project, home) == "not_a_project"
    assert code_of("diff", "nothing") == "failed"
    assert raised_code(project.diff, "nothing") == "failed"


def test_the_docs_list_exactly_the_codes_that_there_are():
    page = (DOCS / "command-line.md").read_text(encoding="utf-8")
    table = page.partition("## Error codes")[2].partition("\n## ")[0]
    cells = " ".join(re.findall(r"(?m)^\|(.*?)\|", table))
    source = Path(errors.__file__).read_text(encoding="utf-8")
    codes = set(re.findall(r'(?:code =|return) "(\w+)"', source))
    # Only the command line and the service give these two.
    assert set(re.findall(r"`(\w+)`", cells)) - {"code"} == codes | {"usage", "bug"}
