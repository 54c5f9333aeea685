"""A copy of Flagpost is changed under its own running service, as a pull or an installer does."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import flagpost
from flagpost import api
from flagpost.errors import StoreError
from flagpost.service import address, control
from projects import write

MIGRATION = """
@migrations()
def format_next(db):
    db.execute("alter table messages add column mood text")

NAMES.append("format_next")
"""


class Installed:
    def __init__(self, folder, root):
        self.package = shutil.copytree(Path(flagpost.__file__).parent, folder / "flagpost")
        self.root = root

    def python(self, *arguments):
        environment = {**os.environ, "PYTHONPATH": str(self.package.parent)}
        return subprocess.run(
            [sys.executable, "-P", *arguments], env=environment, capture_output=True, text=True
        )

    def __call__(self, *arguments):
        done = self.python("-m", "flagpost", "--json", "-C", str(self.root), *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def upgrade(self):
        with (self.package / "store/schema.py").open("a") as schema:
            schema.write(MIGRATION)


@pytest.fixture
def installed(tmp_path, root):
    return Installed(tmp_path / "site", root)


def test_upgrade_beside_a_running_service_just_works(installed, root):
    write(root, {"a": "1"})
    old = installed("service", "start")["pid"]
    first = installed("checkpoint")["id"]
    installed.upgrade()
    assert installed("service", "start")["pid"] != old
    write(root, {"a": "2"})
    installed("restore", first, "--yes")
    assert ((root / "a").read_text(), installed("verify")["ok"]) == ("1", True)
    assert control.stop(root)
    assert address.list_announced(os.environ["FLAGPOST_HOME"]) == []


def test_old_version_leaves_a_store_alone_once_it_is_migrated(installed, game):
    game.checkpoint()
    installed.upgrade()
    installed("checkpoint")
    for _still_open_and_then_reopened in range(2):
        for request in (api.Checkpoint(), api.Cleanup(), api.Verify()):
            with pytest.raises(StoreError, match="newer Flagpost"):
                game.call(request)
        game.restart()
    assert len(installed("log")["messages"]) == 2


def test_old_window_that_has_lost_its_service_says_to_restart(installed, root):
    script = f"""
import os, pathlib
from flagpost.service import address, control
address.version()
os.utime(control.__file__, (1, 1))
control.start(pathlib.Path({str(root)!r}))
"""
    assert "has been upgraded" in installed.python("-c", script).stderr
