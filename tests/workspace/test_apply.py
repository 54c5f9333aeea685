import errno
import os
import shutil
import stat
import threading
import time

import pytest

from fault_seam import seam
from flagpost import FlagpostError, disk
from flagpost.base.task import Task
from flagpost.errors import Cancelled, Damaged
from flagpost.workspace.apply import ChangedSinceScan, PlanApplier
from flagpost.workspace.staging import Staging
from projects import posix_only, tree, write
from restoring import before_call, corrupt, kept, prepare, raising, record_syncs

SECOND = 10**9
THEN = {"edit": "1", "back/in/a": "1", "empty": None, "was file/a": "1", "was folder": "1"}
NOW = {"edit": "2", "gone/in/a": "2", "hollow": None, "was file": "2", "was folder/a": "2"}


class Restore:
    """A plan on real files, with the applier that carries it out."""

    def __init__(self, writer, then, now):
        self.steps, self.then, self.now = prepare(writer, then, now)
        self.staging = Staging(writer.root, "test")
        self.applier = PlanApplier(self.staging, self.steps, writer.store.packs)

    def stage(self):
        self.applier.stage(Task())
        return self

    def apply(self):
        self.applier.apply(Task())
        return self

    def roll_back(self, after_crash=False):
        return self.applier.roll_back(after_crash=after_crash)


@pytest.fixture
def outside(tmp_path):
    """A folder beside the project, for a link to lead to."""
    folder = tmp_path / "outside"
    folder.mkdir()
    return folder


def test_every_kind_of_step_is_applied_and_rolled_back(writer, root):
    restore = Restore(writer, THEN, NOW).stage()
    assert tree(root) == restore.now
    assert restore.apply() and tree(root) == restore.then
    for _ in range(2):
        assert restore.roll_back() == []
        assert (tree(root), kept(root)) == (restore.now, {})


def test_rollback_works_from_every_point_at_which_applying_can_be_cancelled(writer, root):
    class CancelledAfter(threading.Event):
        def __init__(self, checks):
            self.checks = checks

        def is_set(self):
            self.checks -= 1
            return self.checks < 0

    restore = Restore(writer, THEN, NOW).stage()
    for checks in range(1, 2 * len(restore.steps), 3):
        with pytest.raises(Cancelled):
            restore.applier.apply(Task(cancel=CancelledAfter(checks)))
        assert restore.roll_back() == []
        assert tree(root) == restore.now


@posix_only
def test_links_and_modes_go_back_and_return(writer, root):
    def state(target, file_mode, folder_mode, name):
        def make(root):
            write(root, {"run": "same", "d/a": target, name: None})
            (root / "link").symlink_to(target)
            (root / "run").chmod(file_mode)
            (root / "d").chmod(folder_mode)
            (root / name).chmod(0o750)

        return make

    restore = Restore(writer, state("a", 0o755, 0o700, "x"), state("b", 0o600, 0o775, "y"))
    assert restore.stage().apply() and tree(root) == restore.then
    restore.roll_back()
    assert tree(root) == restore.now


@posix_only
def test_read_only_folder_is_opened_for_its_steps_and_closed_again(writer, root, monkeypatch):
    def state(text, mode):
        def make(root):
            write(root, {"d/a": text})
            (root / "d").chmod(mode)

        return make

    restore = Restore(writer, state("1", 0o755), state("2", 0o550)).stage()
    modes = []
    before_call(monkeypatch, "move", "a", lambda: modes.append(tree(root)["d"][1]), times=99)
    restore.apply()
    (root / "d").chmod(0o550)
    restore.roll_back()
    assert (set(modes), tree(root)) == ({0o750}, restore.now)


@posix_only
def test_read_only_folder_is_opened_to_be_removed_or_taken_back(writer, root, monkeypatch):
    def state(name):
        def make(root):
            write(root, {f"{name}/{name}.txt": ""})
            (root / name).chmod(0o500)

        return make

    restore = Restore(writer, state("back"), state("gone")).stage()
    modes = []
    before_call(monkeypatch, "move", "gone.txt", lambda: modes.append(tree(root)["gone"][1]))
    restore.apply()
    before_call(monkeypatch, "move", "back.txt", lambda: modes.append(tree(root)["back"][1]))
    restore.roll_back()
    assert (modes, tree(root)) == ([0o700, 0o700], restore.now)


def test_folder_whose_mode_is_right_need_not_be_ones_own(writer, root, monkeypatch):
    restore = Restore(writer, {}, {"d/a": "2"}).stage()
    attempts = []
    before_call(monkeypatch, "set_mode", "d", lambda: attempts.append("d"))
    restore.roll_back()
    assert attempts == []


@posix_only
def test_new_folder_is_private_until_its_content_is_in(writer, root, monkeypatch):
    restore = Restore(writer, {"d/a": "secret"}, {}).stage()
    modes = []
    before_call(monkeypatch, "move", "a", lambda: modes.append(tree(root)["d"][1]))
    restore.apply()
    assert modes == [0o700]


@pytest.mark.parametrize("lost", [b"to place", b"to displace"])
def test_damaged_copy_of_either_version_stops_the_restore(writer, root, lost):
    restore = Restore(writer, {"a": "to place", "b": "fine"}, {"a": "to displace"})
    corrupt(writer.store, lost)
    with pytest.raises(Damaged, match="copy of a is damaged"):
        restore.stage()
    assert tree(root) == restore.now


@pytest.mark.parametrize(("count", "ending"), [(10, "i, j is"), (11, "i, j and 1 more is")])
def test_only_the_first_damaged_files_are_named(writer, count, ending):
    restore = Restore(writer, dict.fromkeys("abcdefghijk"[:count], "to place"), {})
    corrupt(writer.store, b"to place")
    with pytest.raises(Damaged, match=ending):
        restore.stage()


@pytest.mark.parametrize(
    ("then", "now", "late", "path"),
    [
        ({"a": "1"}, {"a": "2"}, "a", "a"),
        ({}, {"a": "2"}, "a", "a"),
        ({"a": "1"}, {}, "a", "a"),
        ({"a": None}, {}, "a", "a"),
        ({}, {"d/a": "2"}, "d/late", "d"),
        ({"a.meta": "1"}, {}, "a.meta/late", "a.meta"),
    ],
    ids=["replaced", "deleted", "added", "folder added", "folder deleted", "folder for sidecar"],
)
def test_what_is_written_after_the_scan_is_never_lost(writer, root, then, now, late, path):
    restore = Restore(writer, then, now).stage()
    write(root, {late: "late"})
    expected = tree(root)
    with pytest.raises(ChangedSinceScan) as raised:
        restore.apply()
    restore.roll_back()
    assert (raised.value.path, tree(root)) == (path, expected)


def test_file_that_has_gone_since_the_scan_matters_only_if_it_was_to_be_replaced(writer, root):
    restore = Restore(writer, {"b": "1"}, {"a": "2", "b": "2"}).stage()
    (root / "a").unlink()
    (root / "b").unlink()
    with pytest.raises(ChangedSinceScan, match="b keeps changing"):
        restore.apply()
    assert (restore.roll_back(), tree(root)) == ([], {})


def test_file_overwritten_just_after_it_was_placed_fails_the_restore(writer, root, monkeypatch):
    restore = Restore(writer, {"a": "1", "b": "1"}, {}).stage()
    before_call(monkeypatch, "move", "b", lambda: write(root, {"a": "late"}))
    with pytest.raises(ChangedSinceScan, match="a keeps changing"):
        restore.apply()


def test_sidecar_that_an_importer_invents_meanwhile_is_replaced_and_set_aside(writer, root):
    restore = Restore(writer, {"d/a.meta": "guid: 1"}, {"d": None}).stage()
    write(root, {"d/a.meta": "invented"})
    restore.apply()
    assert (tree(root), kept(root)) == (restore.then, {"d/a.meta": "invented"})


@pytest.mark.parametrize(
    ("number", "advice"),
    [(errno.ENOSPC, "make room"), (errno.EXDEV, "another disk"), (errno.EACCES, "close any")],
)
def test_failure_names_the_file_and_the_way_out(writer, monkeypatch, number, advice):
    restore = Restore(writer, {"a": "1", "b": "1"}, {}).stage()
    before_call(monkeypatch, "move", "b", raising(number))
    with pytest.raises(FlagpostError, match=f"^b cannot be restored.*{advice}"):
        restore.apply()


def test_failure_of_no_one_step_is_explained_too(writer, monkeypatch):
    restore = Restore(writer, {"a": "1"}, {}).stage()
    monkeypatch.setattr(disk, "sync_folder", raising(errno.EIO))
    with pytest.raises(FlagpostError, match="a cannot be restored"):
        restore.apply()
    with pytest.raises(FlagpostError, match="a cannot be restored"):
        Restore(writer, {"a": "1"}, {}).stage()


@posix_only
def test_nothing_is_written_through_a_folder_that_has_become_a_link(writer, root, outside):
    restore = Restore(writer, {"d/e/a": "1"}, {"d/e": None}).stage()
    write(outside, {"e": None})
    shutil.rmtree(root / "d")
    (root / "d").symlink_to(outside)
    with pytest.raises(ChangedSinceScan):
        restore.apply()
    assert list(tree(outside)) == ["e"]


@posix_only
def test_rollback_touches_nothing_behind_a_link_and_finishes_the_rest(writer, root, outside):
    def now(root):
        write(root, {"b": None, "d/e/a": "2"})
        for folder in ("b", "d/e"):
            (root / folder).chmod(0o700)

    restore = Restore(writer, {"d/e/a": "1"}, now).stage().apply()
    (root / "d/e").rename(outside / "e")
    (outside / "e").chmod(0o555)
    (root / "d").rmdir()
    (root / "d").symlink_to(outside)
    untouched = tree(outside)
    assert restore.roll_back() == ["d/e/a", "d/e"]
    assert (tree(outside), tree(root)["b"]) == (untouched, ("folder", 0o700))


def test_rollback_leaves_what_was_edited_or_filled_since(writer, root):
    then, now = {"edit": "1", "new": "1", "d/a": "1"}, {"edit": "2", "folder": None}
    restore = Restore(writer, then, now).stage().apply()
    edits = {"edit": "mine", "new": "mine", "d/mine": "mine", "folder": "mine"}
    write(root, edits)
    assert sorted(restore.roll_back()) == ["edit", "folder", "new"]
    assert {path: (root / path).read_text() for path in edits} == edits
    assert (tree(root).keys(), kept(root)) == ({"d", *edits}, {})


def test_rollback_leaves_an_empty_folder_that_was_made_in_a_files_place(writer, root):
    restore = Restore(writer, {"a": "1"}, {"a": "2"}).stage().apply()
    (root / "a").unlink()
    (root / "a").mkdir()
    expected = tree(root)
    assert (restore.roll_back(), tree(root)) == (["a"], expected)


def test_rollback_sets_aside_what_is_written_as_it_takes_a_file_back(writer, root, monkeypatch):
    restore = Restore(writer, {"a": "1"}, {"a": "2"}).stage().apply()
    before_call(monkeypatch, "move", "a", lambda: write(root, {"a": "late"}))
    restore.roll_back()
    assert (tree(root), kept(root)) == (restore.now, {"a": "late"})


def test_rollback_leaves_an_equal_file_that_it_did_not_place(writer, root):
    restore = Restore(writer, {"a": "1"}, {}).stage()
    write(root, {"a": "1"})
    restore.roll_back()
    assert tree(root) == restore.then


def test_rollback_makes_a_folder_that_was_removed_meanwhile(writer, root):
    restore = Restore(writer, {"d": None}, {"d/a": "2"}).stage().apply()
    (root / "d").rmdir()
    assert (restore.roll_back(), tree(root)) == ([], restore.now)


def test_rollback_after_a_crash_needs_no_staging_folder(writer, root):
    restore = Restore(writer, THEN, NOW).stage().apply()
    shutil.rmtree(root / ".flagpost")
    assert (restore.roll_back(after_crash=True), tree(root)) == ([], restore.now)


def test_rollback_after_a_crash_needs_the_store_only_for_what_is_missing(writer, root):
    restore = Restore(writer, {}, {"a": "to displace"}).stage().apply()
    corrupt(writer.store, b"to displace")
    for _ in range(2):
        assert (restore.roll_back(after_crash=True), tree(root)) == ([], restore.now)


def test_each_phase_ends_with_its_folders_synced(writer, root, monkeypatch):
    restore = Restore(writer, {"d/a": "1", "d/e": None}, {"d/a": "2"})
    staged = {".flagpost/restore-test/new", ".flagpost/restore-test/old"}
    synced = record_syncs(monkeypatch, root)
    restore.stage()
    assert staged <= set(synced)
    synced.clear()
    restore.apply()
    assert synced[:2] == ["d/e", "d"] and staged <= set(synced)
    synced.clear()
    restore.roll_back()
    assert {"d", *staged} <= set(synced)


def test_each_phase_flushes_the_drive_once_and_last(writer, monkeypatch):
    restore = Restore(writer, dict.fromkeys("abcde", "1"), {"a": "2"})
    monkeypatch.setattr(disk, "hands_down", lambda _: False)
    for phase in (restore.stage, restore.apply, restore.roll_back):
        with seam(lambda *_: None) as calls:
            phase()
        assert (calls.count("sync"), calls.count("flush_drive")) == (0, 1)
        assert calls[-1] == "flush_drive"


@pytest.mark.parametrize(
    ("old", "step", "new"),
    [(-1, 1, 0), (0, 1, 1), (1, 1, 2), (2, 1, 0), (0, 2, 2)],
    ids=["earlier", "same second", "next second", "future", "disk with even seconds"],
)
def test_restored_file_is_dated_in_another_second(writer, root, monkeypatch, old, step, new):
    restore = Restore(writer, {"a": "1", "added": "1"}, {"a": "2"}).stage()
    now = 1_800_000_000
    os.utime(root / "a", (now + old, now + old))

    def set_times(location, ns):
        os.utime(location, ns=tuple(each - each % (step * SECOND) for each in ns))

    monkeypatch.setattr(time, "time_ns", lambda: now * SECOND + SECOND // 2)
    monkeypatch.setattr(disk, "set_times", set_times)
    restore.apply()
    assert [(root / name).stat()[stat.ST_MTIME] - now for name in ("a", "added")] == [new, 0]
