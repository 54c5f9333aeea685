"""The real Godot 4 editor, in a window on a display of its own."""

import contextlib
import json
import os
import socket
import subprocess
import textwrap
from pathlib import Path

from flagpost.machine import home
from programs import program
from projects import eventually

DRIVER = {
    "addons/driver/plugin.cfg": '[plugin]\nname="Driver"\ndescription=""\nauthor=""\n'
    'version="1"\nscript="driver.gd"\n',
    "addons/driver/driver.gd": Path(__file__).with_name("godot4_driver.gd").read_text(),
}
# For project.godot, before the add-on is set up.
DRIVER_ENABLED = (
    '\n[editor_plugins]\n\nenabled=PackedStringArray("res://addons/driver/plugin.cfg")\n'
)
WINDOWED = ["--rendering-driver", "opengl3", "--audio-driver", "Dummy"]

# A small window that draws seldom, since a machine with no GPU spends its time on that.
_EDITOR_SETTINGS = """[gd_resource type="EditorSettings" format=3]

[resource]
interface/editor/single_window_mode = true
interface/editor/unfocused_low_processor_mode_sleep_usec = 10000
text_editor/behavior/files/autosave_interval_secs = 0
network/connection/check_for_updates = 0
network/debug/remote_port = {0}
network/debug_adapter/remote_port = {1}
network/language_server/remote_port = {2}
"""


def godot_program():
    name = os.environ.get("FLAGPOST_TEST_GODOT", "godot4")
    return program(name, "set FLAGPOST_TEST_GODOT to Godot 4's path; .ci/godot4 prints one")


def environment(**more):
    kept = {name: os.environ[name] for name in ("HOME", "FLAGPOST_HOME")}
    return kept | {"PATH": os.defpath, "LANG": "C.UTF-8", **more}


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def display(size="1280x800"):
    """Starts an X server with a window manager, and gives its name."""
    server = [program("Xvfb", "apt install xvfb"), "-displayfd", "1", "-screen", "0", f"{size}x24"]
    manager = program("openbox", "apt install openbox")
    quiet = {"stderr": subprocess.DEVNULL}
    with running([*server, "-nolisten", "tcp"], stdout=subprocess.PIPE, **quiet) as xvfb:
        name = f":{int(xvfb.stdout.readline())}"
        with running([manager], env=environment(DISPLAY=name), stdout=subprocess.DEVNULL, **quiet):
            yield name


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def opened(root, folder, display_name):
    """The editor with a project that has DRIVER. `folder` is for its log and the driver's files."""
    settings = Path(os.environ["HOME"], ".config/godot/editor_settings-4.tres")
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(_EDITOR_SETTINGS.format(*(_free_port() for _ in range(3))))
    command = [godot_program(), "--editor", *WINDOWED, "--path", root]
    variables = environment(DISPLAY=display_name, DRIVER=str(folder))
    for tries_left in (2, 1, 0):
        with (folder / "log").open("wb") as log:
            process = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
        editor = Godot4(process, folder, display_name)
        try:
            if tries_left and editor.aborts_while_starting():
                continue
            editor.run("await driver.frames(3)")
            yield editor
            return
        finally:
            process.kill()
            process.wait()
            print(editor.log())


class Godot4:
    def __init__(self, process, folder, display_name):
        self.process, self.folder, self.display = process, folder, display_name

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def aborts_while_starting(self):
        """On a busy machine, Godot 4.6 sometimes aborts as it first opens a project."""
        try:
            self.run("await driver.frames(10)")
        except AssertionError:
            if "std::system_error" not in self.log():
                raise
            return True
        return False

    def run(self, body):
        """Runs the body of a GDScript function in the editor, and gives what it returns."""
        body = textwrap.dedent(body).strip().replace("    ", "\t")
        (self.folder / "next").write_text(body + "\n", encoding="utf-8")
        (self.folder / "next").rename(self.folder / "in")
        out = self.folder / "out"
        eventually(lambda: out.exists() or self.process.poll() is not None, 120)
        assert self.process.poll() is None, "Godot has closed"
        results = json.loads(out.read_text(encoding="utf-8"))
        out.unlink()
        assert results, f"Godot could not compile: {body}"
        return results[0]

    def get(self, expression):
        return self.run(f"return {expression}")

    def open(self, *paths):
        self.run("\n".join(f'await driver.open("{path}")' for path in paths))

    def save_all(self):
        self.run("await driver.save_all()")

    def connect(self):
        [file] = (home.data_folder() / "editors").glob("godot-*.json")
        announced = json.loads(file.read_bytes())
        return socket.create_connection(("127.0.0.1", announced["port"]), 120), announced["token"]

    def ask(self, op, **fields):
        """One call of the editor protocol."""
        connection, token = self.connect()
        with connection, connection.makefile("rb") as lines:
            connection.sendall(json.dumps({"token": token, "op": op, **fields}).encode() + b"\n")
            return json.loads(lines.readline())
