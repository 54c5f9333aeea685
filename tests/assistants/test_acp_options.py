"""An agent's options, commands, use of context, diffs, pictures and sign-in."""

import pytest
from PIL import Image

from configurable_agent import use_configurable_agent
from flagpost import FlagpostError, api
from flagpost.assistants import acp_prompt
from flagpost.base.values import ProposedEdit


@pytest.fixture(autouse=True)
def configurable(game):
    use_configurable_agent()


def said(game, prompt, kind="text", **options):
    game.send(prompt, **options)
    return "".join(part.text for part in game.log()[-1].reply if part.kind == kind)


def test_options_win_over_modes_and_are_remembered_with_those_that_they_bring(game):
    state = game.call(api.Assistants(start=True))
    assert (state.mode, [each.id for each in state.modes]) == ("careful", ["careful", "bold"])
    assert [each.id for each in state.options] == ["access", "model"]
    for wrong in (api.SetOption("fast", True), api.SetOption("model", "huge"), api.SetMode("auto")):
        with pytest.raises(FlagpostError, match=r"has no|cannot be"):
            game.call(wrong)
    game.call(api.SetMode("bold"))
    game.call(api.SetOption("model", "large"))
    game.call(api.SetOption("fast", True))
    game.restart()
    assert said(game, "options") == "bold large True"


@pytest.mark.slow
def test_remembered_option_that_is_refused_does_not_block_a_prompt(game):
    game.call(api.Assistants(start=True))
    game.call(api.SetOption("model", "large"))
    game.call(api.SetMode("bold"))
    use_configurable_agent("fussy")
    assert said(game, "options") == "bold small False"


def test_commands_context_and_proposed_edits_are_reported(game):
    asked = []

    def on_event(event):
        if isinstance(event, api.ReplyGrew) and event.part.edits:
            asked.append(event.part.edits)
            game.call(api.Answer(event.part.id, "no"))

    game.call(api.Send("use 10 0.5\nuse 20\nedit early\nedit late", attended=True), on_event)
    assert asked == [(ProposedEdit("a", "1", "2"),)] * 2
    assert not any(part.edits for part in game.log()[-1].reply)
    state = game.call(api.Assistants())
    assert state.commands == [api.SlashCommand("review", "Review a file", "path")]
    assert state.context == api.ContextUse(20, 1000, 0.5, "USD")
    game.send("say hello", conversation="new")
    assert game.call(api.Assistants()).context is None


def test_only_pictures_that_a_model_takes_are_sent_as_such(game, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "misnamed.png", "JPEG")
    Image.new("1", (acp_prompt.MAX_IMAGE_SIDE + 1, 1)).save(tmp_path / "wide.png")
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    Image.new("RGB", (4, 4)).save(tmp_path / "a.bmp")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:-20])
    files = [tmp_path / name for name in ("misnamed.png", "wide.png", "a.png", "a.bmp", "cut.png")]
    attachments = [str(each) for each in (*files, tmp_path)]
    assert said(game, "images", attachments=attachments) == "image/jpeg image/png"
    blocks = acp_prompt.blocks([], files, with_images=False)
    assert [each.type for each in blocks] == ["resource_link"] * 5


@pytest.mark.slow
def test_sign_in_is_explained_chosen_and_repeated_at_the_next_start(game):
    use_configurable_agent("locked")
    assert "It offers: With a browser, With an old key." in said(game, "say no", "error")
    for method, words in (("tui", "no way to sign in"), ("wrong", "Not possible")):
        with pytest.raises(FlagpostError, match=words):
            game.call(api.SignIn(method))
    game.call(api.SignIn("browser"))
    assert said(game, "say in") == "in"
    game.restart()
    assert said(game, "say again") == "again"
    assert not any(part.kind == "notice" for part in game.log()[-1].reply)
