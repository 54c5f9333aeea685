"""A `!` turn on Windows."""

import os
import subprocess

from projects import write


def test_powershell_runs_a_turn(game):
    sent = game.send('!Write-Output "héllo there"; Set-Content a 1', environment=dict(os.environ))
    assert (sent.outcome, [change.path for change in sent.changes]) == ("finished", ["a"])
    assert game.log()[0].reply[0].text.strip() == "héllo there"


def test_npms_shim_runs_under_the_default_execution_policy(game, home):
    write(home / "npm", {"tool.ps1": 'Write-Output "ran $args"', "tool.cmd": "@exit 1"})
    environment = {
        **os.environ,
        "PATH": f"{home / 'npm'};{os.environ['PATH']}",
        "PSEXECUTIONPOLICYPREFERENCE": "Restricted",  # the default of a desktop's Windows
    }
    plain = subprocess.run(
        ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", "tool build"],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    assert plain.returncode == 1 and b"tool.ps1" in plain.stderr

    assert game.send("!tool build", environment=environment).outcome == "finished"
    assert game.log()[0].reply[0].text.strip() == "ran build"
