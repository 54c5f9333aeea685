"""What stored conversations, and the scripts that read a briefing, rely on."""

from flagpost import api
from flagpost.timeline import sessions


def test_stored_prompts_that_cleared_the_memory_still_do():
    assert all(map(sessions.is_clear, ["/clear", "/clear old work", "/new", "/reset"]))
    assert not any(map(sessions.is_clear, ["/clearing", "/new level", "clear", "/clear/a.gd"]))


def test_a_scripts_briefing_names_files_only_after_a_restore(game):
    def turn(files):
        begun = game.call(api.BeginTurn("go on", "script"))
        game.write(files)
        game.call(api.EndTurn("script", id=begun.id))
        return begun

    turn({"a": "1"})
    game.write({"mine": ""})
    second = turn({"b": "1"})
    assert second.briefing == ""
    game.restore(second.id)
    assert "b (deleted)" in turn({}).briefing
