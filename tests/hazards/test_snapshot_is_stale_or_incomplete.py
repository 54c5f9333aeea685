import errno
import io
import itertools
import mmap
import os
import shutil
import socket
import threading
from pathlib import Path

import psutil
import pytest

from flagpost import api, disk
from flagpost.base.values import Change, Skipped
from flagpost.cli.main import run
from flagpost.service import address, control
from flagpost.service.remote import Remote
from flagpost.service.server import Server
from flagpost.store import files
from projects import eventually, posix_only, tree, write
from watching import limit_watches, linux_only


def rewrite_keeping_the_time(file, data):
    old = file.stat()
    file.write_bytes(data)
    os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))


@pytest.mark.parametrize("closed", ["art/hero.png", "art"])
def test_unreadable_path_is_named_with_status_3_and_later_left_alone(ordinary_game, capsys, closed):
    game = ordinary_game
    game.write({"art/hero.png": "1", "code": "1"})
    (game.root / closed).chmod(0)
    assert run(["-C", str(game.root), "checkpoint"]) == 3
    assert closed in "".join(capsys.readouterr())
    (game.root / closed).chmod(0o755)
    game.write({"art/hero.png": "2", "code": "2"})
    restored = game.restore(game.log()[0].id)
    assert [skip.path for skip in restored.left_alone] == [closed]
    assert (game.read("art/hero.png"), game.read("code")) == ("2", "1")


def test_online_only_file_is_skipped_and_never_stored_as_empty(game, exported, monkeypatch):
    game.write({"cloud.wav": "sound", "code": "1"})
    real = disk.open_to_read

    def refusing(path):
        if str(path).endswith("cloud.wav"):
            raise OSError(errno.EIO, "it is stored online only")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(disk, "open_to_read", refusing)
        sent = game.call(api.Checkpoint())
    assert sent.skipped == [Skipped("cloud.wav", "it is stored online only")]
    assert os.listdir(exported(sent.id)) == ["code"]
    assert game.restore(sent.id).changes == []
    assert "cloud.wav" in game.covered()


def test_edits_made_while_closed_are_in_the_next_checkpoint(game, exported, settled):
    game.write({"edited": "1", "deep/deleted": "1", "same": "1"})
    game.checkpoint()
    game.restart()
    game.write({"edited": "longer", "deep/added": "2"})
    (game.root / "deep/deleted").unlink()
    assert tree(exported(game.checkpoint())) == game.tree()


@pytest.mark.parametrize("age", ["fresh", "settled"])
def test_edit_with_the_same_length_and_time_is_noticed(game, exported, request, age):
    if age == "settled":
        request.getfixturevalue("settled")
    game.write({"a": "111"})
    first = game.checkpoint()
    rewrite_keeping_the_time(game.root / "a", b"222")
    assert (exported(game.checkpoint()) / "a").read_text() == "222"
    rewrite_keeping_the_time(game.root / "a", b"333")
    safety = game.restore(first).safety
    assert (game.read("a"), (exported(safety) / "a").read_text()) == ("111", "333")


def test_write_through_a_memory_map_is_noticed_before_it_is_replaced(game, exported, settled):
    game.write({"save": "first"})
    message = game.checkpoint()
    with (game.root / "save").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:] = b"later"  # only the first write to a page moves the file's times
        game.checkpoint()
        mapped[:] = b"final"
    safety = game.restore(message).safety
    assert (game.read("save"), (exported(safety) / "save").read_text()) == ("first", "final")


@pytest.mark.parametrize("rewrites", [1, 1000])
def test_file_rewritten_while_it_is_read_is_never_stored_torn(
    game, exported, monkeypatch, rewrites
):
    size, versions, real = 2 * files.SMALL, itertools.count(1), disk.open_to_read
    game.write({"bake": bytes(size)})

    class Rewritten(io.FileIO):
        def readinto(self, buffer):
            half = super().readinto(memoryview(buffer)[: size // 2])
            if self.tell() == size // 2 and (version := next(versions)) <= rewrites:
                with (game.root / "bake").open("r+b") as file:
                    file.write(bytes([version]) * size)
            return half

    monkeypatch.setattr(
        disk, "open_to_read", lambda path: (Rewritten if str(path).endswith("bake") else real)(path)
    )
    sent = game.call(api.Checkpoint())
    if rewrites == 1:
        assert set((exported(sent.id) / "bake").read_bytes()) == {1}
    else:
        assert sent.skipped == [Skipped("bake", "it kept changing while it was read")]
        assert tree(exported(sent.id)) == {}


@pytest.mark.parametrize("was", ["file", "folder"])
@pytest.mark.parametrize(
    "becomes", ["nothing", "the other", pytest.param("pipe", marks=posix_only)]
)
def test_path_that_vanishes_or_changes_type_in_a_scan_fails_nothing(
    game, exported, just_before, was, becomes
):
    game.write({"steady": "1", "moving" if was == "file" else "moving/inner": "1"})

    def change():
        (os.unlink if was == "file" else shutil.rmtree)(game.root / "moving")
        if becomes == "pipe":
            os.mkfifo(game.root / "moving")
        elif becomes == "the other":
            game.write({"moving/inner" if was == "file" else "moving": "2"})

    just_before("open_to_read" if was == "file" else "list_folder", "moving", change)
    sent = game.call(api.Checkpoint())
    assert os.listdir(exported(sent.id)) == ["steady"]
    assert [skip.path for skip in sent.skipped] == ([] if becomes == "nothing" else ["moving"])
    assert tree(exported(game.checkpoint())) == game.tree()


@posix_only
def test_pipe_and_socket_neither_hang_nor_go(game, monkeypatch):
    message = game.checkpoint()
    monkeypatch.chdir(game.root)  # a socket's path has to be short
    os.mkfifo("pipe")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
        assert game.covered() == set()
        game.restore(message)
    assert {"pipe", "socket"} <= set(os.listdir())


def test_checkpoint_is_exact_after_more_changes_than_a_watcher_can_queue(root, tmp_path):
    write(root, {"a": "1", "b": "1", "unheard": "1"})
    remote, touched = Remote(root), [str(root / name) for name in "ab"]
    remote.call(api.Checkpoint())
    service = psutil.Process(control.find_running(root).pid)
    service.suspend()  # so that the system's queue fills
    try:
        for number in range(50_000):
            os.utime(touched[number % 2])
        rewrite_keeping_the_time(root / "unheard", b"2")
        write(root, {"new/c": "2"})
    finally:
        service.resume()
    remote.call(api.Export(remote.call(api.Checkpoint()).id, str(tmp_path / "export")))
    assert tree(tmp_path / "export") == tree(root)


@linux_only
def test_checkpoint_is_exact_when_the_system_has_no_watch_to_spare(root, tmp_path, monkeypatch):
    limit_watches(monkeypatch, 0)
    write(root, {"a": "1"})
    Path(address.file_for(root)).parent.mkdir(parents=True)
    with Server(root) as server:
        serving = threading.Thread(target=server.run)
        serving.start()
        try:
            eventually(Path(address.file_for(root)).exists)
            remote = Remote(root)
            first = remote.call(api.Checkpoint()).id
            write(root, {"a": "2"})
            second = remote.call(api.Checkpoint()).id
            assert remote.call(api.Diff(first, second)).changes == [Change("a", "modified")]
        finally:
            server.stopping.set()
            serving.join()


def test_folder_moved_in_is_covered_and_so_are_later_edits_in_it(root, tmp_path):
    write(tmp_path, {"pack/deep/a": "1"})
    remote = Remote(root)
    remote.call(api.Checkpoint())
    (tmp_path / "pack").rename(root / "pack")
    for text in "12":
        rewrite_keeping_the_time(root / "pack/deep/a", text.encode())
        remote.call(api.Export(remote.call(api.Checkpoint()).id, str(tmp_path / text)))
        assert tree(tmp_path / text) == tree(root)
