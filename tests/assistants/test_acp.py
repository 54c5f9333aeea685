import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from flagpost import FlagpostError, api
from flagpost.assistants import acp_agent
from flagpost.base.values import Change
from flagpost.machine import preferences
from projects import eventually
from scripted_agent import use_scripted_agent


@pytest.fixture(autouse=True)
def scripted(game):
    use_scripted_agent()
    before = set(psutil.Process().children(recursive=True))
    threads = set(threading.enumerate())
    yield
    game.local.close()
    assert set(psutil.Process().children(recursive=True)) <= before
    assert eventually(lambda: set(threading.enumerate()) <= threads)


def said(game, prompt, kind="text", **options):
    sent = game.send(prompt, **options)
    return "".join(p.text for p in game.log(sent.conversation)[-1].reply if p.kind == kind)


def stopped_once_it_speaks(game, prompt):
    stop = threading.Event()
    request = api.Send(prompt, attended=True)
    return game.call(request, lambda event: isinstance(event, api.ReplyGrew) and stop.set(), stop)


def notice(game):
    return "".join(part.text for part in game.log()[-1].reply if part.kind == "notice")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_reply_has_its_parts_and_the_flag_restores_the_turn(game):
    game.write({"hero.png": ""})
    prompt = "think hmm\nplan read,write\nwrite a.gd jump\nsay **Done**\nrecall"
    sent = game.send(prompt, attachments=[str(game.root / "hero.png")])
    (message,) = game.log()
    assert [(part.kind, part.status) for part in message.reply] == [
        ("thought", ""),
        ("plan", ""),
        ("tool", "completed"),
        ("text", ""),
    ]
    assert message.reply[1].text == "[x] read\n[ ] write"
    assert (game.root / "hero.png").as_uri() in message.reply[3].text
    assert (sent.outcome, sent.changes) == ("finished", [Change("a.gd", "added")])
    game.restore(sent.id)
    assert list(game.tree()) == ["hero.png"]


@pytest.mark.parametrize(
    ("can", "how"),
    [("fork resume", "remembers the conversation"), ("load", "recap"), ("", "recap")],
)
@pytest.mark.parametrize("restart", [False, True])
def test_prompt_after_a_restore_holds_no_archived_message(game, can, how, restart):
    use_scripted_agent(can)
    game.send("KEPT")
    game.restore(game.send("UNDONE\nwrite a 1").id)
    if restart:
        game.restart()
    memory = said(game, "recall")
    assert ("KEPT" in memory, "UNDONE" in memory, "replayed" in memory) == (True, False, False)
    assert how in notice(game)


@pytest.mark.parametrize("can", ["resume", "load"])
def test_conversation_resumes_after_a_restart_or_is_recapped_if_the_agent_lost_it(game, home, can):
    use_scripted_agent(can)
    game.send("FIRST")
    game.restart()
    assert (said(game, "recall"), notice(game)) == ("FIRST\nrecall\n", "")
    game.restart()
    shutil.rmtree(home / "scripted-sessions")
    assert "User: FIRST" in said(game, "recall")
    assert "FIRST" not in said(game, "recall", conversation="new")


def test_agent_is_told_of_a_files_restore_of_drift_and_of_an_undo(game):
    message = game.send("SEEN\nwrite a 1").id
    game.restore(message, "files")
    game.write({"mine": ""})
    memory = said(game, "recall")
    assert "restored earlier files: a (deleted)" in memory
    assert "mine (added)" in memory
    game.restore(message)
    game.undo()
    memory = said(game, "recall")
    assert (memory.count("SEEN"), notice(game)) == (1, "")
    assert memory.count("From Flagpost") == 1  # the restore and its Undo cancel out


def test_agent_is_not_told_of_sidecars_that_the_engine_made(game):
    game.write({"project.godot": "config_version=5\n", "a.gd": ""})
    game.send("say hello")
    game.write({"a.gd.uid": "uid://cqccylr0jy1ga\n", "mine": ""})
    assert "Changed since your last turn: mine (added)." in said(game, "recall")


def test_forked_conversation_and_its_original_each_keep_their_own_memory(game):
    game.send("SHARED")
    original = game.send("ORIGINAL")
    game.now += 1
    game.call(api.Fork(original.id))
    assert said(game, "FORKED\nrecall").split() == ["SHARED", "FORKED", "recall"]
    memory = said(game, "recall", conversation=original.conversation)
    assert memory.split() == ["SHARED", "ORIGINAL", "recall"]


@pytest.mark.parametrize("answer", ["yes", "no", "stop", "unattended"])
def test_permission_is_granted_only_by_the_user(game, answer):
    stop = threading.Event()

    def on_event(event):
        if isinstance(event, api.ReplyGrew) and event.part.status == "pending":
            assert [choice.allows for choice in event.part.choices] == [True, False]
            stop.set() if answer == "stop" else game.call(api.Answer(event.part.id, answer))

    game.call(api.Send("ask a", attended=answer != "unattended"), on_event, stop)
    assert bool(game.tree()) == (answer == "yes")
    assert game.log()[0].reply[0].status == ("allowed" if answer == "yes" else "refused")


def test_mode_is_shown_changed_and_remembered(game):
    assert game.call(api.Assistants()).modes == []
    state = game.call(api.Assistants(start=True))
    assert (state.mode, [mode.id for mode in state.modes]) == ("ask", ["ask", "auto"])
    game.call(api.SetMode("auto"))
    game.restart()
    assert said(game, "mode") == "auto"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("crash", "ended unexpectedly (status 7). out of mana"),
        ("babble", "did not speak ACP"),
        ("hang", "said nothing for 1 seconds"),
    ],
)
def test_failing_agent_is_named_ended_and_its_changes_can_be_restored(
    game, monkeypatch, fault, words
):
    monkeypatch.setattr(acp_agent, "SILENCE_TIMEOUT", 1)
    sent = game.send(f"write a 1\nchild\n{fault}")
    assert (sent.outcome, len(sent.changes)) == ("failed", 2)
    assert words in game.log()[0].reply[-1].text
    assert eventually(lambda: has_ended(int(game.read("child.pid"))))
    game.restore(sent.id)
    assert (game.tree(), said(game, "say back")) == ({}, "back")


@pytest.mark.parametrize("moment", ["starting", "wait", "hang"])
def test_stop_works_at_any_moment(game, monkeypatch, moment):
    monkeypatch.setattr(acp_agent, "STOP_TIMEOUT", 0.5)
    stop, cue = threading.Event(), api.TurnStarted if moment == "starting" else api.ReplyGrew
    sent = game.call(
        api.Send(f"say hi\n{moment}\nwait"), lambda e: isinstance(e, cue) and stop.set(), stop
    )
    assert sent.outcome == "stopped"
    assert said(game, "say again") == "again"


def test_missing_signed_out_and_flooding_agents_say_so(game):
    assert "To sign in" in said(game, "signed-out", "error")
    assert "characters cut" in said(game, "flood")
    with pytest.raises(FlagpostError, match=r"gemini is not on PATH.*npm(\.cmd)? install"):
        game.send("hello", assistant="gemini", environment={"PATH": "."})
    preferences.change({"assistant.command": "./tools/agent"})
    with pytest.raises(FlagpostError, match="not on PATH"):
        game.send("hello")
    assert len(game.log()) == 2


def test_files_are_found_for_attaching(game):
    game.write({"art/hero.png": "", "heroes/list.txt": "", "b": ""})
    game.checkpoint()
    assert game.call(api.FindFiles("HERO")).paths == ["art/hero.png", "heroes/list.txt"]


def test_recap_outlasts_a_prompt_that_the_agent_refused(game):
    use_scripted_agent("load")
    game.send("KEPT")
    game.restore(game.send("write a 1").id)
    game.send("signed-out")
    assert "KEPT" in said(game, "recall")


def test_news_of_changed_files_outlasts_a_prompt_that_the_agent_refused(game):
    game.restore(game.send("write a 1").id, "files")
    game.write({"mine": ""})
    game.send("signed-out")
    memory = said(game, "recall")
    assert (memory.count("restored earlier files"), memory.count("mine (added)")) == (1, 1)
    assert said(game, "recall").count("From Flagpost") == 1


def test_stop_works_while_the_panel_is_starting_a_hung_agent(game, home):
    use_scripted_agent("mute")
    closing, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        pool.submit(game.call, api.Assistants(start=True), None, closing)
        try:
            eventually((home / "mute.pid").exists)
            sending = pool.submit(
                game.call,
                api.Send("hello"),
                lambda event: isinstance(event, api.TurnStarted) and stop.set(),
                stop,
            )
            assert sending.result(10).outcome == "stopped"
        finally:
            closing.set()


@pytest.mark.parametrize("last_act", ["ask a", "abort"])
def test_question_or_error_after_stop_is_a_plain_stop(game, last_act):
    assert stopped_once_it_speaks(game, f"say hi\nwait\n{last_act}").outcome == "stopped"
    assert "error" not in [part.kind for part in game.log()[0].reply]
    assert game.local.project.agent.is_running()


def test_question_that_the_agent_takes_back_stops_waiting(game):
    events = []
    game.call(api.Send("withdraw\nsay on", attended=True), events.append)
    parts = [event.part for event in events if isinstance(event, api.ReplyGrew)]
    assert [part.status or part.text for part in parts][-3:] == ["refused", "o", "n"]


def test_mode_shown_is_that_of_the_conversation(game):
    first = game.send("switch auto").conversation
    game.send("hello", conversation="new")
    assert said(game, "mode", conversation=first) == game.call(api.Assistants()).mode == "auto"


def test_sessions_that_were_left_are_closed(game):
    use_scripted_agent("fork resume close")
    game.call(api.Assistants(start=True))
    game.send("KEPT")
    message = game.send("UNDONE\nwrite a 1").id
    game.restore(message)
    assert said(game, "open\nrecall").split() == ["1KEPT", "open", "recall"]


def test_crashed_agent_takes_along_a_command_that_left_its_group(game, monkeypatch):
    monkeypatch.setattr(acp_agent, "RECORD_DESCENDANTS_EVERY", 0)
    stop = threading.Event()
    request = api.Send("child apart\nsay hi\nwait\ncrash")
    game.call(request, lambda event: isinstance(event, api.ReplyGrew) and stop.set(), stop)
    assert eventually(lambda: has_ended(int(game.read("child.pid"))), 5)


def test_agent_of_another_acp_version_is_ended(game):
    use_scripted_agent("future")
    assert "version 99 of ACP" in said(game, "say hi", "error")


@pytest.mark.fresh_processes  # or the fork server would count as a child left behind
def test_odd_updates_bring_no_traceback(game):
    halves = [{"content": {"type": "text", "text": half}} for half in ("a\ud83d", "\ude00b")]
    updates = [*halves, {"sessionUpdate": "not_invented_yet"}]
    prompt = "\n".join(["write a 1", *(f"raw {json.dumps(update)}" for update in updates)])
    command = [sys.executable, "-m", "flagpost", "-C", game.root, "send", prompt]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, "Traceback" in ran.stderr) == (0, False), ran.stderr
    (message,) = game.log()
    assert (message.outcome, message.reply[-1].text) == ("finished", "a\U0001f600b")


def test_reply_cut_inside_an_emoji_can_be_recapped(game):
    game.send(f"raw {json.dumps({'content': {'type': 'text', 'text': 'CUT' + chr(0xD83D)}})}")
    game.restart()
    use_scripted_agent("")
    assert "You: CUT" in said(game, "recall")
