"""Loaded libraries, open files and inherited access lists, as a restore meets them."""

import _ctypes
import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from flagpost import api
from flagpost.workspace.watch_other import WINE


def test_loaded_library_is_replaced_and_leaves_no_restore_open(game):
    game.write({"game.dll": "old"})
    first = game.checkpoint()
    shutil.copyfile(Path(sys.base_prefix, "python3.dll"), game.root / "game.dll")
    library = ctypes.WinDLL(str(game.root / "game.dll"))
    try:
        assert game.restore(first).done
        assert game.read("game.dll") == "old"
        assert game.store.catalog.rows("select 1 from journal") == []
        assert list(game.root.glob(".flagpost/restore-*")) == []
    finally:
        _ctypes.FreeLibrary(library._handle)
    game.undo()
    assert list(game.root.glob(".flagpost/in-use-*")) == []


def test_dry_run_names_a_file_that_a_program_holds_open(game):
    game.write({"hero.psd": "old"})
    first = game.checkpoint()
    game.write({"hero.psd": "newer"})
    assert game.restore(first, dry_run=True).warnings == []
    with (game.root / "hero.psd").open("rb"):
        (warning,) = game.restore(first, dry_run=True).warnings
    assert "refused at hero.psd: a program has it open" in warning


def access_list(path):
    lines = subprocess.run(["icacls", path], capture_output=True, text=True, check=True).stdout
    return {line.strip() for line in lines.replace(str(path), "").splitlines() if ":(" in line}


@pytest.mark.skipif(WINE, reason="Wine keeps no access lists")
def test_restored_and_exported_paths_inherit_their_folders_access_list(game):
    game.write({"art/a": "old", "art/in/b": "old"})
    local_service = "*S-1-5-19:(OI)(CI)M"
    subprocess.run(["icacls", game.root / "art", "/grant", local_service], check=True)
    first = game.checkpoint()
    names = ("art/a", "art/in", "art/in/b")
    expected = [access_list(game.root / name) for name in names]
    shutil.rmtree(game.root / "art/in")
    game.write({"art/a": "new"})
    game.restore(first)
    assert [access_list(game.root / name) for name in names] == expected
    out = game.root / "art/out"
    game.call(api.Export(first, str(out)))
    assert [access_list(out / name) for name in names] == expected
