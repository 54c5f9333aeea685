"""What the real Claude Code's model is sent over ACP, around `/clear` and other commands."""

import pytest

from flagpost import api


@pytest.mark.parametrize("name", ["claude"])
@pytest.mark.slow
def test_cleared_stays_cleared_and_a_slash_command_is_run(name, model, environment, game):
    def send(text):
        game.now += 1
        sent = game.call(api.Send(text, assistant=name, environment=environment))
        assert sent.outcome == "finished", game.log()[-1].reply
        return sent.id

    def ask(text):
        """Returns the first request that the model got."""
        model.play(text, "Noted.")
        send(text)
        return model.requests[0]

    game.write({".claude/commands/tidy.md": "Sweep the dungeon floor.\n"})
    ask("The hero is called Quillon")
    clear = send("/clear")
    assert "Quillon" not in ask("The villain is called Morwick")
    ask("Flood it with lava")
    game.restore(game.log()[-1].id)
    request = ask("Add a moat")
    assert ("Morwick" in request, "Quillon" in request, "lava" in request) == (True, False, False)

    game.restore(clear)
    game.write({"drawbridge.gd": ""})
    send("!echo portcullis $((6 * 7))")
    model.play("Sweep the dungeon floor", "Swept.")
    send("/tidy")
    request = model.requests[0]
    assert "Quillon" in request and "Morwick" not in request and "From Flagpost" not in request
    request = ask("Fix that error")
    assert "drawbridge.gd (added)" in request and "portcullis 42" in request
