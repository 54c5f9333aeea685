"""Real programs that some tests need. A newcomer may lack them, and CI may not."""

import os
import shutil

import pytest


def program(name, install, path=None):
    """The program's full path. Call it inside a test or a fixture."""
    if found := shutil.which(name, path=path):
        return found
    reason = f"needs {name}: {install}"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
