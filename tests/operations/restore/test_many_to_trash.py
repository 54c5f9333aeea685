"""A restore that removes many files: one item in the trash, which a service fills afterwards."""

import errno
import os
import shutil
import threading
from pathlib import Path

import pytest

from flagpost import api, disk
from flagpost.runtime import journal
from flagpost.service import address
from flagpost.service.remote import Remote
from flagpost.service.server import Server
from projects import eventually, tree
from restoring import raising


@pytest.fixture
def first(game, monkeypatch):
    """Since this message, a file of one name was added to each of four folders."""
    monkeypatch.setattr("flagpost.workspace.staging.MANY_TO_TRASH", 3)
    monkeypatch.setattr(journal, "MANY_TO_TRASH", 3)
    game.write({f"{number}/keep": "" for number in range(4)})
    game.then, message = game.tree(), game.checkpoint()
    game.write({f"{number}/icon.png": str(number) for number in range(4)})
    return message


@pytest.fixture
def trashed(tmp_path, monkeypatch):
    """Where each item came from. The folder "bin" stands in for the trash, and takes one item."""
    origins = []

    def trash(locations):
        for location in locations:
            os.rename(location, tmp_path / "bin")
            origins.append(location)

    monkeypatch.setattr(disk, "trash", trash)
    return origins


def test_many_items_go_as_one_folder_that_can_be_put_back(game, first, trashed, tmp_path):
    now = game.tree()
    assert (game.restore(first).warnings, game.tree()) == ([], game.then)
    (origin,) = trashed
    assert os.path.basename(origin) == "Removed by Flagpost"
    assert (tmp_path / "bin/2/icon.png").read_text() == "2"
    shutil.copytree(tmp_path / "bin", origin)
    game.call(api.Status())
    assert game.tree() == now


def test_folder_that_the_trash_refuses_does_not_come_back(game, first, monkeypatch):
    monkeypatch.setattr(disk, "trash", raising(OSError(errno.ENOTSUP, "no trash")))
    assert "History" in game.restore(first).warnings[0]
    game.call(api.Status())
    assert game.tree() == game.then


def test_next_use_trashes_what_a_dead_service_left_and_says_nothing(game, first, trashed):
    game.local.project.is_resident = True
    assert game.restore(first).done and not trashed
    game.restart()
    events = []
    game.call(api.Status(), events.append)
    assert (len(trashed), events, game.tree()) == (1, [], game.then)
    assert not journal.needs_recovery(game.local.project)


def test_many_replaced_files_wait_too_and_one_written_meanwhile_is_kept(game, monkeypatch):
    monkeypatch.setattr(journal, "_MANY_TO_REMOVE", 2)
    game.write(dict.fromkeys("abc", "then"))
    then, message = game.tree(), game.checkpoint()
    game.write(dict.fromkeys("abc", "now"))
    game.local.project.is_resident = True
    assert (game.restore(message).warnings, game.tree()) == ([], then)

    def aside():
        return sorted(each for each in game.root.glob(".flagpost/*/**/*") if each.is_file())

    waiting = [each for each in aside() if each.read_bytes() == b"now"]
    assert len(waiting) == 3
    waiting[0].write_bytes(b"from a program that had it open")
    game.restart()
    game.call(api.Status())
    assert [each.read_bytes() for each in aside()] == [b"from a program that had it open"]
    assert game.tree() == then and not journal.needs_recovery(game.local.project)


@pytest.mark.slow
def test_service_answers_before_the_trash_has_the_files(game, first, trashed, monkeypatch):
    answered, trash = threading.Event(), disk.trash
    monkeypatch.setattr(disk, "trash", lambda items: answered.wait(20) and trash(items))
    announcement = Path(address.file_for(game.root))
    announcement.parent.mkdir(exist_ok=True)
    server = Server(game.root)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(announcement.exists)
        restored = Remote(game.root).call(api.Restore(first))
        assert (restored.done, restored.warnings, tree(game.root)) == (True, [], game.then)
        answered.set()
        eventually(lambda: trashed and not journal.needs_recovery(game.local.project))
    finally:
        answered.set()
        server.stopping.set()
        thread.join()
