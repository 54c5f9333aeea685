"""Hooks and add-ons that stop working, and changes to an assistant's own settings."""

import json
import shutil
import sys

import pytest

from flagpost import api
from flagpost.cli.main import run
from projects import write

LOCAL = ".claude/settings.local.json"


@pytest.fixture(autouse=True)
def _no_other_settings(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)


def turn(game, work=lambda: None):
    """Returns all that the user is told."""
    begun = game.call(api.BeginTurn("go", "script"))
    work()
    return begun.mentions + game.call(api.EndTurn("script", id=begun.id)).mentions


def change(game, path, **settings):
    game.write({path: json.dumps(json.loads(game.read(path)) | settings)})


def lapses(game):
    found = game.call(api.Status()).lapses
    assert game.call(api.Coverage()).lapses == found
    return found


@pytest.mark.parametrize(
    ("name", "path", "text", "setting"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig"),
    ],
)
def test_switch_in_the_users_settings_is_told_once_and_stays_in_status(
    game, home, name, path, text, setting
):
    game.call(api.Setup(name))
    assert turn(game) == []
    (told,) = turn(game, lambda: write(home, {path: text}))
    assert setting in told
    assert (turn(game), lapses(game), game.call(api.Setup(name)).mentions) == ([], [told], [told])
    (home / path).unlink()
    assert lapses(game) == []


def test_nearer_setting_turns_the_hooks_back_on(game, home):
    write(home, {".claude/settings.json": '{"disableAllHooks": true}'})
    game.write({LOCAL: '{"disableAllHooks": false}'})
    assert game.call(api.Setup("claude")).mentions == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (" -P -m", "-gone -P -m", "is not there"),
        ("flagpost-home", "elsewhere", "another data folder"),
        ('"Stop"', '"Notification"', "lack Stop"),
        ('"hooks": {', '"hooks": {,', "is not valid"),
    ],
)
def test_doctor_fails_for_hooks_that_cannot_work(game, capsys, old, new, words):
    game.call(api.Setup("claude"))
    game.write({LOCAL: game.read(LOCAL).replace(old, new)})
    assert run(["-C", str(game.root), "doctor"]) == 1
    said = capsys.readouterr().out
    assert words in said and "has the hooks" not in said


def test_add_on_that_a_turn_deletes_is_named_though_no_snapshot_covers_it(game):
    game.write({"project.godot": "config_version=5\n"})
    game.call(api.Setup("godot"))
    (told,) = turn(game, lambda: shutil.rmtree(game.root / "addons"))
    assert "flagpost setup godot" in told and lapses(game) == [told]
    game.call(api.Setup("godot", remove=True))
    assert (lapses(game), turn(game)) == ([], [])


def test_changed_permissions_are_named_by_the_turn_and_by_the_restore(game):
    game.call(api.Setup("claude"))
    game.call(api.SetPreferences({"restore.confirm": False}))
    (told,) = turn(game, lambda: change(game, LOCAL, permissions={"allow": ["Bash"]}))
    assert f"{LOCAL} (permissions)" in told
    assert turn(game, lambda: change(game, LOCAL)) == []
    preview = game.restore(game.log()[0].id, dry_run=True)
    assert preview.ask and f"{LOCAL} (permissions)" in preview.warnings[0]
    assert game.restore(game.log()[0].id, consent=preview.consent()).done


def test_settings_that_no_snapshot_covers_are_watched_too(game):
    game.write({".flagpostignore": ".claude/\n", LOCAL: "{}"})
    (told,) = turn(game, lambda: change(game, LOCAL, env={"A": "1"}))
    assert "(env)" in told


def test_restore_that_switches_the_hooks_off_says_so(game):
    game.call(api.Setup("claude"))
    change(game, LOCAL, disableAllHooks=True)
    message = game.checkpoint()
    change(game, LOCAL, disableAllHooks=False)
    game.checkpoint()
    assert "will get no checkpoint" in game.restore(message).warnings[-1]


def test_restore_does_not_bring_back_an_interpreter_that_has_gone(game, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "old/python"))
        game.call(api.Setup("claude"))
    message = game.checkpoint()
    game.call(api.Setup("claude"))
    (warning,) = game.restore(message).warnings
    assert "set up again" in warning and lapses(game) == []
