"""Real agents against a scripted model: over ACP, and in a terminal through hooks."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from flagpost import api
from flagpost.agents import TERMINAL_AGENTS
from real_agents import REAL_AGENTS


def two_edits(name, game):
    """Only the calls hold the word "lava": the agent is told the files' names after a restore."""
    agent = REAL_AGENTS[name]
    return agent.create(game.root / "tool.txt", "lava\n"), agent.shell("echo lava > shell.txt")


def assert_both_edits_are_restored(game, message, before):
    assert (game.read("tool.txt"), game.read("shell.txt")) == ("lava\n", "lava\n")
    assert (message.flag, message.outcome) == ("available", "finished")
    assert (message.counts.added, message.counts.modified) == (1, 1)
    restored = game.restore(message.id)
    assert game.tree() == before
    return restored


def said(message, kind="text"):
    return "".join(part.text for part in message.reply if part.kind == kind).strip()


@pytest.mark.parametrize("name", REAL_AGENTS)
@pytest.mark.slow
def test_over_acp_a_restore_undoes_both_edits_and_the_agent_forgets(name, model, environment, game):
    def turn(prompt, *steps):
        """Returns the first request that the model got."""
        model.play(prompt, *steps)
        with ThreadPoolExecutor(1) as user:

            def allow(event):
                part = event.part if isinstance(event, api.ReplyGrew) else None
                if part and (part.kind, part.status) == ("permission", "pending"):
                    choice = next(choice for choice in part.choices if choice.allows)
                    user.submit(game.call, api.Answer(part.id, choice.id))

            game.now += 1
            send = api.Send(prompt, assistant=name, environment=environment, attended=True)
            outcome = game.call(send, allow).outcome
        message = game.log()[-1]
        # Copilot CLI also names the file that it has created.
        text = said(message).removeprefix(f"Info: {game.root / 'tool.txt'}")
        assert (outcome, text) == ("finished", steps[-1]), message.reply
        return model.requests[0]

    game.write({"shell.txt": "grass\n"})
    game.call(api.Setup(name))
    turn("The hero is called Quillon", "Quillon wears teal.")
    before = game.tree()
    assert "wears teal" in turn("Flood it with lava", *two_edits(name, game), "The lava is in.")
    # The hooks are installed, and took no second checkpoint.
    assert [each.messages for each in game.call(api.Conversations()).conversations] == [2]
    assert_both_edits_are_restored(game, game.log()[-1], before)

    request = turn("Add a moat", "The moat is dug.")
    assert "lava" not in request
    assert "called Quillon" in request and "wears teal" in request
    how = "recap" if name in ("gemini", "copilot") else "remembers the conversation"
    assert how in said(game.log()[-1], "notice")

    game.restart()
    request = turn("What is there so far?", "A hero and some water.")
    assert "lava" not in request
    assert "wears teal" in request and "moat is dug" in request
    assert said(game.log()[-1], "notice") == ""  # its own session, with no recap


@pytest.mark.parametrize("name", REAL_AGENTS)
@pytest.mark.slow
def test_in_a_terminal_hooks_checkpoint_the_prompt_and_tell_of_a_restore(
    name, model, environment, game, editor
):
    agent = REAL_AGENTS[name]

    def turn(options, prompt, *steps):
        model.play(prompt, *steps)
        ran = subprocess.run(
            [*agent.headless, *options],
            input=prompt,
            cwd=game.root,
            env=environment,
            capture_output=True,
            text=True,
            timeout=90,
        )
        assert (ran.returncode, list(model.script)) == (0, []), ran.stderr
        assert game.log(), ran.stderr
        message = game.log()[-1]
        assert (message.text.strip(), said(message)) == (prompt, steps[-1])
        return model.requests[0]

    game.call(api.Setup(name))
    game.write({"shell.txt": "grass\n"})
    if name == "opencode":  # which would write this as it starts, before any prompt
        game.write({".opencode/.gitignore": "node_modules\n"})
    before = game.tree()
    # Now only the editor has that text, so the hook must save it before the agent begins.
    game.write({"shell.txt": "saved long ago\n"})
    editor.type("shell.txt", "grass\n")
    turn((), "Flood it with lava", *two_edits(name, game), "The lava is in.")
    (message,) = game.log()
    assert "Flood it with lava" in assert_both_edits_are_restored(game, message, before).warnings[0]

    assert "shell.txt (modified)" in turn(agent.resume, "Add a moat", "The moat is dug.")
    (conversation,) = game.call(api.Conversations()).conversations
    assert conversation.terminal == TERMINAL_AGENTS[name].title
