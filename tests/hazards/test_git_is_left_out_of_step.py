"""What a turn or a restore does to a repository is told, with a way out that works."""

import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from flagpost import api
from flagpost.base import codec
from flagpost.base.values import GitState
from flagpost.workspace import git_refs
from flagpost.workspace.git_objects import Objects
from projects import Game, tree

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs Git")


def git(folder, *lines, check=True):
    settings = ["user.name=T", "user.email=t@example.com", "maintenance.auto=false"]
    command = ["git", *(word for setting in settings for word in ("-c", setting))]
    for line in lines:
        done = subprocess.run(
            command + shlex.split(line), cwd=folder, check=check, capture_output=True, text=True
        )
    return done.stdout.strip()


def commit(game, files, folder=""):
    game.write(files)
    return git(game.root / folder, "add -A", "commit -qm work", "rev-parse HEAD")


@contextmanager
def turn(game, session="one"):
    """A terminal assistant's turn. The list gets its message's ID, and then its mentions."""
    game.now = time.time()
    told = [game.call(api.BeginTurn("work", "claude", session=session))]
    yield told
    ended = game.call(api.EndTurn("claude", session=session))
    begun = told.pop()
    (message,) = (each for each in game.log(begun.conversation) if each.id == begun.id)
    assert message.mentions == ended.mentions
    told += [message.id, *message.mentions]


def warnings(game, message, **options):
    return game.restore(message, "files", dry_run=True, **options).warnings


def follow(game, sentence):
    git(game.root, re.findall("`git (.*?)`", sentence)[-1])


@pytest.fixture
def repository(game):
    """On main, with a branch `art` whose change conflicts."""
    git(game.root, "init -qb main")
    commit(game, {"a": "1\n", "b": "1\n"})
    git(game.root, "checkout -qb art")
    commit(game, {"a": "art\n", "hero": "1"})
    git(game.root, "checkout -q main")
    commit(game, {"a": "main\n"})


@needs_git
def test_ordinary_work_is_quiet(game, repository):
    with turn(game) as told:
        commit(game, {"b": "2"})
        git(game.root, "commit --amend -qm again", "tag v1", "branch new", "gc -q")
    assert told[1:] == []
    assert [each[:20] for each in warnings(game, told[0])] == ["Git's HEAD has moved"]
    git(game.root, "branch -D art")  # by the user, between turns
    game.write({"a": "staged by the user"})
    git(game.root, "add a")
    with turn(game) as told:
        game.write({"a": "the turn's", "b": "3"})
        git(game.root, "status")
    assert (told[1:], warnings(game, told[0])) == ([], [])


@needs_git
@pytest.mark.parametrize(
    ("lines", "way_out"),
    [
        (["merge art"], "merge --abort"),
        (["rebase art"], "rebase --abort"),
        (["cherry-pick art"], "cherry-pick --abort"),
        (["revert art"], "revert --abort"),
        (["format-patch -1 art --output=../patch", "am ../patch"], "am --abort"),
        (["bisect start"], "bisect reset"),
    ],
)
def test_operation_left_in_progress_is_told_once_and_in_the_confirmation(
    game, repository, lines, way_out
):
    with turn(game) as told:
        git(game.root, *lines, check=False)
    message, mention = told
    assert f"`git {way_out}`" in mention
    assert f"`git {way_out}`" in warnings(game, message)[-1]
    with turn(game) as told:
        game.write({"c": "new"})
    (later,) = told
    follow(game, mention)
    assert "in the middle" not in " ".join(warnings(game, message))
    assert "over now" in " ".join(warnings(game, later))


@needs_git
@pytest.mark.parametrize("packed", [False, True], ids=["loose", "packed"])
def test_lost_refs_are_named_with_commands_that_bring_them_back(game, repository, packed):
    game.write({"b": "stashed"})
    git(game.root, "stash -q", "branch boss/it&s", "branch old art", "tag -am one v1", "tag v2")
    refs, head = git(game.root, "show-ref"), git(game.root, "rev-parse --short=7 HEAD")
    if packed:
        git(game.root, "gc -q")
    with turn(game) as told:
        git(game.root, "branch -D boss/it&s", "branch -f old main", "tag -d v1", "tag -f v2 art")
        git(game.root, "stash drop", "commit --amend -qm other")
    message, *mentions = told
    assert len(mentions) == 6 and head in next(each for each in mentions if "v1" in each)
    before = tree(game.root / ".git")
    assert len(warnings(game, message)) == 6
    game.write({"a": "edited"})
    assert len(warnings(game, message, paths=["a"])) == 1  # only that HEAD has moved
    assert tree(game.root / ".git") == before
    for mention in mentions:
        follow(game, mention)
    assert (git(game.root, "show-ref"), warnings(game, message)) == (refs, [])


@needs_git
def test_refs_are_watched_from_a_subfolder_of_a_worktree(game, repository):
    git(game.root, "worktree add -q ../tree -b side", *(f"branch b{n}" for n in range(4)))
    (folder := game.root.parent / "tree/game").mkdir()
    inner = Game(folder)
    with turn(inner) as told:
        git(folder, "branch -D b0 b1 b2 b3")
        git(folder, "merge art", check=False)
    inner.local.close()
    assert "a merge" in told[1] and f"b3 ({git(folder, 'rev-parse main')[:12]})" in told[2]


@needs_git
def test_nested_clone_is_watched_and_overlapping_turns_miss_nothing(game):
    git(game.root, "init -qb main talk")
    commit(game, {"talk/a": "1"}, "talk")
    git(game.root / "talk", "branch boss")
    with turn(game) as first:
        git(game.root / "talk", "branch -D boss")
        with turn(game, "two") as second:
            pass
    assert second[1:] == [] and "`git -C talk branch boss " in first[1]


@needs_git
@pytest.mark.parametrize("version", [2, 4])
def test_changes_that_stay_staged_are_named(game, repository, version):
    git(game.root, f"update-index --index-version {version}", "gc -q")
    with turn(game) as told:
        game.write({"a": "staged", "art/new": "staged", "unstaged": "1"})
        git(game.root, "add a art", "rm -q b")
    (warning,) = warnings(game, told[0])
    assert "staged for a, art/new, b, so" in warning
    follow(game, warning)
    assert warnings(game, told[0]) == []


@needs_git
def test_packed_objects_read_as_git_reads_them(game, repository):
    for number in range(4):
        commit(game, {f"folder/file {n}": f"{n}" * 300 + f"{number * (n < 2)}" for n in range(30)})
    git(game.root, "gc -q --aggressive")
    commits = git(game.root, "rev-list main").split()
    with Objects(game.root / ".git") as objects:
        for each in commits[:4]:
            found = objects.lookup(objects.tree_of(each), b"folder/file 1")
            assert found == git(game.root, f"rev-parse '{each}:folder/file 1'")
        assert objects.descends_from(commits[0], commits[-1])
        assert not objects.descends_from(commits[-1], commits[0])
        assert objects.read("0" * 40) is None


def test_unchanged_folder_of_refs_is_not_read_again(game):
    game.write({f"refs/tags/v{number}": "a" * 40 for number in range(100)})
    for path in game.root.rglob("*"):
        os.utime(path, (1e9, 1e9))
    first = git_refs.read(game.root, {})
    assert git_refs.read(game.root, first)[b"refs/tags"] is first[b"refs/tags"]
    (game.root / "refs/tags/v7").unlink()
    (loss,) = git_refs.losses(game.root, first, git_refs.read(game.root, first))
    assert (loss.name, loss.commit) == ("v7", None)


@pytest.mark.parametrize("name", [".git", ".hg"])
def test_files_parted_from_their_repository(game, name):
    game.write({f"talk/{name}/HEAD": "", "talk/code": "1", f"old/{name}": "", "old/x": "", "a": ""})
    with turn(game) as told:
        (game.root / "talk").rename(game.root / "dialogue")
        shutil.rmtree(game.root / "old")
        game.write({f"new/{name}/HEAD": "", "new/y": "", "a": "2"})
    message, mention = told
    assert mention.startswith(f"old/{name} is gone.")
    assert warnings(game, message, paths=["a"]) == []
    gone, moved, made = game.restore(message, "files").warnings
    assert gone == mention and made.startswith(f"new/{name} was made")
    assert f"move dialogue/{name} back to talk/{name}." in moved
    assert game.undo().warnings == []


def test_the_projects_own_repository_is_made_and_deleted(game):
    with turn(game) as made:
        game.write({".git/HEAD": "ref: refs/heads/main", "a": "1"})
    assert made[1:] == [] and "The project's .git was made" in warnings(game, made[0])[0]
    with turn(game) as deleted:
        shutil.rmtree(game.root / ".git")
        game.write({"a": "2"})
    assert "The project's .git is gone" in deleted[1]
    assert warnings(game, deleted[0]) == deleted[1:]


def test_state_with_no_operation_is_stored_as_it_always_was():
    assert codec.dumps(GitState("main", None)) == b'{"branch":"main","head":null}'


def test_moved_submodule_is_to_be_moved_back_by_git(game):
    game.write({"talk/.git": "gitdir: ../.git/modules/talk", "talk/code": "1"})
    with turn(game) as told:
        (game.root / "talk").rename(game.root / "dialogue")
    assert "move dialogue back to talk with `git mv`" in warnings(game, told[0])[0]
