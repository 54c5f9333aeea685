"""Network disks, the Microsoft Store's Python, the Dock's PATH, and locales that are not UTF-8."""

import errno
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from flagpost import FlagpostError, api, disk
from flagpost.assistants import presets
from flagpost.base import dial
from flagpost.machine import home as flagpost_home
from flagpost.machine import preferences
from projects import posix_only, write


def mount(monkeypatch, folder, kind):
    folder.mkdir(exist_ok=True)
    share = SimpleNamespace(mountpoint=str(folder.resolve()), fstype=kind, device="nas:/games")
    mounts = [*psutil.disk_partitions(all=True), share]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: mounts)


@posix_only
@pytest.mark.parametrize("kind", ["nfs4", "fuse.sshfs", "macfuse"])
def test_history_is_not_begun_on_a_network_disk(game, tmp_path, monkeypatch, kind):
    mount(monkeypatch, flagpost_home.data_folder(), kind)
    with pytest.raises(FlagpostError, match=r"network disk.*store\.location"):
        game.checkpoint()
    game.call(api.SetPreferences({"store.location": str(tmp_path / "local")}))
    game.checkpoint()
    (tmp_path / "link").symlink_to(flagpost_home.data_folder())
    for location in (str(tmp_path / "link/new"), None):
        with pytest.raises(FlagpostError, match="network disk"):
            game.call(api.SetPreferences({"store.location": location}))
    assert preferences.load().store.location == str(tmp_path / "local")


@posix_only
def test_history_already_on_a_network_disk_opens_and_can_leave(game, tmp_path, monkeypatch):
    game.checkpoint()
    mount(monkeypatch, flagpost_home.data_folder(), "cifs")
    game.restart()
    game.checkpoint()
    assert "network disk" in game.call(api.Status()).store_warning
    game.call(api.SetPreferences({"store.location": str(tmp_path / "local")}))
    assert (game.call(api.Status()).store_warning, len(game.log())) == (None, 2)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has UNC paths")
def test_unc_path_is_a_network_disk_and_a_long_local_one_is_not(tmp_path):
    assert disk.network_kind(r"\\localhost\share\histories")
    assert not disk.network_kind(disk.extended(tmp_path))


def test_store_python_does_not_begin_a_history_in_app_data(game, home, monkeypatch):
    monkeypatch.setenv("FLAGPOST_HOME", str(home / "AppData/Local/flagpost"))
    package = "PythonSoftwareFoundation.Python.3.12_3.12.2800.0_x64__qbz5n2kfra8p0"
    monkeypatch.setattr(sys, "base_prefix", rf"C:\Program Files\WindowsApps\{package}")
    with pytest.raises(FlagpostError, match=r"python\.org"):
        game.checkpoint()


@posix_only
def test_macos_syncs_on_a_disk_without_full_sync(tmp_path, monkeypatch):
    import fcntl

    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    synced = []
    with disk.create(tmp_path / "a") as file, monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        mac.setattr(fcntl, "fcntl", unsupported)
        mac.setattr(os, "fsync", synced.append)
        disk.sync(file)
        disk.flush_drive(tmp_path)
    assert synced == [file]


@posix_only
def test_macos_flushes_the_drive_for_a_batch_and_not_for_each_file(tmp_path, monkeypatch):
    import fcntl

    calls = []
    with disk.create(tmp_path / "a") as file, monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        mac.setattr(fcntl, "fcntl", lambda _, command: calls.append(command))
        mac.setattr(os, "fsync", lambda _: calls.append("fsync"))
        disk.sync_in_batch(file)
        disk.flush_drive(tmp_path)
        disk.sync(file)
    assert calls == ["fsync", 51, 51]


def test_port_with_no_listener_is_refused():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(OSError):
            dial.connect(silent.getsockname()[1], 1)
        silent.listen()
        with dial.connect(silent.getsockname()[1], 7) as connection:
            assert connection.gettimeout() == 7


@posix_only
def test_assistant_and_its_node_are_found_with_the_docks_path(home):
    old, new = (f".nvm/versions/node/{version}/bin" for version in ("v9.11.2", "v22.1.0"))
    write(home, {f"{folder}/my-agent": "" for folder in (old, new)})
    for folder in (old, new):
        (home / folder / "my-agent").chmod(0o755)
    dock = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    assert presets.find("custom", "my-agent", dock).command == (str(home / new / "my-agent"),)
    path = presets.with_full_path(dock)["PATH"].split(":")
    assert path[:2] == ["/usr/bin", "/bin"] and str(home / new) in path


@posix_only
def test_preferences_and_projects_keep_their_letters_in_the_c_locale(tmp_path):
    from flagpost.machine import registry

    root, stores = tmp_path.resolve() / "ゲーム\u3000é", tmp_path / "histoires é"
    for folder in (root, stores):
        folder.mkdir()
    preferences.change({"store.location": str(stores)})
    preferences.change({"retention.days": 3}, root)
    registry.add(root)
    code = (
        "import sys, pathlib; from flagpost.machine import preferences as p, registry;"
        "root = pathlib.Path(sys.argv[1]); loaded = p.load(root);"
        "assert loaded.retention.days == 3 and loaded.stores().is_dir() and registry.find(root);"
        "p.change({'retention.days': 4, 'assistant.command': root.name}, root)"
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", code, root], env=os.environ | ascii_only, check=True)
    assert preferences.overrides(root) == {"retention.days": 4, "assistant.command": root.name}
