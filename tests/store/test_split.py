"""Wide folders, whose trees are stored in pieces."""

import contextlib
import io

import pytest

from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.errors import Damaged, StoreError
from flagpost.store import files
from flagpost.store.check import Check
from flagpost.store.collect import Garbage, reachable
from flagpost.store.lookup import Lookup
from flagpost.store.packer import Packer
from flagpost.store.packs import digest_of
from flagpost.store.split import put_tree
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, Manifest, encode_tree

EDITED = Entry(Kind.FILE, 0o644, 4, digest_of(b"edit"))


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir()
    with contextlib.closing(Store(tmp_path / "store")) as opened:
        opened.migrate()
        yield opened


@pytest.fixture
def packer(store):
    with contextlib.closing(Packer(store.packs)) as opened:
        yield opened


def frames(width):
    return {
        f"{number:07}.png": Entry(Kind.FILE, 0o644, 4, digest_of(number.to_bytes(4)))
        for number in range(width)
    }


def put_snapshot(packer, tree):
    root = put_tree(packer, encode_tree(tree))
    manifest = packer.put(codec.dumps(Manifest(root, [], [], 0, 0)))
    packer.flush()
    return manifest


def pack_bytes(store):
    return store.catalog.value("select sum(size) from packs")


def clean(store, packer, *kept):
    Garbage(store, reachable(store, kept, Task())).collect(packer, Task())


def back_to_format_1(store):
    store.catalog.run("delete from _sqlite_migrations where name = 'format_2'")


@pytest.mark.parametrize(
    "width", [500, 700, 10_000, pytest.param(1_000_000, marks=pytest.mark.slow)]
)
def test_edit_addition_or_removal_stores_under_100_kb(store, packer, width):
    tree = frames(width)
    put_snapshot(packer, tree)
    names = list(tree)
    for changed in (
        tree | {names[width // 2]: EDITED},
        {"0": EDITED} | tree,
        {name: tree[name] for name in names if name != names[width // 3]},
    ):
        before = pack_bytes(store)
        root = store.manifest(put_snapshot(packer, changed)).tree
        assert pack_bytes(store) - before < 100_000
        assert store.packs.get(root) == encode_tree(changed)


def test_checkpoint_of_a_wide_folder_shares_its_pieces(game):
    game.write({f"{number:060}": str(number) for number in range(1000)})
    then, first, before = game.tree(), game.checkpoint(), pack_bytes(game.store)
    game.write({f"{1:060}": "edit"})
    game.checkpoint()
    assert pack_bytes(game.store) - before < 50_000  # the whole tree is 100 KB
    assert game.restore(first).done and game.tree() == then


def test_cleanup_keeps_shared_pieces_and_frees_the_others(store, packer):
    tree = frames(2000)
    put_snapshot(packer, tree)
    old = set(store.packs.parts_of(digest_of(encode_tree(tree))))
    tree["0001000.png"] = EDITED
    kept = put_snapshot(packer, tree)
    clean(store, packer, kept)
    assert store.packs.get(store.manifest(kept).tree) == encode_tree(tree)
    assert 2 <= sum(not store.packs.has(part) for part in old) < len(old) / 2
    assert Lookup(store).entries([kept], "0001000.png") == [EDITED]


def test_cleanup_keeps_the_pieces_of_a_split_list(store, packer, monkeypatch):
    monkeypatch.setattr("flagpost.store.split._PIECE", 256)
    monkeypatch.setattr("flagpost.store.split.LARGEST_WHOLE", 1024)
    kept = put_snapshot(packer, frames(1000))
    piece_list = next(store.packs.parts_of(store.manifest(kept).tree))
    assert list(store.packs.parts_of(piece_list))
    clean(store, packer, kept)
    assert store.tree(store.manifest(kept).tree) == frames(1000)


def test_file_with_the_bytes_of_a_split_tree_outlives_that_tree(store, packer):
    put_snapshot(packer, frames(1000))
    data = encode_tree(frames(1000))
    entry = files.ingest(io.BytesIO(data), len(data), 0o644, packer.put, lambda _: None)
    clean(store, packer, put_snapshot(packer, {"copy": entry}))
    assert b"".join(files.content(store.packs, entry)) == data


def test_damaged_piece_is_named_and_the_next_snapshot_mends_it(store, packer):
    manifest = put_snapshot(packer, frames(1000))
    root = store.manifest(manifest).tree
    pack = store.packs.path(1)
    pack.write_bytes(pack.read_bytes().replace(b"0000500.png", b"0000500.jpg"))
    with pytest.raises(Damaged):
        store.packs.get(root)
    assert Check(store, Task()).damaged_paths(manifest) == ["."]
    packer.record_damage()
    put_snapshot(packer, frames(1000))
    assert store.tree(root) == frames(1000)


def test_index_is_rebuilt_with_its_split_objects(store, packer):
    root = store.manifest(put_snapshot(packer, frames(1000))).tree
    packer.close()
    store.catalog.run("delete from objects")
    store.catalog.run("delete from packs")
    packer.reconcile()
    assert store.tree(root) == frames(1000)


def test_split_objects_return_to_a_catalog_that_was_rebuilt_in_format_1(tmp_path):
    with contextlib.closing(Store(tmp_path, 1)) as store:
        store.migrate()
        with contextlib.closing(Packer(store.packs)) as packer:
            root = store.manifest(put_snapshot(packer, frames(1000))).tree
        store.catalog.run("delete from objects where digest = ?", root)
        back_to_format_1(store)
    with contextlib.closing(Store(tmp_path, 1)) as store:
        store.migrate()
        assert store.tree(root) == frames(1000)


def test_history_that_cannot_be_migrated_opens_and_gets_no_split_object(store, monkeypatch):
    def full():
        raise StoreError("The disk is full.")

    back_to_format_1(store)
    with contextlib.closing(Store(store.folder)) as old:
        monkeypatch.setattr(old.catalog, "migrate", full)
        old.migrate()
        with contextlib.closing(Packer(old.packs)) as packer:
            root = old.manifest(put_snapshot(packer, frames(1000))).tree
        assert (list(old.packs.parts_of(root)), old.tree(root)) == ([], frames(1000))
