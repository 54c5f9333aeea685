"""The tools that are compared. Each can take a snapshot, and write its newest into a folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil

from flagpost import api
from flagpost.service import control
from flagpost.service.local import Local
from flagpost.service.remote import Remote


def size_of(folder):
    """As `du` counts it."""
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))


class Flagpost:
    """With its service running."""

    name = "Flagpost"

    def __init__(self, root):
        self.root, self.last = root, None
        self.process = psutil.Process(control.start(root).pid)
        self.call = Remote(root).call

    def snapshot(self):
        self.last = self.call(api.Checkpoint()).id

    def export(self, folder):
        self.call(api.Export(self.last, str(folder)))

    def size(self):
        return size_of(Path(self.call(api.Status()).store))

    def peak_memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def close(self):
        self.call(api.Forget(str(self.root)))
        control.stop(self.root)


class InProcess:
    name = "Flagpost"

    def __init__(self, root):
        self.local = Local(root)

    def snapshot(self):
        self.local.call(api.Checkpoint())


class Hook:
    """The whole process, as Claude Code starts it. The end of its turn is not timed."""

    name = "Flagpost"

    def __init__(self, root, command):
        self.root, self.command = root, command

    def _fire(self, event):
        payload = f'{{"hook_event_name": "{event}", "session_id": "1", "prompt": "go"}}'
        subprocess.run(
            self.command, shell=True, input=payload, text=True, cwd=self.root, check=True
        )

    def snapshot(self):
        self._fire("UserPromptSubmit")

    def after(self):
        self._fire("Stop")


class Git:
    """A separate repository whose work tree is the project, as other checkpoint tools have."""

    def __init__(self, root, folder, *, fsmonitor=False, like=None):
        self.name = "Git with fsmonitor" if fsmonitor else "Git"
        self.root, self.folder, self.fsmonitor = root, folder, fsmonitor
        if like:
            shutil.copytree(like.folder, folder, copy_function=os.link)
        else:
            self.run("init", "-q")
            (folder / "info").mkdir(exist_ok=True)
            (folder / "info/exclude").write_text("/.flagpost/\n")
        if fsmonitor:
            self.run("fsmonitor--daemon", "start", stdout=subprocess.DEVNULL)

    def run(self, *arguments, tree=None, **options):
        settings = {
            "feature.manyFiles": "true",
            "core.untrackedCache": "true",
            "core.fsmonitor": str(self.fsmonitor and not tree).lower(),
            "core.logAllRefUpdates": "false",
            "maintenance.auto": "false",
            "init.defaultBranch": "main",
            "user.name": "Benchmark",
            "user.email": "benchmark@example.invalid",
        }
        flags = [word for pair in settings.items() for word in ("-c", "=".join(pair))]
        places = [f"--git-dir={self.folder}", f"--work-tree={tree or self.root}"]
        command = ["git", *flags, *places, *arguments]
        return subprocess.run(command, cwd=tree or self.root, check=True, **options)

    def snapshot(self):
        self.run("add", "-A")
        self.run("commit", "-q", "--allow-empty", "-m", "checkpoint")

    def go_back(self):
        """With a safety snapshot first, as Flagpost takes one."""
        self.snapshot()
        self.run("reset", "-q", "--hard", "HEAD~1")

    def export(self, folder):
        folder.mkdir()
        self.run("checkout-index", "-a", tree=folder)

    def size(self):
        return size_of(self.folder)

    def close(self):
        if self.fsmonitor:
            self.run("fsmonitor--daemon", "stop")
        shutil.rmtree(self.folder)


class Restic:
    name = "restic"

    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.run("init")

    def run(self, *arguments):
        command = ["restic", "-q", "--repo", self.folder, "--insecure-no-password", *arguments]
        subprocess.run(command, cwd=self.root, check=True, stdout=subprocess.DEVNULL)

    def snapshot(self):
        self.run("backup", "--exclude", ".flagpost", ".")

    def export(self, folder):
        self.run("restore", "latest", "--target", folder)

    def size(self):
        return size_of(self.folder)

    def close(self):
        shutil.rmtree(self.folder)


class Window:
    """The real workbench, offscreen, in a process of its own. With no root it is empty."""

    def __init__(self, *root):
        command = [sys.executable, Path(__file__).with_name("window.py"), *root]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, **pipes)
        self.process.stdout.readline()

    def longest_stall(self):
        """Closes the window."""
        return float(self.process.communicate("")[0])
