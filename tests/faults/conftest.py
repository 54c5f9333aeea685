"""Keeps fault trials small and in one order, and prints how many there were."""

import contextlib
import os
import subprocess

import pytest

from flagpost.store import catalog, reserve
from flagpost.workspace import apply


@pytest.fixture
def small(monkeypatch):
    def in_order(items, work, *, threads):
        for item in items:
            work(item)

    monkeypatch.setattr(reserve, "RESERVED_BYTES", 1024)
    # The trials take SQLite's commits as durable, so they need not wait for the disk.
    monkeypatch.setattr(catalog, "_SETTINGS", (*catalog._SETTINGS, "synchronous = off"))
    monkeypatch.setattr(apply, "for_each", in_order)


@pytest.fixture
def mount():
    with contextlib.ExitStack() as mounted:

        def small_disk(folder, megabytes):
            folder.mkdir(exist_ok=True)
            command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
            if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
                refuse = pytest.fail if os.environ.get("CI") else pytest.skip
                refuse(f"mounting a small disk needs root: {result.stderr.strip()}")
            mounted.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
            return folder

        yield small_disk


def pytest_terminal_summary(terminalreporter):
    counts = {}
    for report in terminalreporter.stats.get("passed", []):
        for name, value in report.user_properties:
            if name == "fault_points":
                operation, kind, count = value
                counts.setdefault(operation, {})[kind] = count
    if counts:
        total = sum(sum(kinds.values()) for kinds in counts.values())
        terminalreporter.section(f"{total} fault points")
        for operation, kinds in counts.items():
            listed = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
            terminalreporter.line(f"{operation}: {listed}".replace("_", " "))
