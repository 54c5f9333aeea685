"""Names outside ASCII, in a locale that is forced to know no others."""

import os
import subprocess
import sys

import pytest

from projects import write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="elsewhere names are always Unicode"),
]

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize("service", [False, True])
def test_turn_and_restore_keep_every_letter(flagpost, root, editor, service):
    forced = os.environ | ASCII
    write(root, {"é.gd": "saved", ".flagpostignore": "privé\n"})
    editor.open("é.gd")
    editor.type("é.gd", "typed")
    if service:
        flagpost("service", "start", env=forced)
    turn = "!echo $PYTHONUTF8 > ゲ.gd; echo 1 > privé; echo turn > é.gd"
    sent = flagpost.json("send", turn, env=forced)
    assert [change["path"] for change in sent["changes"]] == ["é.gd", "ゲ.gd"]
    assert (editor.buffers["é.gd"], (root / "ゲ.gd").read_text()) == ("turn\n", "0\n")
    flagpost("restore", sent["id"], "--yes", env=forced)
    assert (editor.buffers["é.gd"], (root / "ゲ.gd").exists()) == ("typed", False)
    assert (root / "privé").exists()


def test_python_program_is_told_that_its_locale_cannot_spell_a_name(root, editor):
    write(root, {"é.gd": "saved"})
    editor.open("é.gd")
    editor.type("é.gd", "typed")
    code = "import flagpost, sys; flagpost.Project(sys.argv[1]).checkpoint()"
    command = [sys.executable, "-c", code, root]
    ended = subprocess.run(command, env=os.environ | ASCII, capture_output=True, check=False)
    assert b"FlagpostError: The locale's encoding, ascii, cannot spell" in ended.stderr
    assert editor.buffers["é.gd"] == "typed"
