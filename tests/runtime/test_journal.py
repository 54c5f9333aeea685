import contextlib
import errno
import shutil
from functools import partial

import pytest

from flagpost import FlagpostError, api, disk
from flagpost.errors import RollbackIncomplete, StoreError
from flagpost.runtime import journal
from flagpost.timeline import messages
from flagpost.workspace.apply import PlanApplier
from flagpost.workspace.staging import Staging
from projects import tree, write
from restoring import before_call, kept, prepare, raising

INTERRUPTED = "A restore was interrupted, so the files were put back as they were."


class Restore:
    """A restore that changes "a" and deletes "b", in a conversation of one note."""

    def __init__(self, writer):
        self.writer = writer
        steps, self.then, self.now = prepare(writer, {"a": "1"}, {"a": "2", "b": "2"})
        safety = writer.record(writer.scan(), "safety", "")
        messages.add(writer.catalog, "note", "talk", "note", "", 0)
        self.entry = journal.Entry("talk", safety, "source", steps)

    def run(self, then=lambda: None):
        with journal.applying(self.writer, self.entry) as notes:
            self.writer.catalog.set("recorded", 1)
            then()
        return notes

    def crash(self, *, committed):
        """Leave what a process leaves if it is killed just before or after the commit."""
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(PlanApplier, "roll_back", raising(SystemExit()))
            patch.setattr(Staging, "dispose", raising(SystemExit()))
            self.run(lambda: None if committed else raising(SystemExit())())
        assert journal.needs_recovery(self.writer.project)

    def notices(self):
        return self.writer.catalog.column("select text from messages where kind = 'notice'")

    def ended_as(self):
        """Return the files and whether the block's write was kept. Nothing may be left over."""
        assert not journal.needs_recovery(self.writer.project)
        return tree(self.writer.root), bool(self.writer.catalog.get("recorded"))


@pytest.fixture
def trashed(monkeypatch):
    locations = []

    def trash(paths):
        locations.extend(paths)
        for path in paths:
            disk.remove_tree(path)

    monkeypatch.setattr(disk, "trash", trash)
    return locations


@pytest.fixture
def restore(writer, trashed):
    return Restore(writer)


def test_files_and_record_commit_together(restore, trashed):
    assert restore.run() == []
    assert (restore.ended_as(), len(trashed)) == ((restore.then, True), 1)


@pytest.mark.parametrize("error", [StoreError("no"), KeyboardInterrupt()])
def test_files_and_record_roll_back_together(restore, error):
    with pytest.raises(type(error)):
        restore.run(raising(error))
    assert (restore.ended_as(), restore.notices()) == ((restore.now, False), [])


def test_restore_with_no_steps_is_still_one_transaction(restore, root):
    restore.entry = restore.entry._replace(steps=[])
    with pytest.raises(StoreError):
        restore.run(raising(StoreError("no")))
    assert restore.ended_as() == (restore.now, False)
    assert (restore.run(), restore.ended_as()) == ([], (restore.now, True))
    assert not (root / ".flagpost").exists()


def test_plan_and_reloads_are_recorded_before_any_file_moves(restore, writer, editor, monkeypatch):
    seen = []

    def read_catalog():
        seen.extend(writer.catalog.rows("select safety, source, committed from journal"))
        seen.extend(writer.catalog.column("select path from reloads order by path"))

    before_call(monkeypatch, "move", "b", read_catalog)
    restore.run()
    assert seen == [(restore.entry.safety, "source", 0), b"a", b"b"]


def test_failure_to_stage_rolls_nothing_back(restore, root, monkeypatch):
    write(root, {"a": "1"})  # as the restore would have left it, but by the user
    monkeypatch.setattr(disk, "create", raising(errno.ENOSPC))
    write(root, {".flagpost/.gitignore": "*", ".flagpost/.gdignore": ""})
    expected = tree(root)
    with pytest.raises(FlagpostError, match="make room"):
        restore.run()
    assert restore.ended_as() == (expected, False)


def test_commit_that_lands_and_reports_failure_is_not_rolled_back(restore, writer, monkeypatch):
    transaction, failures = writer.catalog.transaction, [StoreError("but it landed")]
    depth = []

    @contextlib.contextmanager
    def failing_afterwards():
        depth.append(None)
        with transaction():
            yield
        depth.pop()
        if not depth and failures and writer.catalog.value("select committed from journal"):
            raise failures.pop()

    monkeypatch.setattr(writer.catalog, "transaction", failing_afterwards)
    restore.run()
    assert (failures, restore.ended_as()) == ([], (restore.then, True))


def test_rollback_that_fails_is_finished_by_the_next_use(restore, writer, monkeypatch):
    def fail():
        locked = OSError(errno.EACCES, "It is locked.", "the file")
        before_call(monkeypatch, "move", "b", raising(locked))
        raise StoreError("no")

    with pytest.raises(RollbackIncomplete, match=r"back at the file: It is locked\. Nothing"):
        restore.run(fail)
    journal.recover(writer)
    assert restore.ended_as() == (restore.now, False)


def test_file_deleted_during_a_failed_restore_is_not_brought_back(restore, root, monkeypatch):
    before_call(monkeypatch, "sync_folder", "new", (root / "b").unlink)
    with pytest.raises(StoreError):
        restore.run(raising(StoreError("no")))
    assert list(tree(root)) == ["a"]


@pytest.mark.parametrize("name", ["a", "b"], ids=["replaced", "added"])
def test_rollback_names_a_file_that_was_edited_after_it_was_placed(game, monkeypatch, name):
    game.write({"a": "1", "b": "1", "z": "1"})
    first, events = game.checkpoint(), []
    game.write({"a": "2", "z": "2"})
    (game.root / "b").unlink()

    def edit_and_fail():
        game.write({name: "mine"})
        raise PermissionError(errno.EACCES, "it is locked")

    before_call(monkeypatch, "move", "z", edit_and_fail)
    with pytest.raises(FlagpostError, match="it is locked"):
        game.call(api.Restore(first, "files"), events.append)
    assert {path: game.read(path) for path in game.tree()} == {"a": "2", "z": "2", name: "mine"}
    (safety,) = game.store.catalog.column("select id from snapshots where kind = 'safety'")
    (told,) = [event.text for event in events if isinstance(event, api.Recovered)]
    assert f"edited meanwhile: {name}. The safety snapshot {safety[:8]} " in told
    assert api.Recovering() in events


def test_crash_before_the_commit_rolls_back_and_says_so(restore, writer):
    restore.crash(committed=False)
    journal.recover(writer)
    assert (restore.ended_as(), restore.notices()) == ((restore.now, False), [INTERRUPTED])


def test_edits_since_a_crash_stay_and_are_named(restore, writer, root, trashed):
    restore.crash(committed=False)
    write(root, {"b": "mine"})
    journal.recover(writer)
    assert restore.notices() == [f"{INTERRUPTED} b was edited since, and stays as it is."]
    assert ((root / "b").read_text(), kept(root), trashed) == ("mine", {}, [])


def test_interruption_is_the_first_thing_that_a_notice_says(restore, writer, root, monkeypatch):
    steps = prepare(writer, {"a": "1", "b": "1"}, {}).steps
    restore.entry = restore.entry._replace(steps=steps)
    restore.crash(committed=False)
    for name in "ab":
        before_call(monkeypatch, "move", name, partial(write, root, {name: "late"}))
    journal.recover(writer)
    assert restore.notices()[0].startswith(f"{INTERRUPTED} b was written during the restore")


def test_crash_after_the_commit_only_tidies_up(restore, writer, trashed):
    restore.crash(committed=True)
    journal.recover(writer)
    assert (restore.ended_as(), restore.notices(), len(trashed)) == ((restore.then, True), [], 1)


def test_what_late_tidying_sets_aside_is_reported(restore, writer, root):
    restore.crash(committed=True)
    next(root.glob(".flagpost/restore-*/old/0")).write_text("late")
    journal.recover(writer)
    assert restore.notices()[0].startswith("a was written during the restore")


def test_tidying_that_fails_neither_fails_the_restore_nor_loses_its_place(restore, writer, root):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "remove", raising(errno.EACCES))
        restore.run()
        journal.recover(writer)
    assert (journal.needs_recovery(writer.project), kept(root)) == (True, {})
    journal.recover(writer)
    assert restore.ended_as() == (restore.then, True)


@pytest.mark.parametrize(
    ("committed", "folder", "staging", "result"),
    [
        (False, "same", False, "rolled back"),
        (False, "another", True, "rolled back"),
        (False, "another", False, "given up"),
        (False, "unknown", False, "given up"),
        (True, "another", False, "finished"),
    ],
)
def test_another_folder_of_the_same_name_is_never_rolled_back(
    restore, writer, root, committed, folder, staging, result
):
    restore.crash(committed=committed)
    if folder == "another":
        writer.catalog.run("update snapshots set folder = 'another'")
    elif folder == "unknown":
        writer.catalog.run("delete from snapshots")
    if not staging:
        shutil.rmtree(root / ".flagpost")
    assert journal.needs_recovery(writer.project)
    journal.recover(writer)
    assert restore.ended_as()[0] == (restore.now if result == "rolled back" else restore.then)
    assert ("cannot be rolled back" in str(restore.notices())) == (result == "given up")


def test_damaged_entry_points_to_its_safety_snapshot_and_spares_the_next(restore, writer):
    writer.catalog.insert(
        "journal", id="damaged", conversation="talk", safety="0123456789", source="", steps=b"?"
    )
    restore.crash(committed=False)
    journal.recover(writer)
    given_up, rolled_back = restore.notices()
    assert "safety snapshot 01234567 from History" in given_up
    assert (rolled_back, restore.ended_as()) == (INTERRUPTED, (restore.now, False))


def test_giving_up_on_one_entry_does_not_forget_another(restore, writer, monkeypatch):
    writer.catalog.insert("journal", id="damaged", safety="", source="", steps=b"?")
    restore.crash(committed=False)
    before_call(monkeypatch, "move", "b", raising(errno.EACCES))
    with pytest.raises(RollbackIncomplete):
        journal.recover(writer)
    journal.recover(writer)
    assert restore.ended_as() == (restore.now, False)


@pytest.mark.parametrize("fails", [False, True])
def test_restore_ends_no_entry_but_its_own(restore, writer, fails):
    other = {"id": "other", "safety": "", "source": "", "steps": b"", "committed": int(fails)}
    writer.catalog.insert("journal", **other)
    with contextlib.suppress(StoreError):
        restore.run(raising(StoreError("no")) if fails else lambda: None)
    assert writer.catalog.rows("select id, committed from journal") == [("other", fails)]
    assert tree(writer.root) == (restore.now if fails else restore.then)


def test_notice_for_a_deleted_conversation_goes_to_no_other(restore, writer):
    restore.entry = restore.entry._replace(conversation="deleted")
    restore.crash(committed=False)
    journal.recover(writer)
    assert (restore.ended_as(), restore.notices()) == ((restore.now, False), [])


def test_staging_with_no_entry_is_cleared(writer, root):
    Staging(root, "left").make()
    assert journal.needs_recovery(writer.project)
    journal.recover(writer)
    assert not journal.needs_recovery(writer.project)
