"""A file that Flagpost writes must get the group and access list of any file made beside it."""

import errno
import os
import shutil
import struct
import subprocess
import sys

import pytest

from flagpost import api, disk
from flagpost.setup import files
from flagpost.workspace import ignore_file
from restoring import before_call, raising

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX access lists")
TEAM, TEAMMATE = 4242, 4243
ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
_ENTRY, _NAMED_USER, _MASK, _NOBODY = struct.Struct("<HHI"), 2, 16, 2**32 - 1


def share(folder):
    """Give a folder to the team, and let a teammate write whatever is made in it."""
    entries = [(1, 7, _NOBODY), (_NAMED_USER, 7, TEAMMATE), (4, 7, _NOBODY)]
    entries += [(_MASK, 7, _NOBODY), (32, 5, _NOBODY)]
    folder.mkdir(exist_ok=True)
    try:
        os.chown(folder, -1, TEAM)
        os.setxattr(folder, DEFAULT, b"\2\0\0\0" + b"".join(_ENTRY.pack(*e) for e in entries))
    except OSError as error:
        pytest.skip(f"needs root and access lists: {error}")
    folder.chmod(0o2775)


def access_of(path):
    """Return a path's group, and the users that its access list names."""
    listed = os.getxattr(path, ACCESS)[4:] if ACCESS in os.listxattr(path) else b""
    users = [who for tag, _, who in _ENTRY.iter_unpack(listed) if tag == _NAMED_USER]
    return path.stat().st_gid, users


@linux_only
def test_restored_files_and_folders_inherit_from_their_folder_and_keep_their_modes(game):
    share(game.root / "art")
    game.write({"art/a": "old", "art/in/b": "old", "plain": "old"})
    (game.root / "art/a").chmod(0o640)
    (game.root / "art/link").symlink_to("a")
    then, first = game.tree(), game.checkpoint()
    shutil.rmtree(game.root / "art/in")
    (game.root / "art/link").unlink()
    game.write({"art/a": "new", "plain": "new"})
    game.restore(first)
    assert game.tree() == then
    for name in ("art/a", "art/in", "art/in/b"):
        assert access_of(game.root / name) == (TEAM, [TEAMMATE])
    assert (game.root / "art/link").lstat().st_gid == TEAM
    assert access_of(game.root / "plain") == (os.getegid(), [])


@linux_only
def test_file_in_a_private_folder_gets_nothing_from_a_shared_root(game):
    game.write({"private/a": "old"})
    share(game.root)
    first = game.checkpoint()
    game.write({"private/a": "new"})
    game.restore(first)
    assert access_of(game.root / "private/a") == (os.getegid(), [])
    assert (game.root / ".flagpost").stat().st_mode & 0o7777 == 0o2775  # so teammates can restore


@linux_only
def test_reverting_one_file_changes_nothing_about_its_folders(game):
    game.write({"art/in/a": "old"})
    first = game.checkpoint()
    folders = [game.root / "art", game.root / "art/in"]
    for folder in folders:
        share(folder)
    game.write({"art/in/a": "new"})
    game.restore(first, paths=["art/in/a"])
    assert (game.read("art/in/a"), access_of(game.root / "art/in/a")) == ("old", (TEAM, [TEAMMATE]))
    for folder in folders:
        assert (folder.stat().st_mode & 0o7777, folder.stat().st_gid) == (0o2775, TEAM)
        assert os.listxattr(folder) == [DEFAULT]


@linux_only
def test_deleted_shared_folder_gets_its_group_back_by_the_warnings_command(game):
    art = game.root / "team's art"
    share(art)
    game.write({"team's art/in/a": "1"})
    then, first = game.tree(), game.checkpoint()
    shutil.rmtree(art)
    (warning,) = game.restore(first).warnings
    subprocess.run(warning.split("`")[1].replace("GROUP", str(TEAM), 1), shell=True, check=True)
    assert game.tree() == then
    game.write({"team's art/in/later": "1"})
    assert {path.stat().st_gid for path in (art, *art.rglob("*"))} == {TEAM}


@linux_only
def test_exported_files_inherit_from_their_folder(game, tmp_path):
    game.write({"in/a": "1"})
    share(tmp_path / "shared")
    game.call(api.Export(game.checkpoint(), str(tmp_path / "shared/out")))
    for name in ("in", "in/a"):
        assert access_of(tmp_path / "shared/out" / name) == (TEAM, [TEAMMATE])


@linux_only
def test_setup_and_the_ignore_file_are_as_writable_as_any_new_file(root):
    share(root)
    (root / "probe").touch()
    files.write({root / "addons/plugin.cfg": b"1"}, root)
    ignore_file.set_excluded(root, "build", True)
    for name in ("addons/plugin.cfg", ".flagpostignore"):
        assert os.getxattr(root / name, ACCESS) == os.getxattr(root / "probe", ACCESS)
    (root / ".flagpostignore").chmod(0o600)
    ignore_file.set_excluded(root, "build", False)
    assert (root / ".flagpostignore").stat().st_mode & 0o777 == 0o600


def test_dry_run_names_a_folder_that_cannot_be_written(ordinary_game):
    game = ordinary_game
    game.write({"locked/a": "old", "opened/a": "old"})
    (game.root / "locked").chmod(0o555)
    first = game.checkpoint()
    game.write({"locked/a": "new", "opened/a": "new"})
    (game.root / "opened").chmod(0o555)
    (warning,) = game.restore(first, dry_run=True).warnings
    assert "refused at locked: you may not write there" in warning


@pytest.mark.skipif(sys.platform == "win32", reason="tests/windows loads a real DLL")
def test_file_that_can_be_renamed_and_not_deleted_is_removed_by_a_later_restore(game, monkeypatch):
    game.write({"game.dll": "old", "z": "old"})
    then, first = game.tree(), game.checkpoint()
    game.write({"game.dll": "new", "z": "new"})
    before_call(monkeypatch, "remove", "0", raising(errno.ETXTBSY))
    monkeypatch.setattr(disk, "remove_without_waiting", raising(errno.ETXTBSY))
    assert game.restore(first).warnings == [
        "A running program still has the earlier game.dll; restart it."
    ]
    assert (game.tree(), game.store.catalog.rows("select 1 from journal")) == (then, [])
    (left,) = game.root.glob(".flagpost/[!.]*")
    monkeypatch.setattr(disk, "remove_without_waiting", os.unlink)
    game.undo()
    assert not disk.exists(left)
