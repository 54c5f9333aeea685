"""A full pack is synced while the next is filled, and several share one commit."""

import errno
import threading

import pytest

from flagpost import api, disk
from flagpost.errors import StoreError
from flagpost.store import packer
from flagpost.store.packer import Packer


@pytest.fixture
def packing(game, monkeypatch):
    game.checkpoint()
    monkeypatch.setattr(packer, "MAX_PACK", 1)  # a pack for each object
    monkeypatch.setattr(packer, "_PACKS_FOR_ONE_MORE", 2)
    made = Packer(game.store.packs)
    yield made
    made.close()


def test_no_row_names_an_object_before_its_pack_is_synced(game, packing, monkeypatch):
    may_sync, sync = threading.Event(), disk.sync
    monkeypatch.setattr(disk, "sync", lambda file: may_sync.wait(30) and sync(file))
    digest = packing.put(b"one")
    flushing = threading.Thread(target=packing.flush)
    flushing.start()
    flushing.join(0.05)
    named_early = game.store.packs.has(digest)
    may_sync.set()
    flushing.join()
    assert not named_early
    assert game.store.packs.get(digest) == b"one"


def test_failed_sync_of_a_full_pack_fails_the_flush_and_leaves_nothing(game, packing, monkeypatch):
    def fail(_file):
        raise OSError(errno.EIO, "Input/output error")

    before = sorted(game.store.packs.folder.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr(disk, "sync", fail)
        digest = packing.put(b"one")
        with pytest.raises(StoreError, match="cannot be written"):
            packing.flush()
        packing.close()
    assert not packing.has(digest)
    assert sorted(game.store.packs.folder.iterdir()) == before


def test_full_packs_outlast_a_cancelled_checkpoint(game, packing):
    stored = {packing.put(data): data for data in (b"%d" % n for n in range(12))}
    assert 0 < sum(map(game.store.packs.has, stored)) < len(stored)
    packing.close()
    assert {digest: game.store.packs.get(digest) for digest in stored} == stored
    assert game.call(api.Verify()).problems == []


def test_packs_that_a_crash_left_without_rows_are_removed(game, packing):
    digests = [packing.put(b"%d" % n) for n in range(12)]
    for full in packing._full:
        full.synced.result()
    assert len(packing._full) > 1
    packing._full.clear()  # as its process is gone
    Packer(game.store.packs).reconcile()
    named = sum(map(game.store.packs.has, digests))
    assert len(list(game.store.packs.folder.iterdir())) == 1 + named
    assert game.call(api.Verify()).problems == []
