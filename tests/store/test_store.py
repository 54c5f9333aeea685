import random
import sqlite3
import tracemalloc

import pytest

from flagpost import FlagpostError, api
from flagpost.errors import StoreError
from flagpost.machine import preferences
from flagpost.service.local import Local
from flagpost.store import packer

MB = 2**20


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def packed(game):
    return sum(pack.stat().st_size for pack in game.store.packs.folder.iterdir())


@pytest.mark.parametrize("size", [0, 1, 256 * 1024, 256 * 1024 + 1, 3 * MB])
def test_file_of_any_size_comes_back(game, size):
    game.write({"a.bin": noise(size)})
    before, message = game.tree(), game.checkpoint()
    (game.root / "a.bin").unlink()
    game.restore(message)
    assert game.tree() == before


def test_copies_are_stored_once_and_text_is_compressed(game):
    game.write({f"copy{n}.bin": noise(MB) for n in range(5)} | {"text": "hero " * MB})
    game.checkpoint()
    assert MB < packed(game) < 1.1 * MB


@pytest.mark.parametrize(("name", "shrinks"), [("a.PNG", False), ("a.wav", True)])
def test_compressed_media_is_only_searched_for_repeats(game, name, shrinks):
    skewed = bytes(byte & 0x3F for byte in noise(200_000))  # with nothing that repeats
    game.write({name: skewed, f"plain {name}": bytes(MB)})
    before, message = game.tree(), game.checkpoint()
    assert (packed(game) < 170_000) == shrinks
    assert packed(game) < 210_000
    (game.root / name).unlink()
    game.restore(message)
    assert game.tree() == before


def test_insertion_in_a_large_file_stores_only_its_surroundings(game):
    data = noise(40 * MB)
    game.write({"world.bin": data})
    first = game.checkpoint()
    size = packed(game)
    game.write({"world.bin": data[: 7 * MB] + b"new" + data[7 * MB :]})
    game.checkpoint()
    assert packed(game) - size < 0.4 * MB
    game.restore(first)
    assert (game.root / "world.bin").read_bytes() == data


@pytest.mark.slow
def test_memory_does_not_grow_with_a_files_size(game):
    with (game.root / "movie.bin").open("wb") as file:
        for seed in range(64):
            file.write(noise(MB, seed))
    tracemalloc.start()
    message = game.checkpoint()
    (game.root / "movie.bin").unlink()
    game.restore(message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * MB
    assert (game.root / "movie.bin").stat().st_size == 64 * MB


def test_cleanup_frees_space_inside_shared_packs(game, monkeypatch):
    monkeypatch.setattr(packer, "MAX_PACK", 2 * MB)
    game.write({f"{n}.bin": noise(200_000, n) for n in range(40)})
    game.checkpoint()
    for n in range(0, 40, 2):
        (game.root / f"{n}.bin").unlink()
    kept, message = game.tree(), game.checkpoint()
    preferences.change({"retention.max_checkpoints": 1})
    size = packed(game)

    estimate = game.call(api.Cleanup(dry_run=True))
    assert packed(game) == size
    assert game.call(api.Cleanup()) == estimate
    assert estimate.checkpoints == 1
    assert packed(game) < 0.52 * size
    assert max(p.stat().st_size for p in game.store.packs.folder.iterdir()) < 2.3 * MB

    for path in list(game.root.glob("*.bin")):
        path.unlink()
    game.restore(message)
    assert game.tree() == kept
    assert game.call(api.Verify()).problems == []


def test_store_from_a_newer_version_is_refused(game):
    game.checkpoint()
    game.store.catalog.insert(
        "_sqlite_migrations", migration_set="flagpost", name="format_99", applied_at="2099"
    )
    game.restart()
    with pytest.raises(FlagpostError, match="newer Flagpost"):
        game.checkpoint()


@pytest.mark.parametrize(
    "sql",
    [
        "update messages set text = 'forged'",
        "update messages set archived_by = null",
        "delete from messages",
    ],
)
def test_catalog_itself_keeps_the_archive_read_only(game, sql):
    game.restore(game.checkpoint("kept"), "conversation")
    with pytest.raises(StoreError, match="read-only") as raised:
        game.store.catalog.run(sql + " where kind = 'note'")
    assert isinstance(raised.value.__cause__, sqlite3.IntegrityError)
    assert game.log()[0].text == "kept"


def test_sqlite_that_is_too_old_is_named(root, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"3\.34 or later"):
        Local(root)
