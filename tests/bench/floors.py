"""Bare trials: only what a row cannot do without, with no rules, lock, check or conversation."""

import os
import shutil
import socket
import socketserver
import sqlite3
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import closing
from statistics import median

import msgspec
import samples
import zstandard
from blake3 import blake3
from peers import Flagpost
from report import spread
from run import rotated, settle, timed

from flagpost import disk
from flagpost.workspace.parallel import for_each


def floor(bench, work, times, own=None):
    nearness = f"Flagpost {spread(own)}: {median(own) / median(times):.1f}x that" if own else ""
    bench.report.rows.append((f"Floor: {work}", spread(times), nearness, "", ""))


def write_and_rename(folder, contents):
    """Write and sync each path's content on threads, and rename it into place."""

    def write(numbered):
        number, (path, data) = numbered
        with disk.create(folder / f"{number}.new") as file:
            disk.write(file, data)
            disk.sync(file)
        os.replace(folder / f"{number}.new", path)

    for_each(enumerate(contents.items()), write, threads=True)
    for parent in {path.parent for path in contents}:
        disk.sync_folder(parent)


def write_synced(scratch, contents):
    """Time `write_and_rename` over copies of these files."""
    (folder := scratch / "floor").mkdir()
    copies = {folder / str(number): data for number, data in enumerate(contents)}
    for path, data in copies.items():
        path.write_bytes(data)
    os.sync()
    took = timed(write_and_rename, folder, copies)
    shutil.rmtree(folder)
    return took


def stat_everything(root):
    folders = [root]
    while folders:
        descriptor = os.open(folder := folders.pop(), os.O_RDONLY)
        for entry in os.scandir(descriptor):
            entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                folders.append(os.path.join(folder, entry.name))
        os.close(descriptor)


def two_syncs(bench):
    """A checkpoint syncs its pack, and then its catalog."""

    def append():
        for name in ("pack", "catalog"):
            with disk.open_to_append(bench.scratch / name) as file:
                disk.write(file, bytes(50_000))
                disk.sync(file)

    floor(bench, "two appends, each synced", [timed(append) for _ in range(bench.rounds)])


def bare_hook(bench):
    command = [sys.executable, "-P", "-c", "import json, runpy, socket"]
    times = [timed(subprocess.check_call, command) for _ in range(bench.rounds)]
    floor(bench, "a Python that imports json and socket", times)


class BareStore(socketserver.TCPServer):
    """The least that stores trees of files durably, behind a socket. It is told what changed."""

    def __init__(self, root, folder):
        super().__init__(("127.0.0.1", 0), None)
        folder.mkdir()
        self.folder, self.pack = folder, disk.open_to_append(folder / "pack")
        self.index = sqlite3.connect(folder / "index", check_same_thread=False)
        self.index.executescript(
            "pragma journal_mode = wal; pragma synchronous = full;"
            "create table objects (digest blob primary key, start, length) without rowid"
        )
        self.compress = zstandard.ZstdCompressor().compress
        self.root, self.trees = str(root), {}
        for path, folders, names in os.walk(root):  # the first digests are made up
            self.trees[path] = {name: (0o644, 0, os.urandom(32)) for name in folders + names}
        threading.Thread(target=self.serve_forever).start()

    def finish_request(self, connection, _):
        connection.recv(1)
        self.work()
        connection.sendall(b"\n")

    def call(self, work, *arguments):
        self.work = lambda: work(*arguments)
        with socket.create_connection(self.server_address) as connection:
            connection.sendall(b"\n")
            assert connection.recv(1)

    def commit(self, objects):
        rows, records, start = [], bytearray(), self.pack.tell()
        for digest, data in objects.items():
            record = self.compress(data)
            rows.append((digest, start + len(records), len(record)))
            records += record
        disk.write(self.pack, records)
        disk.sync(self.pack)
        with self.index:
            self.index.executemany("insert or ignore into objects values (?, ?, ?)", rows)

    def snapshot(self, paths):
        objects, folders = {}, set()

        def put(path, data):
            objects[digest := blake3(data).digest()] = data
            while path != self.root and (path := os.path.dirname(path)) not in folders:
                folders.add(path)
            return 0o644, len(data), digest

        def enter(path, data):
            folder, name = os.path.split(path)
            self.trees.setdefault(folder, {})[name] = put(path, data)

        for path in paths:
            with disk.open_to_read(path) as file:
                enter(str(path), file.read())
        for folder in sorted(folders, reverse=True):
            enter(folder, msgspec.msgpack.encode(self.trees[folder]))
        self.commit(objects)

    def restore(self, contents):
        """Take a safety snapshot, replace the files, and commit that."""
        self.snapshot(contents)
        write_and_rename(self.folder, contents)
        with self.index:
            self.index.execute("insert into objects values (?, 0, 0)", [os.urandom(32)])

    def close(self):
        self.shutdown()
        self.server_close()
        self.pack.close()
        self.index.close()
        shutil.rmtree(self.folder)


def everyday(bench, name, root):
    """Time ten edits and their restore by the bare store, in turns with Flagpost."""
    edit, edits, restores = samples.Edits(root), defaultdict(list), defaultdict(list)
    settle()
    with closing(Flagpost(root)) as own, closing(BareStore(root, bench.scratch / "bare")) as bare:
        for number in range(bench.rounds):
            for tool in rotated([own, bare], number):
                own.snapshot()
                os.sync()
                changed = edit()
                took = (
                    timed(own.snapshot) if tool is own else timed(bare.call, bare.snapshot, changed)
                )
                edits[tool].append(took)
            restores[own] += bench.restores(own, [], edit, 1)[own.name]
            before = edit()
            os.sync()
            restores[bare].append(timed(bare.call, bare.restore, before))
    floor(bench, f"a bare checkpoint of 10 edits, {name}", edits[bare], edits[own])
    floor(bench, f"a bare restore of 10 files, {name}", restores[bare], restores[own])
