import re
import shutil
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from flagpost import api
from flagpost.machine.home import resource
from flagpost.setup import demo
from projects import Game

GAME = resource("demo/game")


def test_demo_with_no_display_runs_in_the_terminal_and_keeps_earlier_copies(flagpost):
    first = Path(flagpost.json("demo")["root"])
    (first / "mine.txt").write_text("my own work")
    story = flagpost("demo").stdout
    second = Path(re.search(r"sample game is in (.+)", story)[1])
    assert "no display" in story
    assert (
        len(re.findall(r" available  [A-Z]", story))
        == len(re.findall(r" archived   [A-Z]", story))
        == 3
    )
    assert story.count("byte for byte") == 2
    assert len(list(second.glob("levels/*"))) == 2
    assert second != first and (first / "mine.txt").read_text() == "my own work"


def test_each_suggestion_works_twice_with_no_shell_or_program_at_all():
    game = Game(demo.fresh_copy())
    sprites = [QImage(str(game.root / "sprites/player.png"))]
    for _ in range(2):
        for label, prompt in demo.steps():
            assert label == prompt and re.fullmatch(r"[A-Z][a-z ]+", prompt)
            sent = game.call(api.Send(prompt, environment={"PATH": "", "SHELL": "absent"}))
            assert sent.outcome == "finished" and len(sent.changes) == 1
        sprites.append(QImage(str(game.root / "sprites/player.png")))
    game.local.close()
    assert "JUMP_SPEED := 310.0" in game.read("scripts/player.gd")
    assert len({sprite.pixel(5, 6) for sprite in sprites if sprite.width() == 16}) == 3
    assert [level.name for level in game.root.glob("levels/*")] == ["1_meadow.tscn"]


@pytest.mark.parametrize("content", [None, b"", b"\0\0\0\x30PLTE cut short"])
def test_suggestion_whose_file_was_changed_fails_its_turn_and_changes_nothing(content):
    game = Game(demo.fresh_copy())
    for path in (game.root / "scripts/player.gd", game.root / "sprites/player.png"):
        path.unlink() if content is None else path.write_bytes(content)
    for prompt in list(demo.EDITS)[:2]:
        sent = game.call(api.Send(prompt))
        assert (sent.outcome, list(sent.changes)) == ("failed", [])
    game.local.close()


def test_the_same_words_in_the_users_own_project_change_nothing(game):
    shutil.copytree(GAME, game.root, dirs_exist_ok=True)
    game.call(api.Send("Delete the last level"))
    assert len(list(game.root.glob("levels/*"))) == 3


def test_everything_the_game_refers_to_exists():
    texts = [path for path in GAME.rglob("*") if path.suffix in (".tscn", ".gd", ".godot")]
    used = {name for path in texts for name in re.findall(r'"res://(.+?)"', path.read_text())}
    assert "sounds/coin.wav" in used
    assert [name for name in used if not (GAME / name).exists()] == []
