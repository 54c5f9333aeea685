"""A large snapshot is compressed and written on other threads."""

import errno
import random

import pytest

from flagpost import api, disk
from flagpost.errors import StoreError
from flagpost.store import batches


@pytest.fixture
def large(game, monkeypatch):
    game.checkpoint()
    monkeypatch.setattr(batches, "_BATCH_SIZE", 100_000)
    noise = random.Random(0).randbytes(1_500_000)
    game.write({"a.bin": noise, "copy.png": noise, "b.txt": b"grass " * 99_999, "empty": b""})


def test_every_object_is_stored_when_the_checkpoint_returns(game, large):
    before, message = game.tree(), game.checkpoint()
    game.write({"a.bin": b"", "copy.png": b"", "b.txt": b"", "empty": b"1"})
    game.restore(message)
    assert game.tree() == before
    assert game.call(api.Verify()).problems == []


def test_write_that_fails_on_another_thread_fails_the_checkpoint(game, large, monkeypatch):
    def fail(_file, _data):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="No space left"):
        patch.setattr(disk, "write", fail)
        game.checkpoint()
    game.checkpoint()
    assert len(game.log()) == 2
    assert game.call(api.Verify()).problems == []


def test_objects_that_the_store_has_are_not_stored_again(game, large, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_OBJECTS", 3)
    game.write({f"{number}.txt": b"%d" % number for number in range(10)})
    game.checkpoint()
    size = game.call(api.Status()).store_size
    game.write({"again.bin": random.Random(0).randbytes(1_500_000)})
    game.checkpoint()
    assert game.call(api.Status()).store_size - size < 300_000
    assert game.call(api.Verify()).problems == []
