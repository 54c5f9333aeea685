"""A search's copy and command. Python stands in for PowerShell in the first two tests."""

import os
import sys
from pathlib import Path

import pytest

from flagpost import FlagpostError, api
from flagpost.assistants import shell


@pytest.fixture
def bad(game):
    game.write({"a.gd": "fine"})
    begun = game.call(api.BeginTurn("change it", "test"))
    game.write({"a.gd": "bug"})
    game.call(api.EndTurn("test", id=begun.id))
    return begun.id


@pytest.fixture
def python_as_shell(monkeypatch):
    def command(script, _):
        return [sys.executable, "-c", f"import subprocess, sys; {script.splitlines()[0]}"]

    monkeypatch.setattr(shell, "command", command)


def search(game, script):
    return game.call(api.Bisect(run=script, environment=dict(os.environ)))


def test_a_command_finds_the_turn_and_a_crash_stops_the_search(game, bad, python_as_shell):
    found = search(game, "text = open('a.gd').read(); print(text); sys.exit(text == 'bug')")
    assert (found.culprit.id, found.output) == (bad, "bug")
    with pytest.raises(FlagpostError, match=r"stops the search.*if \(-not"):
        search(game, "sys.exit(-1073741819)")


def test_a_program_that_was_not_waited_for_is_no_good_verdict(game, bad, python_as_shell):
    with pytest.raises(FlagpostError, match=r"python\.exe was still running.*Out-Host"):
        search(game, "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])")


def test_an_editor_that_holds_a_file_of_the_copy_is_to_be_closed(game, bad):
    def on_event(event):
        if isinstance(event, api.VerdictWanted):
            held.append(Path(event.folder, "a.gd").open())  # noqa: SIM115
            game.call(api.GiveVerdict(event.question, "bad"))

    held = []
    with pytest.raises(FlagpostError, match=r"using a\.gd in Flagpost's copy.*Close"):
        game.call(api.Bisect(ask=True), on_event)
    held.pop().close()
    assert game.read("a.gd") == "bug"


def test_powershell_passes_a_programs_status_on(game, bad):
    python = f"& '{sys.executable}' -c"
    assert search(game, f"{python} \"exit('bug' in open('a.gd').read())\"").culprit.id == bad
    assert search(game, f"{python} 'exit(125)'").outcome == "all_skipped"
    assert search(game, "no-such-program").outcome == "always_broken"
    windowed = f"& '{Path(sys.executable).with_name('pythonw.exe')}' -c"
    assert search(game, f"{windowed} 'exit(125)' | Out-Host").outcome == "all_skipped"
    with pytest.raises(FlagpostError, match="still running"):
        search(game, f"{windowed} 'import time; time.sleep(99)'")
