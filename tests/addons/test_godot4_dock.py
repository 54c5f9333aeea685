"""The dock in the real Godot 4 editor, with Flagpost's real service and window."""

import contextlib
import os
import subprocess

import psutil
import pytest

import godot4
from flagpost import api
from flagpost.machine import home
from flagpost.service import control
from flagpost.service.remote import Remote
from programs import program
from projects import eventually, write

PROMPT = "[b]Save[/b] <i>it</i>"
FIND = """
var is_dock = func(node): return node.get_script() == load("res://addons/flagpost/dock.gd")
var dock = driver.all("VBoxContainer").filter(is_dock)[0]
var shown = func(type): return driver.all(type, dock).filter(func(n): return n.is_visible_in_tree())
"""


class Dock:
    def __init__(self, editor):
        self._editor = editor

    def _run(self, body):
        return self._editor.run(FIND + body)

    def show(self, shown=True):
        """Clicks its tab, or the first one beside it."""
        self._run(
            "var tab = dock\n"
            "while not tab.get_parent() is TabContainer: tab = tab.get_parent()\n"
            "var tabs = tab.get_parent()\n"
            f"tabs.current_tab = {'tabs.get_tab_idx_from_control(tab)' if shown else 0}"
        )

    def texts(self):
        return self._run('return shown.call("Label").map(func(label): return label.text)')

    def wait_for(self, text):
        eventually(lambda: text in self.texts(), 60)

    def flags(self):
        """Whether each is enabled, and its tooltip."""
        return self._run(
            'var flags = shown.call("Button").filter(func(button): return button.icon)\n'
            "return flags.map(func(flag): return [not flag.disabled, flag.tooltip_text])"
        )

    def timers(self):
        return self._run(
            'return driver.all("Timer", dock).filter(func(t): return not t.is_stopped()).size()'
        )

    def press(self, words):
        """The first enabled button whose text or tooltip begins so, once there is one."""
        body = (
            'for button in shown.call("Button"):\n'
            "    var title = button.text + button.tooltip_text\n"
            f'    if not button.disabled and title.begins_with("{words}"):\n'
            "        button.pressed.emit()\n"
            "        return true\n"
            "return false"
        )
        eventually(lambda: self._run(body), 60)


def windows_of(root):
    def is_window(process):
        return (process.info["cmdline"] or [])[-2:] == ["flagpost_ui", str(root)]

    return list(filter(is_window, psutil.process_iter(["cmdline"])))


@pytest.fixture
def godot(game, root, tmp_path):
    write(root, {"project.godot": "config_version=5\n" + godot4.DRIVER_ENABLED, "a.txt": "1"})
    write(root, godot4.DRIVER)
    game.call(api.Setup("godot"))
    with godot4.display() as display, godot4.opened(root, tmp_path, display) as editor:
        yield editor
        for window in windows_of(root):
            with contextlib.suppress(psutil.Error):
                window.kill()


@pytest.mark.timeout(400)
@pytest.mark.slow
def test_from_no_flagpost_to_a_confirmed_restore(godot, root):
    def xdotool(*words):
        command = [program("xdotool", "apt install xdotool"), *words]
        variables = os.environ | {"DISPLAY": godot.display}
        return subprocess.run(command, env=variables, capture_output=True, text=True).stdout.strip()

    def active_window():
        return xdotool("getactivewindow", "getwindowname")

    # Hidden, it starts nothing and does not poll.
    dock, launcher = Dock(godot), home.data_folder() / "launcher.json"
    assert (dock.texts(), dock.timers(), control.find_running(root)) == ([], 0, None)

    launcher.rename(aside := launcher.with_name("aside"))
    dock.show()
    dock.wait_for("Flagpost was not found")
    dock.press("Open Flagpost")
    assert "flagpost setup godot" in "".join(godot.get("driver.dialogs()"))
    godot.run('for each in driver.all("AcceptDialog"): each.hide()')
    aside.rename(launcher)
    dock.wait_for("Covered")

    dock.press("Checkpoint now")
    dock.wait_for("Checkpoint")
    service = Remote(root)
    service.call(api.SetPreferences({"restore.confirm": False}))
    service.call(api.Checkpoint(PROMPT))
    dock.wait_for(PROMPT)
    eventually(lambda: dock.flags()[0][1].startswith("Nothing to restore"))
    assert not dock.flags()[0][0]

    # A flag opens a window, which asks. The second time, that same window does.
    write(root, {"a.txt": "2"})
    for answer in ("Escape", "alt+r"):
        dock.press("Restore the project")
        eventually(lambda: active_window().startswith("Restore"), 90)
        assert ((root / "a.txt").read_text(), len(windows_of(root))) == ("2", 1)
        xdotool("key", answer)
        eventually(lambda: not active_window().startswith("Restore"))
    dock.wait_for(f"Restored to before “{PROMPT}”")
    assert (root / "a.txt").read_text() == "1"

    (window,) = windows_of(root)
    window.terminate()
    eventually(lambda: not windows_of(root))
    control.stop(root)
    dock.wait_for("Flagpost is not running")
    assert not control.find_running(root)
    dock.press("Start Flagpost")
    dock.wait_for("Covered")

    dock.show(False)
    eventually(lambda: dock.timers() == 0)
    assert "res://addons/flagpost" not in godot.log()
