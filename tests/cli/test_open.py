"""Which folder the window opens on."""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

from flagpost.cli import main, window

HEADER = Path(__file__).parents[2] / "packaging/header.sh"


@pytest.fixture
def opened(monkeypatch):
    """Runs the command in a folder, and returns the root that the window was to open on."""
    roots = []
    monkeypatch.setattr(window, "why_unavailable", lambda: None)
    monkeypatch.setattr(window, "show", roots.append)

    def run(folder, *arguments):
        monkeypatch.chdir(folder)
        assert main.run(list(arguments)) == 0
        return roots.pop()

    return run


def test_script_with_no_terminal_and_no_command_opens_its_folder(opened, root, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["-c"])
    assert opened(root) == root


def test_beside_the_program_only_an_argument_opens_the_folder(opened, root, home, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(root / "flagpost.exe")])
    assert opened(root) is None
    assert opened(root, "open") == root
    assert opened(root, "--json") == root
    assert opened(home, "-C", str(root)) == root


@pytest.mark.skipif(sys.platform == "win32", reason="its Downloads cannot be moved for a test")
def test_downloads_opens_the_start_page(opened):
    (downloads := platformdirs.user_downloads_path()).mkdir()
    assert opened(downloads) is None


@pytest.mark.skipif(sys.platform != "linux", reason="the download is for Linux")
def test_linux_download_leaves_a_game_for_home_only_on_a_double_click(root, tmp_path):
    (programs := tmp_path / "flagpost-program/program/bin").mkdir(parents=True)
    (programs.parent / "build-@BUILD@").touch()
    (programs / "python3").write_text("#!/bin/sh\npwd -P")
    (programs / "python3").chmod(0o755)
    environment = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}

    def starts_in(stdin, *arguments):
        command = ["/bin/sh", HEADER, *arguments]
        found = subprocess.check_output(command, stdin=stdin, cwd=root, env=environment, text=True)
        return Path(found.strip())

    keyboard, terminal = os.openpty()
    with open(keyboard), open(terminal):
        assert starts_in(terminal) == root
    assert starts_in(subprocess.DEVNULL, "open") == root
    assert starts_in(subprocess.DEVNULL) == tmp_path.resolve()
