"""The application for macOS, as far as another system can tell."""

import plistlib
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PIL import Image

from flagpost.setup import desktop
from flagpost.setup.targets import TARGETS, set_up_without_project


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_application_starts_in_the_home_folder_with_no_path_and_is_removed(home, monkeypatch):
    python = home / "my '$games' é python"
    python.write_text('#!/bin/sh\necho "$PWD $@"\n')
    python.chmod(0o755)

    def set_up(remove):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "executable", str(python))
            patch.setattr(desktop, "sys", SimpleNamespace(platform="darwin"))
            return set_up_without_project(TARGETS["desktop"], remove=remove).changed

    assert set_up(remove=False)
    contents = home / "Applications/Flagpost.app/Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    program = contents / "MacOS" / info["CFBundleExecutable"]
    started = subprocess.check_output([program], cwd="/", env={"HOME": str(home), "PATH": ""})
    assert started.decode() == f"{home} -P -m flagpost open\n"
    with Image.open(contents / "Resources" / info["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert set_up(remove=True)
    assert list((home / "Applications").iterdir()) == []
