"""Programs for tests: stand-ins, and real ones, which a newcomer may lack and CI may not."""

import os
import shutil
import sys

import pytest


def program(name, install, path=None):
    """The program's full path. Call it inside a test or a fixture."""
    if found := shutil.which(name, path=path):
        return found
    reason = f"needs {name}: {install}"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def python_program(path, source):
    """Writes a script, and gives the path by which this system starts it."""
    path.write_text(f"#!{sys.executable} -SI\n{source}", "utf-8")
    path.chmod(0o755)
    if sys.platform != "win32":
        return path
    launcher = path.with_suffix(".cmd")
    launcher.write_text(f'@"{sys.executable}" -SI -X utf8 "{path}" %*\n')
    return launcher
