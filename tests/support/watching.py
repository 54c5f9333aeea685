"""A project's watcher without the rest of the service, and a system with few watches to give."""

import ctypes
import errno
import sys

import pytest

from flagpost.service.monitor import Watcher

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about inotify")


def watch(project):
    dirty_paths = project.dirty_paths
    watcher = Watcher(
        project.root, lambda path: dirty_paths.add(path) if path else dirty_paths.mark_all_dirty()
    )
    dirty_paths.follow(watcher)
    return watcher


def limit_watches(monkeypatch, most):
    """The real limit is the whole machine's, so a test must not lower it."""
    from flagpost.workspace import watch_linux

    real = watch_linux._LIBC

    class Libc:
        inotify_init1 = real.inotify_init1

        def inotify_add_watch(self, *arguments):
            if (number := real.inotify_add_watch(*arguments)) <= most:
                return number
            real.inotify_rm_watch(arguments[0], number)
            ctypes.set_errno(errno.ENOSPC)
            return -1

    monkeypatch.setattr(watch_linux, "_LIBC", Libc())
