import contextlib
import os

import pytest

from engine_editor import EngineEditor
from flagpost import api


@pytest.fixture
def engine(root):
    with contextlib.closing((editor := EngineEditor(root)).server):
        yield editor


@pytest.fixture
def turn(game):
    """Runs a block as a terminal agent's hooks do, and gives the message's ID."""

    @contextlib.contextmanager
    def run(**options):
        begun = game.call(api.BeginTurn("a prompt", "script", pid=os.getpid(), **options))
        yield begun.id
        game.call(api.EndTurn("script", id=begun.id))

    return run
