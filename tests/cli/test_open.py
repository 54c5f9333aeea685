"""Which folder the window opens on."""

import io
import sys

import platformdirs
import pytest

from flagpost.cli import main, window
from projects import write


@pytest.fixture
def opened(monkeypatch):
    """Runs the command in a folder, and returns the root that the window was to open on."""
    roots = []
    monkeypatch.setattr(window, "why_unavailable", lambda: None)
    monkeypatch.setattr(window, "show", roots.append)

    def run(folder, *arguments, terminal):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "stdin", io.StringIO())
        sys.stdin.isatty = lambda: terminal
        assert main.run(list(arguments)) == 0
        return roots.pop()

    return run


def test_double_click_opens_the_start_page_even_in_a_game(opened, root):
    write(root, {"project.godot": ""})
    assert opened(root, terminal=False) is None


def test_terminal_or_any_argument_opens_the_folder(opened, root, home):
    assert opened(root, terminal=True) == root
    assert opened(root, "open", terminal=False) == root
    assert opened(root, "--json", terminal=False) == root
    assert opened(home, "-C", str(root), terminal=False) == root


def test_terminal_beside_the_program_opens_the_start_page(opened, root, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(root / "flagpost.exe")])
    assert opened(root, terminal=True) is None
    assert opened(root, "open", terminal=True) == root


@pytest.mark.skipif(sys.platform == "win32", reason="its Downloads cannot be moved for a test")
def test_terminal_in_downloads_opens_the_start_page(opened):
    (downloads := platformdirs.user_downloads_path()).mkdir()
    assert opened(downloads, terminal=True) is None
