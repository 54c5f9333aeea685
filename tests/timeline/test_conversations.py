import shutil
import subprocess

import pytest

from flagpost import FlagpostError, api
from flagpost.base.values import Change
from flagpost.machine import preferences
from flagpost.timeline.dates import DAY
from projects import posix_only, tree

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def conversations(game):
    return game.call(api.Conversations()).conversations


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def test_fork_inherits_earlier_messages_and_can_restore_them(game):
    game.write({"a": "1"})
    first = game.checkpoint("one")
    game.restore(game.checkpoint("undone"), "conversation")
    game.write({"a": "2"})
    forked = game.call(api.Fork(game.checkpoint("two")))
    _, original = conversations(game)
    (copy,) = game.log()
    assert (forked.text, copy.text, game.read("a")) == ("two", "one", "2")
    assert copy.id != first
    assert game.call(api.Log(search="one")).messages[0].id == copy.id

    game.call(api.DeleteConversation(original.id))
    game.call(api.Cleanup())
    game.restore(copy.id)
    assert game.read("a") == "1"
    with pytest.raises(FlagpostError, match="is archived"):
        game.call(api.Fork(copy.id))


@posix_only
def test_restore_warns_of_another_conversations_work_and_leaves_it_a_notice(game):
    preferences.change({"restore.confirm": False})
    game.send("!echo 0 > earlier", conversation="new")
    first = game.send("!echo 1 > a", conversation="new")
    assert not game.restore(first.id, dry_run=True).ask
    second = game.send("!echo 2 > b", conversation="new")
    game.call(api.RenameConversation(second.conversation, "Boss fight"))
    preview = game.restore(first.id, dry_run=True)
    assert preview.ask
    assert preview.warnings == ["This undoes work from the conversation “Boss fight”: b."]
    game.now += 1
    game.restore(first.id, consent=preview.consent())
    assert game.log(second.conversation)[-1].kind == "notice"
    assert conversations(game)[0].id == first.conversation


def test_pinned_and_safety_snapshots_outlive_their_conversation(game, tmp_path):
    game.write({"a": "pinned", "d/e": None})
    pinned, before = game.checkpoint("keep", pin=True), game.tree()
    game.write({"a": "displaced"})
    safety = game.restore(pinned).safety
    game.restore(pinned, "files")
    game.call(api.DeleteConversation(conversations(game)[0].id))
    game.call(api.Cleanup())
    game.restore(safety)
    assert game.read("a") == "displaced"

    game.call(api.DeleteConversation(conversations(game)[0].id))
    game.now += 999 * DAY
    game.call(api.Cleanup())
    assert [kept.kind for kept in game.call(api.History()).snapshots] == ["newest", "pinned"]
    game.call(api.Export(pinned, str(tmp_path / "out")))
    assert tree(tmp_path / "out") == before
    with pytest.raises(FlagpostError, match="not an empty folder"):
        game.call(api.Export(pinned, str(tmp_path / "out")))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("JUMP", [0]),
        ("higher jum", [0]),
        ('"', [1]),
        ('"a" OR', [1]),
        ("NEAR(", [1]),
        ("%", []),
        ("*", [1]),
        ("跳", [2]),
        ("É", [2]),
        ("\0\udcff", []),
    ],
)
def test_search_takes_any_text_as_text(game, query, found):
    texts = ["Jumping higher", 'say "a" OR NEAR(b*', "让角色跳得更高 é"]
    messages = [game.checkpoint(text) for text in texts]
    game.restore(messages[0], "conversation")
    hits = game.call(api.Log(search=query)).messages
    assert [hit.id for hit in hits if hit.kind == "note"] == [messages[n] for n in found]


@posix_only
def test_replies_and_changed_files_are_searched_and_saved_as_markdown(game):
    game.restore(game.send("!printf '``%s out%s' '`' put; touch \"sp$(echo ri)te_1\"").id)
    for query in ("output", "sprite_1"):
        assert game.call(api.Log(search=query)).messages[0].archived
    text = game.call(api.Markdown()).text
    assert "(archived)" in text
    assert "````\n``` output\n````" in text
    assert "- added: sprite\\_1" in text


def test_drift_is_what_changed_since_the_conversations_last_step(game):
    game.write({"a": "1"})
    message = game.checkpoint()
    game.write({"a": "2"})
    assert game.call(api.Drift()).changes == [Change("a", "modified")]
    game.restore(message)
    assert game.call(api.Drift()).changes == []
    game.undo()
    assert game.call(api.Drift()).changes == []


@needs_git
def test_drift_names_branch_and_head_in_a_worktree_with_packed_references(game, tmp_path):
    (main := tmp_path / "main").mkdir()
    git(main, "init", "-b", "trunk")
    git(main, "commit", "--allow-empty", "-m", "one")
    git(main, "worktree", "add", "-b", "boss", game.root)
    game.checkpoint()
    git(main, "pack-refs", "--all")
    assert game.call(api.Drift()).git is None
    git(game.root, "commit", "--allow-empty", "-m", "two")
    assert game.call(api.Drift()).git.startswith("Git's HEAD has moved from boss (")
    git(game.root, "switch", "--detach")
    assert "to a detached HEAD" in game.call(api.Drift()).git


def test_conversation_cleanup_at_its_boundary_and_with_its_exceptions(game):
    def start(title):
        return game.call(api.Checkpoint(title, "new"))

    def survivors():
        game.call(api.Cleanup())
        return {each.title for each in conversations(game)}

    began, _, renamed, forked = game.now, start("old"), start("x"), start("forked")
    game.now = began + 99 * DAY
    assert len(survivors()) == 3
    preferences.change({"conversations.cleanup": True, "conversations.days": 99})
    assert len(survivors()) == 3
    game.call(api.RenameConversation(renamed.conversation, "written"))
    game.call(api.Fork(forked.id))
    game.now += 3600
    assert survivors() == {"written", "forked", "Fork of forked"}
    game.now += 1
    assert survivors() == {"forked", "Fork of forked"}
    game.now = began + 198 * DAY + 1
    assert survivors() == set()


@posix_only
def test_conversation_cleanup_skips_a_busy_one(game):
    preferences.change({"conversations.cleanup": True})
    cleaned = []

    def clean_much_later(event):
        if isinstance(event, api.TurnStarted):
            game.now += 99 * DAY
            cleaned.append(game.call(api.Cleanup()))

    game.call(api.Send("!true"), clean_much_later)
    assert (cleaned[0].conversations, game.flags()) == (0, ["unchanged"])
