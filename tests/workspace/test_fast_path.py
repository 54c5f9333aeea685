import contextlib
import functools
import mmap
import os
import random

import pytest

from flagpost import api, disk
from flagpost.base.task import Task
from flagpost.base.values import Change
from flagpost.machine import preferences
from flagpost.runtime import background
from flagpost.runtime.background import Background
from flagpost.service.local import Local
from flagpost.service.remote import Remote
from flagpost.workspace import reading
from projects import eventually, write
from watching import limit_watches, linux_only, watch

pytestmark = linux_only


@pytest.fixture
def watched(game, monkeypatch):
    monkeypatch.setattr(reading, "MARGIN_NS", 0)
    with contextlib.closing(watch(game.local.project)):
        yield game


def changes_in_next_checkpoint(game, change):
    before = game.checkpoint()
    change()
    return game.call(api.Diff(before, game.checkpoint())).changes


def test_checkpoint_touches_only_what_changed(watched, monkeypatch):
    watched.write(
        {f"area{a}/room{r}/{n}": "x" for a in range(5) for r in range(5) for n in range(5)}
    )
    watched.checkpoint()
    touched = []

    def spy(name, real, path, *more, **options):
        touched.append((name, os.path.relpath(path, watched.root)))
        return real(path, *more, **options)

    for name in ("list_folder", "list_some", "open_to_read"):
        monkeypatch.setattr(disk, name, functools.partial(spy, name, getattr(disk, name)))
    watched.write({"area1/room2/3": "y"})
    watched.checkpoint()
    assert [each for each in touched if not each[1].startswith(("..", ".flagpost"))] == [
        ("list_some", "."),
        ("list_some", "area1"),
        ("list_some", "area1/room2"),
        ("open_to_read", "area1/room2/3"),
    ]
    assert watched.call(api.Status()).walks is None


def test_file_that_is_hashed_again_waits_to_be_stored_only_if_it_differs(watched):
    watched.write({"a/same": "1", "b/other": "1"})
    watched.checkpoint()
    watched.write({"a/same": "1", "b/other": "2"})
    scanner = watched.local.project.scanner
    for _ in range(2):  # the second time, neither differs from what was last hashed
        scanner.mark_dirty("b/other")
        scanner.current_view(Task())
        assert [path for path, _ in scanner.unstored()] == ["b/other"]
    saved = watched.checkpoint()
    watched.write({"a/same": "3", "b/other": "3"})
    watched.call(api.Restore(saved))
    assert [(watched.root / path).read_text() for path in ("a/same", "b/other")] == ["1", "2"]


def test_markers_and_rules_that_come_and_go_are_followed(watched):
    watched.write({"g/.godot/cache": "", "env/lib/a": "", "raw/a.psd": "", "g/a.psd": ""})
    everything = watched.covered()
    watched.write({"g/project.godot": "", "env/pyvenv.cfg": "", "raw/.gitignore": "*.psd"})
    assert everything - watched.covered() == {"g/.godot/cache", "env/lib/a"}
    preferences.change({"coverage.respect_gitignore": True})
    assert "raw/a.psd" not in watched.covered()
    for name in ("g/project.godot", "env/pyvenv.cfg", "raw/.gitignore"):
        (watched.root / name).unlink()
    assert watched.covered() == everything


def test_write_through_another_hard_link_is_noticed(watched, tmp_path):
    watched.write({"d/a": "1", "e/b": "1"})
    os.link(watched.root / "d/a", tmp_path / "outside")
    changed = changes_in_next_checkpoint(watched, lambda: (tmp_path / "outside").write_text("22"))
    assert changed == [Change("d/a", "modified")]

    os.link(watched.root / "e/b", tmp_path / "later")  # no event tells of this, or of the write
    before = watched.checkpoint()
    (tmp_path / "later").write_text("22")
    Background(watched.local.project).audit(Task())
    assert watched.call(api.Diff(before)).changes == [Change("e/b", "modified")]


def test_write_through_a_new_hard_link_changes_both_names_at_once(watched):
    def link_and_write(name):
        os.link(watched.root / name / "a", watched.root / "links" / name)
        watched.write({f"links/{name}": "22"})

    watched.write({"d/a": "1", "e/a": "1", "links": None})
    for name in "de":
        changed = changes_in_next_checkpoint(watched, functools.partial(link_and_write, name))
        assert changed == [Change(f"{name}/a", "modified"), Change(f"links/{name}", "added")]


def test_write_through_a_memory_map_is_known_to_the_next_process_too(watched):
    watched.write({"a": "0" * 100})
    with (watched.root / "a").open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[0] = ord("1")
        before = watched.checkpoint()
        memory[0] = ord("2")
    watched.checkpoint()
    watched.restart()
    assert watched.call(api.Diff(before)).changes == [Change("a", "modified")]


def test_with_no_watch_to_spare_it_walks_and_says_why(game, monkeypatch):
    limit_watches(monkeypatch, 2)
    game.write({f"{name}/a": "1" for name in "pqrs"})
    with contextlib.closing(watch(game.local.project)):
        changed = changes_in_next_checkpoint(
            game, lambda: game.write({f"{n}/a": "2" for n in "pqrs"})
        )
        assert len(changed) == 4
        assert "max_user_watches" in game.call(api.Status()).walks


def test_log_rewritten_all_day_is_stored_only_a_bounded_number_of_times(watched, monkeypatch):
    def rewrite(name, seed):
        watched.write({name: random.Random(seed).randbytes(100_000)})
        idle.store_ahead(Task())
        return sum(pack.stat().st_size for pack in watched.store.packs.folder.iterdir()) // 100_000

    watched.checkpoint()
    idle = Background(watched.local.project)
    assert [rewrite("game.log", hour) for hour in range(24)] == [1] + [2] * 23
    monkeypatch.setattr(background, "MOST_BYTES", 450_000)
    assert [rewrite(f"{hour}.log", 100 + hour) for hour in range(4)] == [3, 4, 4, 4]
    assert watched.call(api.Cleanup()).freed > 400_000

    before, message = watched.tree(), watched.checkpoint()
    (watched.root / "0.log").unlink()
    watched.restore(message)
    assert watched.tree() == before


def test_service_stores_a_changed_file_before_any_prompt(root):
    remote = Remote(root)
    remote.call(api.Checkpoint())
    write(root, {"world.bin": random.Random(0).randbytes(2_000_000)})
    eventually(lambda: remote.call(api.Status()).store_size > 2_000_000)
    assert remote.call(api.Status()).checkpoints == 1


@pytest.mark.parametrize("dry_run", [True, False])
def test_quick_confirmation_leaves_its_walk_to_the_next_request(watched, tmp_path, dry_run):
    watched.write({"d/a": "1", "e/b": "1"})
    before = watched.checkpoint()
    watched.write({"d/a": "22"})
    os.link(watched.root / "e/b", tmp_path / "outside")
    (tmp_path / "outside").write_text("22")  # which raises no event
    quick = watched.call(api.Restore(before, dry_run=True, quick=True))
    assert quick.changes == [Change("d/a", "modified")]
    walked = watched.call(api.Restore(before, dry_run=dry_run, consent=quick.consent()))
    assert not walked.done
    assert walked.changes == [Change("d/a", "modified"), Change("e/b", "modified")]


def test_new_process_counts_unchanged_folders_and_finds_a_removal(game, monkeypatch):
    monkeypatch.setattr(reading, "MARGIN_NS", 0)
    game.write({"same/a": "1", "same/b": "22", "fewer/c": "333", "fewer/d": "4444"})
    game.checkpoint()
    (game.root / "fewer/d").unlink()
    with contextlib.closing(Local(game.root)) as other:
        other.call(api.Checkpoint())
        view = other.project.current_view(Task())
    assert (view.manifest.files, view.manifest.size) == (3, 6)
    assert view.entry("fewer/d") is None
