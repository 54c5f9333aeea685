"""What real agents report over ACP, and that a picture reaches their model."""

import base64

import pytest
from PIL import Image

from flagpost import FlagpostError, api
from flagpost.machine import preferences
from flagpost.machine.home import PASTED, private_folder
from real_agents import KEY


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
@pytest.mark.slow
def test_mode_is_set_commands_are_listed_and_a_picture_arrives(name, model, environment, game):
    preferences.change({"assistant.name": name})
    state = game.call(api.Assistants(start=True, environment=environment))
    other = next(mode.id for mode in state.modes if mode.id != state.mode)
    game.call(api.SetMode(other))
    Image.new("RGB", (32, 32), "teal").save(picture := game.root / "hero.png")
    model.play("Describe the hero", "He wears teal.")
    sent = game.send("Describe the hero", environment=environment, attachments=[str(picture)])
    assert sent.outcome == "finished"
    state = game.call(api.Assistants(environment=environment))
    assert state.mode == other and state.commands and state.takes_images
    if name != "opencode":  # which knows that its scripted model takes no pictures
        assert base64.b64encode(picture.read_bytes()).decode()[:32] in model.requests[0]
        Image.new("RGB", (48, 16), "red").save(pasted := private_folder(PASTED) / "picture-1.png")
        model.play("And this one", "It is red.")
        game.send("And this one", environment=environment, attachments=[str(pasted)])
        assert base64.b64encode(pasted.read_bytes()).decode()[:32] in "".join(model.requests)


@pytest.mark.parametrize("name", ["codex"])
@pytest.mark.slow
def test_signed_out_agent_names_its_ways_and_signs_in(name, model, environment, game, home):
    config = home / ".codex/config.toml"
    config.write_text(config.read_text() + "requires_openai_auth = true\n")
    preferences.change({"assistant.name": name})
    with pytest.raises(FlagpostError, match=r"codex login.*Sign in.*API"):
        game.call(api.Assistants(start=True, environment=environment))
    game.restart()
    environment = environment | {"OPENAI_API_KEY": KEY}
    game.call(api.SignIn("api-key", environment))
    model.play("Hello", "Signed in.")
    assert game.send("Hello", environment=environment).outcome == "finished"
