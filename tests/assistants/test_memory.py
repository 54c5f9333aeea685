"""What an assistant remembers and is told: `/clear`, net changes, `!` commands, slash commands."""

import sys

import pytest

from flagpost import api
from scripted_agent import use_scripted_agent

posix_shell = pytest.mark.skipif(sys.platform == "win32", reason="the commands are for sh")


@pytest.fixture(autouse=True)
def scripted(game):
    use_scripted_agent()
    yield
    game.local.close()


def recall(game, prompt="recall"):
    """Returns all that the agent's session has been sent."""
    sent = game.send(prompt)
    return "".join(p.text for p in game.log(sent.conversation)[-1].reply if p.kind == "text")


def hooked(game, files=None):
    """Runs a terminal agent's turn, and returns how it began."""
    game.now += 1
    begun = game.call(api.BeginTurn("go on", "claude", session="s"))
    game.write(files or {})
    game.call(api.EndTurn("claude", session="s"))
    return begun


def test_cleared_stays_cleared_and_a_restore_to_before_it_remembers(game):
    game.send("OLD")
    game.send("!echo PRINTED")
    clear = game.send("/clear")
    first = game.send("NEW")
    game.restore(game.send("UNDONE").id)
    assert recall(game).split() == ["NEW", "recall"]
    game.restore(first.id)
    assert recall(game).split() == ["recall"]
    game.restore(clear.id)
    memory = recall(game)
    assert memory.startswith("OLD\n") and "PRINTED" in memory
    assert "NEW" not in memory and "/clear" not in memory


def test_recap_begins_at_a_clear_and_outlasts_slash_commands(game):
    use_scripted_agent("")
    game.send("OLD")
    game.send("/new")
    game.send("KEPT")
    game.restore(game.send("UNDONE").id)
    game.send("/model big")
    assert recall(game, "/status\nrecall") == "/model big\n/status\nrecall\n"
    recapped = game.send("SECOND")
    memory = recall(game)
    assert (memory.count("User: KEPT"), "OLD" in memory, "UNDONE" in memory) == (1, False, False)
    game.restore(recapped.id)
    assert "SECOND" not in recall(game)


def test_slash_command_arrives_alone_and_the_briefing_waits(game):
    game.send("FIRST")
    game.write({"mine": ""})
    command = "/init\nwrite made 1\nwrite gone 1\nrecall"
    assert recall(game, command) == f"FIRST\n{command}\n"
    (game.root / "gone").unlink()
    memory = recall(game, "/art/hero.png is too big\nrecall")
    assert "Changed since your last turn: gone (deleted), mine (added).\n" in memory
    assert recall(game).count("From Flagpost") == 1


def test_agent_is_told_the_net_change_of_a_restore_an_undo_and_another(game):
    one, two = game.send("write a 1").id, game.send("write b 1").id
    game.restore(two, "files")
    game.undo()
    assert "From Flagpost" not in recall(game)
    game.restore(two, "files")
    game.undo()
    game.restore(one, "files")
    told = recall(game).partition("tool]\n")[2].splitlines()
    assert told[0] == "The user restored earlier files: a (deleted), b (deleted)."
    assert told[2:] == ["recall"]
    game.restore(game.log()[-1].id)  # the fork is from before it was told
    assert recall(game).count(told[0]) == 1


def test_terminal_agent_is_told_the_net_change(game):
    one, two, _ = (hooked(game, {name: "1"}).id for name in "abc")
    game.restore(one)
    game.undo()
    assert hooked(game).briefing == ""
    game.restore(one)
    game.undo()
    game.restore(two)
    assert hooked(game).briefing.splitlines()[1:-1] == [
        "The user took back their last 3 message(s); disregard them.",
        "The user restored earlier files: b (deleted), c (deleted).",
    ]
    assert hooked(game).briefing == ""


def test_terminal_agent_hears_only_of_turns_that_are_still_undone(game):
    one, two, three = (hooked(game, {name: "1"}).id for name in "abc")
    game.call(api.UndoTurn(one))
    game.undo()
    game.call(api.UndoTurn(two))
    told = hooked(game).briefing
    assert "prompt 2 of the 3" in told and "turn: b (deleted)." in told
    assert "prompt 1" not in told
    game.restore(three, "files")
    told = hooked(game).briefing
    assert "brought back" in told and "b (added), c (deleted)" in told


def test_terminal_agent_is_told_of_a_restore_and_its_undo_in_another_conversation(game):
    note = game.call(api.Checkpoint("start"))
    hooked(game, {"a": "1"})
    game.restore(note.id)
    assert "a (deleted)" in hooked(game).briefing
    game.call(api.UndoRestore(conversation=note.conversation))
    assert "a (added)" in hooked(game).briefing


def test_restore_is_still_told_when_there_is_no_checkpoint_to_compare_with(game):
    game.restore(hooked(game, {"a": "1"}).id, "files")
    game.call(api.SetPreferences({"checkpoints.enabled": False}))
    assert "any file may differ" in hooked(game).briefing


@posix_shell
def test_agent_gets_a_command_and_its_output_once_unless_it_is_archived(game):
    game.restore(game.send("!echo ARCHIVED").id)
    game.send(r"!printf '\033[31mno %s\033[0m\r\n' semicolon; exit 3")
    memory = recall(game)
    assert "semicolon; exit 3\n" in memory and "ARCHIVED" not in memory
    assert "<output>\nno semicolon\n</output>\nThe command ended with status 3." in memory
    assert recall(game).count("no semicolon") == 1


@posix_shell
def test_commands_are_retold_within_a_limit_and_the_newest_gets_the_most(game):
    hooked(game)
    for number in range(6):
        game.send(f"!echo begin{number}; seq 9000; echo end{number}")
    told = hooked(game).briefing
    assert len(told) < 8000 and "begin0" not in told and "more commands" in told
    assert all(f"\nbegin{n}\n1\n" in told and f"9000\nend{n}\n" in told for n in range(1, 6))
    assert told.count("\n8500\n") == 1 and told.index("\n8500\n") > told.index("begin5")
