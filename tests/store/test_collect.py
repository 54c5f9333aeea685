import io
import random
import threading

import pytest

from flagpost import disk
from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.errors import Cancelled, CatalogDamaged, Damaged, StoreError
from flagpost.store import collect, files
from flagpost.store.collect import Garbage, reachable
from flagpost.store.packer import Packer
from flagpost.store.packs import MAGIC, RECORD
from flagpost.store.reserve import RESERVED_BYTES
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, Manifest, encode_tree
from projects import posix_only
from restoring import corrupt


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir()
    opened = Store(tmp_path / "store")
    opened.migrate()
    yield opened
    opened.close()


@pytest.fixture
def packer(store):
    opened = Packer(store.packs)
    yield opened
    opened.close()


def put_file(packer, data):
    return files.ingest(io.BytesIO(data), len(data), 0o644, packer.put, lambda _: None)


def put_folder(packer, **entries):
    return Entry(Kind.FOLDER, digest=packer.put(encode_tree(dict(sorted(entries.items())))))


def put_snapshot(packer, **entries):
    manifest = packer.put(codec.dumps(Manifest(put_folder(packer, **entries).digest, [], [], 0, 0)))
    packer.flush()
    return manifest


def put_pack(packer, *sizes):
    """Write a new pack with records of these sizes, and return their digests."""
    packer.seal(set(pack_sizes(packer)))
    seeds = random.Random(len(stored(packer)))
    digests = [packer.put(seeds.randbytes(size - RECORD.size), compress=False) for size in sizes]
    packer.flush()
    return digests


def stored(packer):
    return set(packer.packs.catalog.column("select digest from objects"))


def pack_sizes(packer):
    """Return each pack's size, on which the disk and the catalog must agree."""
    sizes = dict(packer.packs.catalog.rows("select id, size from packs"))
    assert sizes == {int(p.stem): p.stat().st_size for p in packer.packs.folder.iterdir()}
    return sizes


def record_cuts(packer, monkeypatch):
    """Return a list that gets each pack and size that collection cuts to."""
    cuts, real = [], packer.cut

    def cut(pack, size):
        # The row comes first, or a crash here would make the pack seem to have lost its end.
        assert packer.packs.catalog.value("select size from packs where id = ?", pack) == size
        cuts.append((pack, size))
        real(pack, size)

    monkeypatch.setattr(packer, "cut", cut)
    return cuts


def test_everything_that_a_snapshot_needs_is_reachable_and_nothing_else(store, packer):
    large = put_file(packer, random.Random(0).randbytes(files.SMALL + 1))
    inner = put_folder(packer, small=put_file(packer, b"small"), link=Entry(Kind.LINK, target=b"a"))
    kept = [
        put_snapshot(packer, deep=put_folder(packer, inner=inner), cache=Entry(Kind.EXCLUDED)),
        put_snapshot(packer, large=large, copy=large, inner=inner),
    ]
    needed = stored(packer)
    put_snapshot(packer, expired=put_file(packer, b"expired"), inner=inner)
    assert reachable(store, iter(kept), Task()) == needed


def test_file_with_the_bytes_of_a_tree_or_a_list_hides_nothing_behind_them(store, packer):
    large = put_file(packer, random.Random(0).randbytes(files.SMALL + 1))
    folder = put_folder(packer, inside=put_file(packer, b"inside"))
    packer.flush()
    as_tree = put_file(packer, store.packs.get(folder.digest))
    as_list = put_file(packer, store.packs.get(large.chunks))
    manifest = put_snapshot(packer, a=as_tree, b=as_list, c=folder, d=large)
    assert reachable(store, [manifest], Task()) == stored(packer)


def test_what_snapshots_share_is_read_once(store, packer, monkeypatch):
    large = put_file(packer, random.Random(0).randbytes(files.SMALL + 1))
    shared = put_folder(packer, a=large)
    manifests = [put_snapshot(packer, a=shared), put_snapshot(packer, b=shared, c=large)]
    read, get = [], store.packs.get
    monkeypatch.setattr(store.packs, "get", lambda digest: read.append(digest) or get(digest))
    reachable(store, manifests, Task())
    assert len(read) == len(set(read))


def test_lost_tree_costs_nothing_else_of_its_snapshot(store, packer):
    lost = Entry(Kind.FOLDER, digest=b"?" * 32)
    manifest = put_snapshot(packer, lost=lost, whole=put_folder(packer, a=put_file(packer, b"a")))
    assert reachable(store, [manifest], Task()) == stored(packer) | {lost.digest}


def test_collection_stops_if_no_snapshot_can_be_read(store, packer):
    manifest = put_snapshot(packer, a=(entry := put_file(packer, b"a")))
    corrupt(store, encode_tree({"a": entry}))
    with pytest.raises(Damaged, match="None of the snapshots"):
        reachable(store, [manifest], Task())


@pytest.mark.parametrize(("dead", "freed"), [(100, 0), (101, 101)])
def test_pack_is_rewritten_only_if_over_a_fiftieth_is_dead(store, packer, dead, freed):
    live, _ = put_pack(packer, 5000 - len(MAGIC) - dead, dead)
    garbage = Garbage(store, {live})
    garbage.collect(packer, Task())
    assert (garbage.size, sum(pack_sizes(packer).values())) == (freed, 5000 - freed)
    assert stored(packer) == {live} and store.packs.get(live)


def test_live_objects_survive_and_other_packs_are_untouched(store, packer):
    whole = put_pack(packer, 100, 100)
    mixed = put_pack(packer, *[100] * 6)
    put_pack(packer, 100)
    live = {*whole, *mixed[::2]}
    garbage = Garbage(store, live)
    garbage.collect(packer, Task())
    assert (garbage.size, stored(packer)) == (400, live)
    assert all(store.packs.get(digest) for digest in live)
    sizes = pack_sizes(packer)
    assert (sizes.pop(1), list(sizes.values())) == (len(MAGIC) + 200, [len(MAGIC) + 300])


def test_scanner_learns_of_removed_objects_and_only_of_those(store, packer):
    live, _ = put_pack(packer, 100, 100)
    for _ in range(2):
        Garbage(store, {live}).collect(packer, Task())
        assert store.packs.generation() == 1


def test_no_object_is_missed_in_a_large_catalog_and_its_space_is_given_back(store, packer):
    rows = [(number.to_bytes(4),) for number in range(10_001)]
    store.catalog.run_many("insert into objects values (?, 1, 0, 0, 0)", rows)
    Garbage(store, {rows[5][0]}).collect(packer, Task())
    assert stored(packer) == {rows[5][0]}
    assert store.catalog_file.with_name("catalog.sqlite-wal").stat().st_size == 0


def test_cancelled_collection_deletes_no_more(store, packer):
    digests = put_pack(packer, 100)
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        Garbage(store, set()).collect(packer, Task(cancel=cancel))
    assert stored(packer) == set(digests)


def test_emptiest_pack_goes_first_to_make_room_for_the_rest(store, packer, monkeypatch):
    live = {put_pack(packer, size, 100)[0] for size in (300, 100, 200)}
    cuts = record_cuts(packer, monkeypatch)
    Garbage(store, live).collect(packer, Task())
    assert cuts == [(2, 0), (3, 0), (1, 0)]


@pytest.mark.parametrize(("limit", "value"), [("_STEP_BYTES", 200), ("_STEP_ROWS", 2)])
def test_pack_shrinks_step_by_step_so_that_a_full_disk_can_be_cleaned(
    store, packer, monkeypatch, limit, value
):
    assert 2 * collect._STEP_BYTES < RESERVED_BYTES
    monkeypatch.setattr(collect, limit, value)
    live = set(put_pack(packer, 100, 100, 150, 50, 100, 100, 100, 100)[3:])
    cuts = record_cuts(packer, monkeypatch)
    Garbage(store, live).collect(packer, Task())
    assert cuts == [(1, len(MAGIC) + 600), (1, len(MAGIC) + 400), (1, 0)]
    assert stored(packer) == live and all(store.packs.get(digest) for digest in live)


def test_damaged_live_object_moves_as_it_is_and_stays_marked(store, packer):
    _, first, damaged, last = put_pack(packer, 100, 100, 100, 100)
    corrupt(store, store.packs.get(damaged))
    Garbage(store, {first, damaged, last}).collect(packer, Task())
    packer.close()
    assert pack_sizes(packer) == {2: len(MAGIC) + 300}
    assert store.catalog.column("select digest from objects where damaged") == [damaged]
    assert store.packs.get(first) and store.packs.get(last)


def failing_once(error, before_second=lambda: None):
    """Return a `delete_rows` that fails the first time, and the list of its calls."""
    calls = []

    def delete_rows():
        calls.append(len(calls))
        if len(calls) == 1:
            raise error
        before_second()

    return delete_rows, calls


def disk_full():
    error = StoreError("The disk is full.")
    error.code = "disk_full"
    return error


@posix_only
def test_full_disk_frees_just_the_dead_stretches_before_any_row_goes(store, packer, monkeypatch):
    _, first, _, second, _ = put_pack(packer, 20_000, 5000, 30_000, 3000, 20_000)
    [pack] = pack_sizes(packer)
    live = {digest: store.packs.get(digest) for digest in (first, second)}
    punched = []
    monkeypatch.setattr(disk, "punch", lambda _, start, size: punched.append((start, start + size)))

    def check_pack():
        assert store.packs.punched_mark(pack).exists()
        assert store.packs.path(pack).stat().st_size == len(MAGIC) + 58_000

    delete_rows, calls = failing_once(disk_full(), check_pack)
    Garbage(store, set(live)).collect_after(delete_rows, packer, Task())
    assert (calls, punched) == ([0, 1], [(4096, 16_384), (28_672, 53_248)])
    assert {digest: store.packs.get(digest) for digest in stored(packer)} == live
    assert list(store.packs.folder.glob("*.punched")) == []
    assert (store.folder / "spare").exists()


@posix_only
@pytest.mark.parametrize("sizes", [(20_000, 5000), (5000, 20_000)], ids=["hole", "tail"])
def test_either_a_hole_or_a_dead_tail_is_enough_to_go_on(store, packer, sizes):
    live = put_pack(packer, *sizes)[sizes.index(5000)]
    delete_rows, calls = failing_once(disk_full())
    Garbage(store, {live}).collect_after(delete_rows, packer, Task())
    assert (calls, stored(packer)) == ([0, 1], {live}) and store.packs.get(live)


def test_full_disk_with_nothing_to_free_in_place_is_reported(store, packer):
    _, live = put_pack(packer, 1000, 5000)
    delete_rows, calls = failing_once(disk_full())
    with pytest.raises(StoreError, match="disk is full"):
        Garbage(store, {live}).collect_after(delete_rows, packer, Task())
    assert calls == [0]


@pytest.mark.parametrize("error", [StoreError("It is read-only."), CatalogDamaged(None)])
def test_other_failure_to_delete_rows_frees_no_byte(store, packer, error):
    dead, live = put_pack(packer, 20_000, 5000)
    with pytest.raises(type(error)):
        Garbage(store, {live}).collect_after(failing_once(error)[0], packer, Task())
    assert store.packs.get(dead) and list(store.packs.folder.glob("*.punched")) == []
