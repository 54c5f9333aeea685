import re

import pytest

import godot4
from flagpost import api
from godot4_game import FILES


@pytest.fixture
def hop(game, tmp_path):
    """Godot 4's editor with the small game open. It must end with no dialog and no script error."""
    game.write(FILES)
    game.call(api.Setup("godot"))
    before_opening = game.checkpoint()
    with godot4.display("1024x640") as display, godot4.opened(game.root, tmp_path, display) as one:
        one.before_opening = before_opening
        yield one
        assert one.get("driver.dialogs()") == []
        assert not re.search("SCRIPT ERROR: (?!Parse|Compile)", one.log())  # those are the game's
