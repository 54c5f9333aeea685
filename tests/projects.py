"""What the plugin's tests share: a project with a clock, and reading and writing whole trees."""

import os
import stat
import sys
import time
from pathlib import Path

import pytest

from flagpost import api
from flagpost.editors.protocol import Unsaved
from flagpost.editors.server import EditorServer
from flagpost.service.local import Local
from flagpost.timeline import snapshots
from flagpost.workspace.watch_other import WINE

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, links or modes")
keeps_read_only = pytest.mark.skipif(WINE, reason="Wine makes a file writable as its times are set")


def write(root, files):
    """Bytes or text make a file, and None an empty folder."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def tree(root, prefix=""):
    """Every path with its mode and content, read without Flagpost's help."""
    found = {}
    for entry in os.scandir(root):
        path, mode = prefix + entry.name, stat.S_IMODE(entry.stat(follow_symlinks=False).st_mode)
        if path == ".flagpost":
            continue
        if entry.is_symlink():
            found[path] = ("link", os.readlink(entry))
        elif entry.is_dir():
            found[path] = ("folder", mode)
            found.update(tree(entry.path, f"{path}/"))
        elif entry.is_file():
            found[path] = ("file", mode, Path(entry).read_bytes())
    return found


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


class Game:
    """A project run in-process, on a clock that the test moves."""

    def __init__(self, root):
        self.root = root
        self.now = 1_800_000_000.0
        self.local = Local(root, self._tick)

    def _tick(self):
        return self.now

    def restart(self):
        self.local.close()
        self.local = Local(self.root, self._tick)

    @property
    def store(self):
        return self.local.project.store

    def call(self, request, *more):
        return self.local.call(request, *more)

    def write(self, files):
        write(self.root, files)

    def tree(self):
        return tree(self.root)

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def checkpoint(self, text="", **options):
        self.now += 1
        return self.call(api.Checkpoint(text, **options)).id

    def send(self, text, **options):
        self.now += 1
        return self.call(api.Send(text, **options))

    def restore(self, message, mode="both", **options):
        return self.call(api.Restore(message, mode, **options))

    def undo(self, **options):
        return self.call(api.UndoRestore(**options))

    def log(self, conversation=None):
        return self.call(api.Log(conversation, flags=True)).messages

    def flags(self, conversation=None):
        return [message.flag for message in self.log(conversation) if message.flag]

    def covered(self):
        """The files in a checkpoint taken now."""
        message = self.checkpoint()
        snapshot = snapshots.get(self.store.catalog, message)
        walked = self.store.view(snapshot.manifest).walk()
        return {path for path, entry in walked if entry.kind.name == "FILE"}


class TextEditor:
    """The least that speaks the editor protocol: buffers over real files, on a real socket."""

    def __init__(self, root, name="Notepad"):
        self.root = root
        self.buffers, self.dirty, self.calls, self.broken, self.untitled = {}, set(), [], set(), []
        self.server = EditorServer(name, root, self)

    def open(self, path):
        self.buffers[path] = (self.root / path).read_text()

    def type(self, path, text):
        self.buffers[path] = text
        self.dirty.add(path)

    def _called(self, op):
        self.calls.append(op)
        if op in self.broken:
            raise OSError(0, "its disk is on fire")

    def unsaved(self):
        return Unsaved(sorted(self.dirty), self.untitled)

    def save_all(self, skip):
        self._called("save_all")
        for path in self.dirty - set(skip):
            write(self.root, {path: self.buffers[path]})
            self.dirty.remove(path)

    def hold(self):
        self._called("hold")

    def reload(self, changed, removed):
        self._called("reload")
        for path in self.buffers.keys() - self.dirty:
            if path in changed:
                self.open(path)
            elif path in removed:
                del self.buffers[path]
        return sorted(self.dirty & {*changed, *removed})
