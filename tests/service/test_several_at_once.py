"""Two windows, command lines and cleanups share one project while a program writes to it."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ui_driver
from flagpost import api
from flagpost.service.remote import Remote
from flagpost.workspace.watch_other import WINE
from flagpost_ui import Panel
from projects import write

ROUNDS = 2
SIZE = 50_000
# Each version of the save is one byte repeated, so that a torn copy would show.
WRITER = f"""
import contextlib, itertools, os, pathlib, time

for number in itertools.count():
    with contextlib.suppress(PermissionError):  # Windows, while the file is being read
        pathlib.Path("draft").write_bytes(bytes([number % 256]) * {SIZE})
        os.replace("draft", "save")
    pathlib.Path(f"shots/{{number // 20}}").touch()
    time.sleep(0.02)
"""
# With no service to go to, as with a Flagpost of another version, only the locks keep order.
ALONE = """
import os, pathlib
from flagpost import api
from flagpost.service.local import Local

local = Local(pathlib.Path.cwd().resolve())
for _ in range(5):
    pathlib.Path("scratch").write_bytes(os.urandom(100_000))
    dropped = local.call(api.Checkpoint("dropped", "new"))
    pathlib.Path("scratch").unlink()
    print(local.call(api.Checkpoint("kept", "new")).id)
    local.call(api.DeleteConversation(dropped.conversation))
    local.call(api.Cleanup())
"""


@pytest.fixture
def writer(root):
    write(root, {"project.godot": "", "shots": None, "save": bytes(SIZE)})
    with subprocess.Popen([sys.executable, "-c", WRITER], cwd=root) as process:
        yield process
        process.kill()


@pytest.fixture
def panels(root, qapp, writer):
    Remote(root).call(api.Checkpoint("shared"))
    both = [Panel(root), Panel(root)]
    for panel in both:
        panel.resize(360, 640)
        panel.show()
        ui_driver.until(lambda panel=panel: rows_saying(panel, "shared"))
    yield both
    for panel in both:
        ui_driver.close(panel)


def python(root, *arguments):
    result = subprocess.run(
        [sys.executable, *arguments], cwd=root, capture_output=True, text=True, timeout=120
    )
    assert result.returncode in (0, 3), result.stderr  # 3: a file that kept changing was skipped
    return result.stdout


@pytest.mark.slow
@pytest.mark.skipif(WINE, reason="Wine's one file server is too slow for so many processes")
def test_nothing_deadlocks_and_every_reported_checkpoint_restores(root, writer, panels):
    def command_line(name):
        taken = {}
        for number in range(ROUNDS):
            write(root, {f"{name}-{number}": name})
            words = ["--json", "--conversation", "new", "checkpoint", "-m", name]
            sent = json.loads(python(root, "-m", "flagpost", *words))
            taken[sent["id"]] = f"{name}-{number}"
        return taken

    def cleanups():
        for _ in range(ROUNDS):
            python(root, "-m", "flagpost", "cleanup", "--yes")

    remote, prompts = Remote(root), {}
    with ThreadPoolExecutor() as pool:
        commands = [pool.submit(command_line, name) for name in ("left", "right")]
        cleaning, alone = pool.submit(cleanups), pool.submit(python, root, "-c", ALONE)
        for number in range(ROUNDS):
            for index, panel in enumerate(panels):
                write(root, {(name := f"panel-{index}-{number}"): name})
                ui_driver.submit(panel, name)
                prompts[name] = panel
            ui_driver.until(lambda: not any(panel.busy for panel in panels))
        ui_driver.until(lambda: all(job.done() for job in (*commands, cleaning, alone)), 120)
    cleaning.result()
    assert writer.poll() is None
    writer.kill()
    writer.wait()

    # Each checkpoint, with a file that was written before it was asked for.
    taken = dict.fromkeys(alone.result().split(), "project.godot")
    for job in commands:
        taken |= job.result()
    for name, panel in prompts.items():
        (row,) = ui_driver.until(lambda p=panel, n=name: rows_saying(p, n))
        taken[row.message.id] = name
    assert len(taken) == 5 + 4 * ROUNDS
    assert remote.call(api.Verify()).problems == []
    for message, witness in taken.items():
        restored = remote.call(api.Restore(message, "files"))
        assert restored.done
        assert remote.call(api.Diff(message)).changes == []
        assert (root / witness).exists()
        assert (root / "save").read_bytes() == (root / "save").read_bytes()[:1] * SIZE


def rows_saying(panel, text):
    return [row for row in ui_driver.rows(panel) if row.message.text == text]
