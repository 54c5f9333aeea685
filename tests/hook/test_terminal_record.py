"""What a terminal agent does without a hook, or with one at an odd moment."""

import time

import pytest

from flagpost import api
from flagpost.assistants import transcripts
from flagpost.changes.authors import origins_along
from flagpost.timeline import snapshots
from terminal_session import TerminalSession

JOB = "<task-notification>\n<summary>Bake &amp; pack completed</summary>\n</task-notification>"


@pytest.fixture
def claude(game, home):
    return TerminalSession(game, home)


@pytest.fixture
def wait(monkeypatch):
    """Moves the system's clock on."""
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


def record(game):
    return [(m.text, m.outcome, [change.path for change in m.changes]) for m in game.log()]


def last_origin(game):
    catalog = game.local.project.catalog
    return origins_along(catalog, snapshots.select(catalog, "order by position"))[-1]


def notices(game):
    return [message for message in game.log() if message.kind == "notice"]


def test_queued_prompt_is_checkpointed_when_its_turn_begins(game, claude):
    claude.prompt("moat")
    claude.hook("fish")
    game.write({"moat": "dug"})
    assert game.log()[0].mentions == ["Sent during this turn: “fish”"]
    claude.finish()
    claude.log_prompt("fish", "a")
    claude.hook("boat")
    game.write({"fish": "swims"})
    claude.finish()
    assert record(game) == [
        ("moat", "finished", ["moat"]),
        ("fish", "finished", ["fish"]),
        ("boat", "running", []),
    ]
    assert [message.mentions for message in game.log()] == [[], [], []]


def test_prompt_that_joins_the_turn_gets_none_of_its_own(game, claude):
    claude.prompt("moat")
    claude.hook("deeper")
    claude.log({"type": "queue-operation", "operation": "remove", "content": "deeper"})
    game.write({"moat": "deep"})
    claude.finish()
    assert record(game) == [("moat", "finished", ["moat"])]
    assert game.log()[0].mentions == ["Sent during this turn: “deeper”"]


def test_queued_prompt_that_runs_after_escape_stays_named_on_the_turn(game, claude, wait):
    claude.prompt("moat")
    claude.hook("fish")
    wait(1)
    claude.escape()
    claude.log_prompt("fish", "a")
    wait(2)
    assert game.log()[0].flag == "busy"
    claude.finish()
    assert [each.mentions for each in game.log()] == [["Sent during this turn: “fish”"]]


def test_work_of_an_unannounced_turn_is_not_the_users(game, claude):
    claude.prompt("moat")
    claude.finish()
    game.write({"fish": "swims"})
    claude.finish()
    assert last_origin(game) == "unknown"


def test_what_changed_while_a_background_job_ran_is_not_put_down_to_the_user(game, claude):
    claude.prompt("bake")
    claude.finish()
    game.write({"lightmap": "baked"})
    claude.prompt(JOB, "a")
    assert last_origin(game) == "unknown"


def test_background_job_is_checkpointed_and_not_offered_as_a_prompt(game, claude):
    claude.prompt(JOB)
    game.write({"baked": "lights"})
    claude.finish()
    assert record(game) == [("[Background job] Bake & pack completed", "finished", ["baked"])]
    assert game.restore(game.log()[0].id).text == ""


@pytest.mark.parametrize("name", ["claude", "gemini"])
@pytest.mark.parametrize(("seconds", "origin"), [(2, "turn"), (60, "unknown")])
def test_escape_ends_the_turn(game, home, wait, name, seconds, origin):
    agent = TerminalSession(game, home, name)
    agent.prompt("moat")
    game.write({"moat": "half"})
    wait(1)
    agent.escape()
    assert game.log()[0].flag == "busy"  # its commands may still be ending
    wait(seconds)
    assert record(game) == [("moat", "stopped", ["moat"])]
    assert (game.log()[0].flag, last_origin(game)) == ("available", origin)


def test_only_its_own_sessions_later_idleness_ends_a_turn(game, claude, wait):
    claude.status("idle")
    wait(1)
    claude.prompt("moat")
    for status in (None, ("busy",), ("waiting",), ("a new word",), ("idle", "two"), ("idle",)):
        wait(2)
        assert game.log()[0].outcome == "running"
        if status:
            claude.status(*status)
    wait(2)
    assert game.log()[0].outcome == "stopped"


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_rewind_offers_each_turn_that_changed_files_until_it_is_undone(game, home, name):
    agent = TerminalSession(game, home, name)
    for text in ("moat", "lava", "smoke"):
        agent.prompt(text, f"before {text}")
        game.write({text: "new"})
        agent.finish()
    assert notices(game) == []
    if name == "gemini":
        agent.log({"$rewindTo": "lava"})
    agent.prompt("fish", "before lava")
    agent.finish()
    (notice,) = notices(game)
    assert "was rewound to before “lava”" in notice.text
    assert [p.text for p in notice.reply] == ["1 file from “smoke”", "1 file from “lava”"]
    game.call(api.UndoTurn(notice.reply[0].id))
    assert sorted(game.tree()) == ["lava", "moat"]
    assert notices(game)[0].reply == notice.reply[1:]


def test_putting_back_passes_over_what_the_agent_restored_itself(game, claude):
    game.write({"by tool": "old\n", "by shell": "old\n"})
    before = game.tree()
    claude.prompt("lava")
    game.write({"by tool": "new\n", "by shell": "new\n", "added": "new\n"})
    claude.finish()
    game.write({"by tool": "old\n"})
    (game.root / "added").unlink()
    claude.prompt("fish")
    claude.finish()
    game.call(api.UndoTurn(notices(game)[0].reply[0].id))
    assert game.tree() == before


def test_repeated_row_and_prompt_taken_back_at_once_are_no_rewind(game, claude):
    claude.prompt("moat", "a")
    claude.finish()
    claude.log_prompt("moat", "a")
    claude.prompt("typo", "b")
    claude.prompt("fish", "b")
    assert [outcome for _, outcome, _ in record(game)] == ["finished", "stopped", "running"]


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_files_in_an_unknown_format_leave_the_hooks_record_as_it_is(game, home, wait, name):
    agent = TerminalSession(game, home, name)
    agent.hook("moat")
    agent.log(None, 3, [], {}, {"type": "user"}, {"type": "user", "message": 1, "content": []})
    agent.log({"type": "info", "content": "Request cancelled.", "timestamp": "noon"})
    with agent.transcript.open("ab") as file:
        file.write(b"\xff\0\n" + b"[" * 5000 + b"\n")
    agent.status_file.write_text('{"sessionId": "one", "status": "idle", "statusUpdatedAt": "x"}')
    wait(60)
    assert record(game) == [("moat", "running", [])]
    agent.transcript.unlink()
    agent.transcript.mkdir()
    game.write({"moat": "dug"})
    agent.finish()
    assert record(game) == [("moat", "finished", ["moat"])]


def test_half_written_line_is_read_once_it_is_whole(tmp_path):
    file = tmp_path / "one.jsonl"
    file.write_bytes(b'{"$rewindTo":')
    assert transcripts.read("gemini", str(file), 0) == ([], 0)
    file.write_bytes(b'{"$rewindTo":"a"}\r\n')
    assert transcripts.read("gemini", str(file), 0) == ([transcripts.Rewound("a")], 19)
