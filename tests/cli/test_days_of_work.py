import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses sh and sparse files")


def texts(flagpost, *options, **settings):
    return [message["text"] for message in flagpost.json("log", *options, **settings)["messages"]]


def test_conversation_is_forked_searched_saved_and_deleted(flagpost, terminal, root):
    first = flagpost.json("checkpoint", "-m", '勇者 "jump" OR (fall')
    original = first["conversation"]
    turn = flagpost.json("send", "!echo boss > boss.gd")
    assert texts(flagpost, "--search", '"JUMP" OR (') == ['勇者 "jump" OR (fall']
    assert (
        "勇者"
        in flagpost("log", "--markdown", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    )
    assert "--search" in flagpost.refused("log", "--markdown", "--search", "x", status=2)

    fork = flagpost.json("fork", turn["id"][:8])["conversation"]
    (inherited,) = flagpost.json("log")["messages"]
    flagpost("restore", inherited["id"], "--yes")
    assert "(1 path put back, 1 message archived, can be undone)" in flagpost("log").stdout
    log = flagpost.json("log", "--conversation", original)
    assert len(log["messages"]) == 2 and "boss.gd" in log["notices"][0]["text"]
    assert "notice     A restore" in flagpost("log", "--conversation", original).stdout

    flagpost("conversations", "rename", fork[:8], "[b]Plan B")
    assert "empty" in flagpost.refused("conversations", "delete", "", "--yes", status=2)
    assert "new" in flagpost.refused("conversations", "delete", "new", "--yes")
    assert "use --yes" in flagpost.refused("conversations", "delete", original)
    asking = terminal("conversations", "delete", original[:8])
    assert "2 messages" in asking.read_until("[y/N]")
    asking.type("y\n")
    assert asking.finish()[0] == 0
    (left,) = flagpost.json("conversations")["conversations"]
    assert (left["id"], left["title"]) == (fork, "[b]Plan B")


def test_history_is_pinned_exported_and_restored_through_the_service(flagpost, root, tmp_path):
    flagpost("service", "start")
    (root / "hero.gd").write_text("old")
    pinned = flagpost.json("checkpoint", "--pin", "-m", "Demo build")
    (root / "hero.gd").write_text("new")
    safety = flagpost.json("restore", pinned["id"], "--mode", "files", "--yes")["safety"]
    kept = {each["id"]: each for each in flagpost.json("history")["snapshots"]}
    assert (kept[safety]["kind"], kept[safety]["files"]) == ("safety", 2)
    assert (kept[pinned["id"]]["kind"], kept[pinned["id"]]["label"]) == ("pinned", "Demo build")

    flagpost("-C", root, "export", safety[:8], "out", cwd=tmp_path)
    assert "not an empty folder" in flagpost.refused("export", pinned["id"], "../out")
    assert (tmp_path / "out/hero.gd").read_text() == "new"

    flagpost("pin", pinned["id"], "--remove")
    flagpost("pin", safety)
    (line,) = [line for line in flagpost("history").stdout.splitlines() if " pinned " in line]
    assert line.startswith(safety[:8])
    flagpost("restore", safety, "--yes", "--conversation", "new")
    assert len(flagpost.json("conversations")["conversations"]) == 2
    flagpost("forget", "--yes")
    assert flagpost.json("history") == {"snapshots": []}


def test_status_tells_drift_with_or_without_git_installed(flagpost, root, home):
    if not shutil.which("git"):
        assert not os.environ.get("CI"), "CI must install git"
        pytest.skip("git is not installed")

    def git(*arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        clean = {"HOME": str(home), "PATH": os.environ["PATH"]}
        return subprocess.check_output([*command, *arguments], cwd=root, env=clean, text=True)

    git("init", "-qb", "main")
    git("commit", "-qm", "one", "--allow-empty")
    earlier = flagpost.json("checkpoint")["conversation"]
    git("switch", "-qc", "boss")
    git("commit", "-qm", "two", "--allow-empty")
    (root / "boss.gd").touch()
    drift = flagpost.json("status", env=os.environ | {"PATH": str(home)})["drift"]
    assert drift["changes"] == [{"path": "boss.gd", "kind": "added"}]
    assert drift["git_now"] == {"branch": "boss", "head": git("rev-parse", "HEAD").strip()}

    flagpost("checkpoint", "--conversation", "new")
    flagpost("config", "set", "retention.warn_gb", "0.000001")
    latest = flagpost.json("status")
    assert (latest["drift"]["changes"], latest["drift"]["git"]) == ([], None)
    assert latest["oversized"]
    told = flagpost("status", "--conversation", earlier).stdout
    assert "added     boss.gd" in told and "moved from main" in told and "flagpost cleanup" in told


def test_large_first_snapshot_is_announced_and_a_folder_excluded(flagpost, terminal, root):
    (root / "raw art").mkdir()
    (root / ".gitignore").write_text("raw art/\n")
    with open(root / "raw art/intro.mov", "wb") as sparse:
        sparse.truncate(3 * 2**30)
    asking = terminal("send", "!touch sent")
    notice = asking.read_until("[y/N]")
    assert "3.2 GB  raw art/  (Git ignores it)" in notice and " free." in notice
    asking.type("\n")
    assert asking.finish() == (1, "")
    assert not (root / "sent").exists() and flagpost.json("projects") == {"projects": []}

    # With nobody to ask it goes on, as far as the unknown conversation that spares us the snapshot.
    unattended = flagpost("checkpoint", "--conversation", "ffffffff", status=1).stderr.splitlines()
    assert "3.2 GB" in unattended[0] and "ffffffff" in unattended[-1]

    assert "not inside the project" in flagpost.refused("coverage", "--exclude", "..")
    assert "not a folder" in flagpost.refused("coverage", "--exclude", "project.godot")
    assert not (root / ".flagpostignore").exists()
    covered = flagpost.json("coverage", "--exclude", "./raw art/")
    assert covered["size"] < 1000 and covered["biggest"][0]["excluded"]
    assert flagpost("checkpoint").stderr == ""
    assert "Covered   4 files, 3.2 GB" in flagpost("coverage", "--include", root / "raw art").stdout


def test_moved_project_is_offered_its_history(flagpost, terminal, root, home):
    flagpost("checkpoint", "-m", "before")
    copy = shutil.copytree(root, root.with_name("copy"))
    assert "still exists" in flagpost.refused("relink", "../game", cwd=copy)

    flagpost.root = second = root.rename(root.with_name("it's moved"))
    assert f"  flagpost relink {root}\n" in flagpost("status").stdout
    assert f"{root}  (missing)" in flagpost("projects", cwd=home).stdout
    asking = terminal("checkpoint", "-m", "after")
    asking.read_until("Relink it now? [y/N]")
    asking.type("y\n")
    assert asking.finish()[0] == 0

    flagpost.root = second.rename(root.with_name("third"))
    assert "history was relinked" in flagpost("checkpoint", "-m", "unattended").stderr

    third, flagpost.root = flagpost.root, shutil.copytree(flagpost.root, root.with_name("fourth"))
    shutil.rmtree(third)
    relink = flagpost("checkpoint", "-m", "on another disk").stderr.split("`")[1]
    forget = shlex.split(flagpost(*shlex.split(relink)[1:]).stdout.splitlines()[-1])[1:]
    assert "use --yes" in flagpost.refused(*forget, cwd=home)
    flagpost(*forget, "--yes", cwd=home)
    assert "no history" in flagpost.refused(*forget, "--yes", cwd=home)
    assert texts(flagpost) == ["before", "after", "unattended"]


def test_overrides_moving_the_store_and_conversation_cleanup(flagpost, root, home):
    flagpost("config", "set", "retention.days", "7", "--project")
    assert flagpost("config", "get", "retention.days", "--project").stdout == "7\n"
    assert flagpost("config", "get", "retention.days").stdout == "30\n"
    assert flagpost.json("config", "unset", "retention.days", "--project")["value"] == 30
    assert "whole machine" in flagpost.refused("config", "set", "store.location", "x", "--project")

    flagpost("checkpoint")
    old = Path(flagpost.json("status")["store"])
    assert "inside a project" in flagpost.refused("config", "set", "store.location", "x")
    flagpost("config", "set", "store.location", "vault", cwd=home)
    (known,) = flagpost.json("projects", cwd=home)["projects"]
    assert Path(known["store"]).is_relative_to(home.resolve() / "vault") and not old.exists()
    flagpost("config", "unset", "store.location", cwd=home)
    assert old.exists() and "all is well" in flagpost("verify").stdout

    (file,) = (file for file in old.glob("catalog*") if "-" not in file.name)
    with closing(sqlite3.connect(file)) as catalog, catalog:
        sql = "update conversations set updated = updated - ?1, written = written - ?1"
        catalog.execute(sql, [31 * 86400])
    flagpost("config", "set", "conversations.cleanup", "true")
    assert "1 conversation, " in flagpost("cleanup", "--dry-run").stdout
    assert flagpost.json("cleanup", "--yes")["conversations"] == 1
