import errno
import os
import shutil
from pathlib import Path

import pytest

from flagpost import FlagpostError, disk
from flagpost.store.trees import Entry, Kind
from flagpost.workspace.plan import Step
from flagpost.workspace.staging import Staging, ensure_flagpost_folder, write_entry
from projects import posix_only, tree, write
from restoring import kept, prepare, raising, record_syncs
from views import file, folder

FOLDER = ".flagpost/restore-0123456789"


@pytest.fixture
def staging(root):
    made = Staging(root, "0123456789")
    made.make()
    return made


@pytest.fixture
def trashed(tmp_path, monkeypatch):
    """A folder that stands in for the trash. It refuses what is named "stuck", and all after it."""
    bin_folder = tmp_path / "trashed"
    bin_folder.mkdir()

    def trash(locations):
        for location in locations:
            if os.path.basename(location) == "stuck":
                raise OSError(errno.EIO, "it is stuck")
            os.rename(location, bin_folder / os.path.basename(location))

    monkeypatch.setattr(disk, "trash", trash)
    return bin_folder


def displace(staging, *steps):
    """Put each step's earlier file in old/, as applying would. Its text is its path."""
    for number, step in enumerate(steps):
        if step.displaces:
            Path(staging.old(number)).write_text(step.path)
    return list(steps)


def deletion(path):
    return Step(path, file(path), None)


def test_own_folder_hides_itself_from_git_and_godot(root, monkeypatch):
    hidden = []
    monkeypatch.setattr(disk, "hide", hidden.append)
    assert hidden == [ensure_flagpost_folder(root)]
    contents = {path.name: path.read_bytes() for path in (root / ".flagpost").iterdir()}
    assert contents == {".gitignore": b"*\n", ".gdignore": b""}


@pytest.mark.parametrize(("found", "left"), [(b"", b"*\n"), (b"edited", b"edited")])
def test_ignore_file_is_written_again_only_if_it_was_cut_off(root, monkeypatch, found, left):
    write(root, {".flagpost/.gitignore": found, ".flagpost/.gdignore": b""})
    created, create = [], disk.create
    monkeypatch.setattr(disk, "create", lambda path: created.append(path) or create(path))
    ensure_flagpost_folder(root)
    assert (root / ".flagpost/.gitignore").read_bytes() == left
    assert len(created) == (found != left)


def test_file_named_as_the_own_folder_is_left_alone(root):
    write(root, {".flagpost": "mine"})
    with pytest.raises(FlagpostError, match="is not a folder"):
        ensure_flagpost_folder(root)
    assert Staging.found_in(root) == []


@posix_only
def test_staged_files_are_closed_to_other_users(root, staging):
    write(root, {"a": "secret"})
    staging.keep_copy(str(root / "a"), "a")
    paths = (".flagpost", FOLDER, f"{FOLDER}/new", f"{FOLDER}/old", ".flagpost/kept-01234567/a")
    assert [(root / path).stat().st_mode & 0o777 for path in paths] == [0o700] * 4 + [0o600]


def test_file_is_synced_once_it_is_whole(root, monkeypatch):
    sizes = []
    monkeypatch.setattr(disk, "sync_in_batch", lambda opened: sizes.append(opened.tell()))
    write_entry(str(root / "a"), Entry(Kind.FILE, 0o644), [b"one", b"two"])
    assert (sizes, (root / "a").read_bytes()) == ([6], b"onetwo")


def test_sync_reaches_from_the_staged_files_up_to_the_root(root, staging, monkeypatch):
    synced = record_syncs(monkeypatch, root)
    staging.sync()
    assert synced == [f"{FOLDER}/new", f"{FOLDER}/old", FOLDER, ".flagpost", ""]


def test_only_stagings_are_found(root, staging):
    write(root, {".flagpost/kept-01234567/a": ""})
    assert [each.id for each in Staging.found_in(root)] == [staging.id]


def test_rewrite_is_not_stopped_by_the_draft_of_an_earlier_try(writer, root):
    [step] = prepare(writer, {}, {"a": "whole"}).steps
    staging = Staging(root, "test")
    staging.make()
    Path(staging.new(0) + ".draft").write_text("wh")
    staging.rewrite(0, step.before, writer.store.packs)
    assert Path(staging.old(0)).read_text() == "whole"


def test_kept_file_never_replaces_an_earlier_one(root, staging, monkeypatch):
    for text in "123":
        write(root, {"late": text})
        synced = record_syncs(monkeypatch, root)
        staging.keep(str(root / "late"), "d/a")
    assert kept(root) == {"d/a": "1", "d/a~": "2", "d/a~~": "3"}
    assert synced == [".flagpost/kept-01234567/d"]
    assert staging.notes[-1].endswith("is in .flagpost/kept-01234567/d/a~~.")


def test_only_deleted_files_go_to_the_trash_and_a_whole_folder_as_one(root, staging, trashed):
    steps = displace(
        staging,
        Step("edit", file("edit"), file("new")),
        Step("added", None, file("new")),
        deletion("gone/in/a"),
        Step("gone/in", folder(), None),
        Step("gone", folder(), None),
        Step("stays", folder(0o700), folder()),
        deletion("stays/b"),
    )
    staging.dispose(steps, to_trash=True)
    assert tree(trashed).keys() == {"gone", "gone/in", "gone/in/a", "b"}
    assert (tree(root / FOLDER).keys(), staging.notes) == ({"new", "old"}, [])


@posix_only
def test_folder_in_the_trash_is_closed_to_other_users(staging, trashed):
    staging.dispose(displace(staging, deletion("d/a"), Step("d", folder(), None)), to_trash=True)
    assert tree(trashed)["d"] == ("folder", 0o700)


def test_rollback_puts_nothing_in_the_trash(root, staging, trashed, monkeypatch):
    monkeypatch.setattr(disk, "trash", raising(AssertionError("the trash was used")))
    synced = record_syncs(monkeypatch, root)
    staging.dispose(displace(staging, deletion("a")), to_trash=False)
    assert tree(root / FOLDER).keys() == {"new", "old"}
    assert f"{FOLDER}/old" in synced


@pytest.mark.parametrize("to_trash", [True, False])
def test_displaced_file_that_was_still_written_to_is_kept(root, staging, trashed, to_trash):
    steps = displace(staging, deletion("a"))
    Path(staging.old(0)).write_text("late")
    staging.dispose(steps, to_trash=to_trash)
    assert (kept(root), tree(trashed)) == ({"a": "late"}, {})


def test_disposal_that_was_cut_off_goes_on(root, staging, trashed):
    steps = displace(staging, deletion("done"), deletion("half"), deletion("not begun"))
    os.remove(staging.old(0))
    os.remove(staging.old(1))
    write(root, {f"{FOLDER}/removed/half": "half"})
    staging.dispose(steps, to_trash=True)
    assert (tree(trashed).keys(), staging.notes) == ({"half", "not begun"}, [])
    shutil.rmtree(root / FOLDER)
    staging.dispose(steps, to_trash=True)
    staging.clear()


def test_one_file_that_the_trash_refuses_does_not_keep_the_others_out(root, staging, trashed):
    staging.dispose(displace(staging, *map(deletion, ["a", "stuck", "z"])), to_trash=True)
    staging.clear()
    assert (tree(trashed).keys(), tree(root), kept(root)) == ({"a", "z"}, {}, {})
    assert staging.notes == ["The trash could not take every removed file; they are in History."]


def test_clearing_drops_staged_content_and_keeps_anything_else(root, staging):
    write(root, {f"{FOLDER}/new/0": "in the store"})
    staging.clear()
    assert (staging.exists(), staging.notes) == (False, [])
    write(root, {f"{FOLDER}/new/0": "in the store", f"{FOLDER}/old/0": "unknown"})
    staging.clear()
    assert (staging.exists(), kept(root)) == (False, {"unfinished/old/0": "unknown"})


def test_what_is_put_back_from_the_trash_returns_and_replaces_nothing(root, staging, monkeypatch):
    write(root, {"d/taken": "mine", "file": "mine"})
    write(root / FOLDER / "removed", {"d/free": "1", "d/taken": "2", "file/a": "3"})
    synced = record_syncs(monkeypatch, root)
    staging.clear()
    texts = [(root / path).read_text() for path in ("d/free", "d/taken", "file")]
    assert (texts, synced[0]) == (["1", "mine", "mine"], "d")
    assert kept(root) == {"unfinished/removed/d/taken": "2", "unfinished/removed/file/a": "3"}
