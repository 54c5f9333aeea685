import _winapi
import contextlib
import ctypes
import os
import secrets
import stat
import threading
import time
from pathlib import Path

import pytest

from flagpost import FlagpostError, api, disk
from flagpost.editors.server import EditorServer
from flagpost.machine.home import data_folder
from flagpost.service.local import Local
from flagpost.workspace import reading
from flagpost.workspace.watch_other import WINE
from projects import keeps_read_only, tree, write

needs_links = pytest.mark.skipif(WINE, reason="Wine makes no junctions or links")
SHARE_NOTHING, SHARE_READ = 0, 1


def lock(path, sharing=SHARE_READ):
    """Opens the file as another program would, and gives the function that lets go."""
    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, sharing, 0, 3, 0, 0)
    return lambda: _winapi.CloseHandle(handle)


@contextlib.contextmanager
def locked_until_retried(path, sharing=SHARE_READ):
    """The lock ends during the first pause between attempts."""
    waiting, sleep = [lock(path, sharing)], time.sleep

    def pause(seconds):
        if waiting and threading.current_thread() is threading.main_thread():
            waiting.pop()()
        sleep(seconds)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "sleep", pause)
        yield
    assert not waiting, "the lock was never in the way"


def age_the_stamps():
    time.sleep(reading.MARGIN_NS / 1e9 + 0.1)


@pytest.fixture
def edited(game):
    game.write(dict.fromkeys("abc", "old"))
    message = game.checkpoint()
    game.write(dict.fromkeys("abc", "newer"))
    return message


@pytest.mark.parametrize("sharing", [SHARE_READ, SHARE_NOTHING])
def test_file_locked_for_a_moment_is_restored_after_a_short_retry(game, edited, sharing):
    with locked_until_retried(game.root / "b", sharing):
        game.restore(edited)
    assert [game.read(name) for name in "abc"] == ["old"] * 3


def test_lasting_lock_rolls_back_names_the_path_and_archives_nothing(game, edited):
    before, unlock = game.tree(), lock(game.root / "b")
    with pytest.raises(FlagpostError, match=r"^b cannot be restored.*Nothing was changed"):
        game.restore(edited)
    unlock()
    assert game.tree() == before
    assert [message.archived for message in game.log()] == [False]
    game.restore(edited)
    assert game.read("b") == "old"


def test_file_locked_against_reading_is_skipped_and_never_taken_for_absent(game, edited):
    unlock = lock(game.root / "b", SHARE_NOTHING)
    sent = game.call(api.Checkpoint())
    unlock()
    assert [skipped.path for skipped in sent.skipped] == ["b"]
    game.write({"a": "newest"})
    game.restore(sent.id)
    assert (game.read("a"), game.read("b")) == ("newer", "newer")


def test_replacing_a_file_locked_for_a_moment_is_retried(root):
    write(root, {"a": "old"})
    with locked_until_retried(root / "a"):
        disk.write_atomically(root / "a", b"new")
    assert (root / "a").read_text() == "new"


def test_reading_blocks_no_save_rename_or_removal(root):
    write(root, {"a": "old"})
    with disk.open_to_read(root / "a") as file:
        write(root, {"a": b"new\r\n\x1a!"})
        (root / "a").rename(root / "b")
        (root / "b").unlink()
        assert file.read() == b"new\r\n\x1a!"
    assert tree(root) == {}


def test_editor_that_closes_while_its_announcement_is_read_is_withdrawn(root):
    server = EditorServer("Host", root, None)
    (announcement,) = (data_folder() / "editors").iterdir()
    with locked_until_retried(announcement):
        server.close()
    assert not announcement.exists()


def test_read_only_files_are_replaced_and_removed(game):
    game.write({"changed": "1"})
    first, message = game.tree(), game.checkpoint()
    game.write({"changed": "2", "icons/added": "2"})
    for name in ("changed", "icons/added"):
        (game.root / name).chmod(stat.S_IREAD)
    game.restore(message)
    assert game.tree() == first
    assert sorted(os.listdir(game.root / ".flagpost")) == [".gdignore", ".gitignore"]


@keeps_read_only
def test_read_only_files_come_back_read_only(game):
    game.write({"changed": "1", "deleted": "1"})
    (game.root / "deleted").chmod(stat.S_IREAD)
    first, message = game.tree(), game.checkpoint()
    (game.root / "deleted").chmod(stat.S_IWRITE)
    (game.root / "deleted").unlink()
    game.write({"changed": "2", "icons/added": "2"})
    for name in ("changed", "icons/added"):
        (game.root / name).chmod(stat.S_IREAD)
    second = game.tree()
    game.restore(message)
    assert game.tree() == first
    game.undo()
    assert game.tree() == second
    assert sorted(os.listdir(game.root / ".flagpost")) == [".gdignore", ".gitignore"]


@pytest.mark.parametrize("renamed", ["Art/Hero.png", "Art"])
def test_case_only_rename_is_restored_and_undone(game, renamed):
    game.write({"Art/Hero.png": "hero", "Art/Deep/cave": "cave"})
    first, message = game.tree(), game.checkpoint()
    path = game.root / renamed
    # In two steps, as Wine ignores a rename that changes only the case.
    path.rename(path.with_name("between")).rename(path.with_name(path.name.lower()))
    second = game.tree()
    assert second != first
    game.restore(message)
    assert game.tree() == first
    game.undo()
    assert game.tree() == second


def test_project_reopened_in_another_letter_case_keeps_its_history(game, edited):
    game.local.close()
    game.local = Local(Path(str(game.root).swapcase()))
    assert [message.id for message in game.log()] == [edited]
    game.restore(edited)
    assert game.read("a") == "old"


def test_paths_over_260_characters_are_restored_and_undone(game):
    root, deep = Path(disk.extended(game.root)), "/".join(["folder" * 10] * 6)
    write(root, {f"{deep}/changed": "1", f"{deep}/old/deleted": "1"})
    first, message = tree(root), game.checkpoint()
    disk.remove_tree(root / deep / "old")
    write(root, {f"{deep}/changed": "2", f"{deep}/added": "2"})
    second = tree(root)
    game.restore(message)
    assert tree(root) == first
    game.undo()
    assert tree(root) == second
    assert sorted(os.listdir(root / ".flagpost")) == [".gdignore", ".gitignore"]


def test_edit_of_the_same_length_with_its_time_put_back_is_noticed(game):
    game.write({"a": "1"})
    before = os.stat(game.root / "a")
    age_the_stamps()
    message = game.checkpoint()
    game.write({"a": "2"})
    os.utime(game.root / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    game.restore(message)
    assert game.read("a") == "1"


def test_stamp_is_current_for_a_file_being_written_by_another_name(root, tmp_path):
    write(root, {"a": "1"})
    os.link(root / "a", tmp_path / "other")
    with open(tmp_path / "other", "ab", buffering=0) as file:
        file.write(b"23")
        ((_, _, (size, modified, _, inode)),) = disk.list_folder(str(root))
        status = os.fstat(file.fileno())
    assert (size, modified, inode) == (3, status.st_mtime_ns, status.st_ino)


@needs_links
@pytest.mark.parametrize("target_stays", [True, False])
def test_junction_is_treated_as_a_link(game, tmp_path, target_stays):
    outside, junction = tmp_path / "outside", game.root / "shared"
    write(outside, {"asset": "theirs"})
    empty = game.checkpoint()
    _winapi.CreateJunction(str(outside), str(junction))
    target = os.readlink(junction)
    assert game.covered() == set()
    game.restore(empty)
    assert not os.path.lexists(junction)
    assert (outside / "asset").read_text() == "theirs"
    if not target_stays:
        disk.remove_tree(outside)
    game.undo()
    assert os.lstat(junction).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    assert os.readlink(junction) == target


@pytest.mark.parametrize("refusal", ["no privilege", "symbolic link", "junction"])
def test_link_that_cannot_be_created_is_named_before_anything_is_touched(game, refusal):
    if refusal != "no privilege" and not WINE:
        pytest.skip("only Wine really refuses here")

    def unprivileged(*_, **__):
        raise ctypes.WinError(1314)

    game.write({"a": "old", "shared": ""})
    listed = disk.list_folder
    # A system that cannot make a link cannot set one up either, so a file poses as one.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            disk,
            "list_folder",
            lambda path: [(n, stat.S_IFLNK if n == "shared" else m, s) for n, m, s in listed(path)],
        )
        patch.setattr(disk, "read_link", lambda _: ("C:\\art", 2 if refusal == "junction" else 1))
        message = game.checkpoint()
    (game.root / "shared").unlink()
    game.write({"a": "newer"})
    before = disk.list_folder(str(game.root))[-1]
    with pytest.MonkeyPatch.context() as patch:
        if refusal == "no privilege":
            patch.setattr(os, "symlink", unprivileged)
        reason = "Developer Mode" if refusal == "no privilege" else ""
        with pytest.raises(FlagpostError, match=f"^shared cannot be restored.*{reason}"):
            game.restore(message)
    assert (before[0], list(game.tree())) == ("a", ["a"])
    assert before in disk.list_folder(str(game.root))
    assert [each.archived for each in game.log()] == [False]


def test_removed_files_go_to_the_recycle_bin(game):
    message, content = game.checkpoint(), secrets.token_hex()
    game.write({"a new sprite.flagpost-test": content})
    game.restore(message)
    assert game.tree() == {}
    if WINE:  # its bin is the host's trash, which .ci/wine moves
        recycle_bin = Path("Z:" + os.environ["FLAGPOST_WINE_TRASH"])
    else:
        recycle_bin = Path(game.root.anchor, "$Recycle.Bin")
    found = [Path(folder, name) for folder, _, names in os.walk(recycle_bin) for name in names]
    ours = [file for file in found if file.suffix.lower() in (".flagpost-test", ".fla")]
    assert content.encode() in [file.read_bytes() for file in ours]


def test_listing_makes_three_calls_for_each_file(root, monkeypatch):
    calls = []

    class Counted:
        def __init__(self, library):
            self.library = library

        def __getattr__(self, name):
            calls.append(name)
            return getattr(self.library, name)

    write(root, {"a": "1", "b": "22", "folder/c": ""})
    for library in ("_KERNEL", "_NT"):
        monkeypatch.setattr(disk.native, library, Counted(getattr(disk.native, library)))
    sizes = {name: stamp[0] for name, _, stamp in disk.list_folder(str(root)) if stamp[3]}
    assert sizes == {"a": 1, "b": 2}
    assert calls == ["CreateFileW", "NtQueryInformationFile", "CloseHandle"] * 2
