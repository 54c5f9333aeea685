"""Setting up the steps of a restore on real files, and acting in the middle of one."""

import os
from typing import NamedTuple

from flagpost import disk
from flagpost.workspace.plan import plan
from projects import tree, write


class Prepared(NamedTuple):
    """The steps from `now`, which is on the disk, to `then`. Both are as `tree` gives them."""

    steps: list
    then: dict
    now: dict


def prepare(writer, then, now):
    """Store two states of the project. Each is files to write, or a function that makes them."""
    views, trees = [], []
    for state in (then, now):
        for path in writer.root.rglob("*"):
            if disk.is_folder(path):
                path.chmod(0o700)  # or only root could empty a read-only one
        for path in writer.root.iterdir():
            disk.remove_tree(path)
        if callable(state):
            state(writer.root)
        else:
            write(writer.root, state)
        views.append(writer.scan().view)
        trees.append(tree(writer.root))
    return Prepared(plan(views[1], views[0]).steps, *trees)


def before_call(monkeypatch, function, name, action, times=1):
    """Call `action` just before a function of `disk` is given a path with this last name."""
    real, pending = getattr(disk, function), [action] * times

    def interposed(*arguments, **options):
        if pending and any(os.path.basename(str(each)) == name for each in arguments):
            pending.pop()()
        return real(*arguments, **options)

    monkeypatch.setattr(disk, function, interposed)


def raising(error):
    """Return a function that raises this error. A number stands for an OSError."""

    def fail(*_arguments, **_options):
        raise OSError(error, os.strerror(error)) if isinstance(error, int) else error

    return fail


def record_syncs(monkeypatch, root):
    """Return a list that gets the project path of each folder in the project that is synced."""
    synced, top = [], disk.extended(root)

    def sync_folder(location):
        location = disk.extended(location)
        if location.startswith(top):
            synced.append(location[len(top) + 1 :].replace(os.sep, "/"))

    monkeypatch.setattr(disk, "sync_folder", sync_folder)
    return synced


def corrupt(store, data):
    """Alter these bytes in the packs. They must be too few to have been compressed."""
    for pack in store.packs.folder.iterdir():
        with pack.open("r+b") as file:
            stored = file.read()
            file.seek(0)
            file.write(stored.replace(data, b"?" * len(data)))


def kept(root):
    """Return the text of each file that a restore has set aside, by its path."""
    return {
        path: found[2].decode()
        for folder in root.glob(".flagpost/kept-*")
        for path, found in tree(folder).items()
        if found[0] == "file"
    }
