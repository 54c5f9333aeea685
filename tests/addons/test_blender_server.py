"""The part of the Blender add-on that needs no Blender."""

import runpy
import sys

import pytest

from flagpost.machine.home import resource
from projects import posix_only


@posix_only
@pytest.mark.parametrize(
    ("platform", "in_profile", "inherits"),
    [("win32", True, True), ("win32", False, False), ("linux", True, False)],
)
def test_folder_inherits_its_access_only_in_a_windows_profile(
    home, root, monkeypatch, platform, in_profile, inherits
):
    data = (home if in_profile else home.with_name(f"{home.name} elsewhere")) / "data"
    monkeypatch.setenv("FLAGPOST_HOME", str(data))
    add_on = runpy.run_path(str(resource("blender/flagpost_blender/server.py")))
    server = add_on["Server"]("Blender", dict)
    with monkeypatch.context() as system:
        system.setattr(sys, "platform", platform)
        server.announce(str(root))
    server.close()
    expected = data.stat().st_mode & 0o777 if inherits else 0o700
    assert (data / "editors").stat().st_mode & 0o777 == expected
