"""A damaged file or folder withholds only itself, from an export, a restore and a cleanup."""

import json
import random
import shutil

import pytest

import flagpost
from flagpost import api
from flagpost.cli.main import run
from flagpost.errors import Damaged
from flagpost.restore import damage
from flagpost.store import files, packer
from flagpost.store.trees import Kind
from flagpost.timeline import snapshots
from projects import tree

ART = random.Random(0).randbytes(600_000)


def ruin(game, snapshot, path, chunks=slice(2, 3)):
    """Flip a byte of a stored file or folder, or of some of a large file's chunks."""
    store = game.store
    entry = store.view(snapshots.get(store.catalog, snapshot).manifest).entry(path)
    large = entry.kind == Kind.FILE and entry.chunks
    for digest in list(files.objects_of(store.packs, entry))[chunks] if large else [entry.digest]:
        pack, start, length = store.packs._locate(digest)
        data = bytearray(store.packs.path(pack).read_bytes())
        data[start + length - 1] ^= 1
        store.packs.path(pack).write_bytes(data)
    game.restart()
    game.call(api.History())


def contents(game):
    return {path: each[2] for path, each in game.tree().items() if each[0] == "file"}


@pytest.fixture
def first(game):
    """A checkpoint, since which every file has changed."""
    game.write({"a.gd": "1", "art/hero.png": ART, "art/hero.png.meta": "id 1", "art/b": "b 1"})
    checkpoint = game.checkpoint()
    game.write({"a.gd": "2", "art/hero.png": "new", "art/hero.png.meta": "id 2", "art/b": "b 2"})
    return checkpoint


@pytest.mark.parametrize(
    ("lost", "staying"),
    [
        ("art/hero.png", {"art/hero.png", "art/hero.png.meta"}),
        ("art/hero.png.meta", {"art/hero.png", "art/hero.png.meta"}),
        ("art", {"art/hero.png", "art/hero.png.meta", "art/b"}),
    ],
)
def test_restore_changes_nothing_and_then_offers_the_rest(game, first, lost, staying):
    before = contents(game)
    ruin(game, first, lost)
    with pytest.raises(Damaged, match=f"{lost} is damaged.*--skip-damaged"):
        game.restore(first)
    assert contents(game) == before
    assert [each.kind for each in game.call(api.History()).snapshots] == ["newest"]
    plan = game.restore(first, dry_run=True)
    done = game.restore(first, skip_damaged=True)
    assert plan.damaged == done.damaged == [lost]
    assert (plan.changes, plan.left_alone) == (done.changes, done.left_alone)
    assert {path for path, data in contents(game).items() if data == before[path]} == staying
    assert any(each.endswith(f"as it is now: {lost}.") for each in game.log()[-1].mentions)
    game.undo()
    assert contents(game) == before


def test_damage_forces_the_question_and_agreeing_restores_the_rest(game, first):
    game.call(api.SetPreferences({"restore.confirm": False}))
    ruin(game, first, "art/hero.png")
    plan = game.restore(first, dry_run=True)
    assert plan.ask
    assert [each.path for each in plan.left_alone] == ["art/hero.png", "art/hero.png.meta"]
    assert game.restore(first, consent=plan.consent()).done
    assert game.read("a.gd") == "1"


def test_damage_past_a_confirmations_reading_is_asked_about_before_any_change(
    game, first, monkeypatch
):
    monkeypatch.setattr(damage, "QUICK_BYTES", 100_000)
    ruin(game, first, "art/hero.png")
    plan = game.restore(first, dry_run=True)
    assert plan.damaged == []
    again = game.restore(first, consent=plan.consent())
    assert (again.done, again.damaged, game.read("a.gd")) == (False, ["art/hero.png"], "2")
    assert game.restore(first, dry_run=True).damaged == ["art/hero.png"]  # it is known now
    assert game.restore(first, consent=again.consent()).done


@pytest.mark.parametrize("now", [{"moved.png": ART}, {"art/hero.png": ART + b"more"}])
def test_what_the_project_still_has_is_not_withheld(game, first, now):
    game.write(now)
    game.checkpoint()
    ruin(game, first, "art/hero.png", slice(1, 6))
    assert game.restore(first, dry_run=True).damaged == []
    game.restore(first)
    assert contents(game)["art/hero.png"] == ART


def test_moved_asset_stays_where_it_is_if_its_old_version_is_lost(game, first):
    shutil.rmtree(game.root / "art")
    game.write({"new/hero.png": "repainted", "new/hero.png.meta": "id 1", "new/c": "c"})
    ruin(game, first, "art/hero.png")
    game.restore(first, skip_damaged=True)
    assert contents(game).keys() == {"a.gd", "art/b", "new/hero.png", "new/hero.png.meta"}


def test_folder_keeps_its_files_if_the_file_that_would_replace_it_is_lost(game, first):
    (game.root / "a.gd").unlink()
    game.write({"a.gd/inside": "new"})
    ruin(game, first, "a.gd")
    game.restore(first, skip_damaged=True)
    assert (game.read("a.gd/inside"), game.read("art/b")) == ("new", "b 1")


def test_damaged_folder_does_not_stop_reverting_another_file(game, first):
    ruin(game, first, "art")
    assert game.restore(first, paths=["a.gd"]).damaged == []
    with pytest.raises(Damaged, match="art is damaged"):
        game.restore(first, paths=["art/b"])


def test_undo_goes_around_damage_too(game, first):
    ruin(game, game.restore(first).safety, "a.gd")
    with pytest.raises(Damaged, match=r"a\.gd"):
        game.undo()
    assert game.undo(skip_damaged=True).damaged == ["a.gd"]
    assert (game.read("a.gd"), game.read("art/b")) == ("1", "b 2")


@pytest.mark.parametrize("lost", ["src/a.gd", "src"])
def test_keep_my_edits_leaves_a_file_that_it_cannot_merge(game, lost):
    game.write({"src/a.gd": "1\n2\n3\n4\n5\n", "b": "1"})
    with flagpost.open(game.root) as project, project.turn("go") as turn:
        game.write({"src/a.gd": "turn\n2\n3\n4\n5\n", "b": "turn"})
    game.write({"src/a.gd": "turn\n2\n3\n4\nmine\n"})
    game.log()
    ruin(game, turn.id, lost)
    assert game.restore(turn.id, keep_my_edits=True, skip_damaged=True).damaged == [lost]
    assert (game.read("src/a.gd"), game.read("b")) == ("turn\n2\n3\n4\nmine\n", "1")


@pytest.mark.parametrize(
    ("lost", "rest"),
    [("art/hero.png", {"a.gd", "art", "art/b", "art/hero.png.meta"}), ("art", {"a.gd"})],
)
def test_export_writes_the_rest_and_names_what_is_missing(
    game, first, tmp_path, capsys, lost, rest
):
    ruin(game, first, lost)
    assert run(["-C", str(game.root), "--json", "export", first, str(tmp_path / "out")]) == 3
    printed = capsys.readouterr()
    assert json.loads(printed.out)["damaged"] == [lost]
    assert json.loads(printed.out)["files"] == len(rest - {"art"})
    assert lost in printed.err
    with flagpost.open(game.root) as project, pytest.raises(Damaged, match=lost):
        project.export(first, tmp_path / "script")
    assert tree(tmp_path / "out").keys() == tree(tmp_path / "script").keys() == rest


def test_a_dry_run_that_is_asked_for_reads_every_byte(game, first, capsys, monkeypatch):
    monkeypatch.setattr(damage, "QUICK_BYTES", 1)
    ruin(game, first, "art/hero.png")
    restore = ["-C", str(game.root), "restore", first]
    assert run([*restore, "--dry-run"]) == 0
    assert "--skip-damaged" in capsys.readouterr().out
    assert (run([*restore, "--yes"]), game.read("a.gd")) == (1, "2")
    assert (run([*restore, "--yes", "--skip-damaged"]), game.read("a.gd")) == (0, "1")


def pinned_and_expired(game):
    """Return a pinned checkpoint, after which there is one to expire and one to keep."""
    game.write({"art/hero.png": "hero", "a.gd": "1"})
    pinned = game.checkpoint(pin=True)
    game.write({"art/hero.png": ART})
    game.checkpoint()
    game.write({"art/hero.png": "newest"})
    game.now += 1000 * 86400
    game.checkpoint()
    return pinned


@pytest.mark.parametrize("lost", ["", "art", "art/hero.png"])
def test_damage_in_a_kept_snapshot_does_not_stop_cleanup(game, lost):
    pinned = pinned_and_expired(game)
    ruin(game, pinned, lost)
    assert game.call(api.Cleanup()).freed > len(ART) > game.store.size()
    assert game.call(api.Cleanup()).freed == 0
    assert game.call(api.Verify()).damage == [api.Damage(pinned, "", [lost or "."])]


def test_cleanup_tells_once_of_damage_that_it_finds(game, capsys):
    ruin(game, pinned_and_expired(game), "art")
    for is_told in (True, False):
        assert run(["-C", str(game.root), "cleanup", "--yes"]) == 0
        assert ("met damage" in capsys.readouterr().err) == is_told


def test_cleanup_waits_for_a_missing_pack_until_verify_has_named_the_loss(game, monkeypatch):
    monkeypatch.setattr(packer, "MAX_PACK", 1)  # a pack for each object
    checkpoint = pinned_and_expired(game)
    pinned = snapshots.get(game.store.catalog, checkpoint)
    game.store.packs.path(game.store.packs._locate(pinned.manifest)[0]).unlink()
    game.restart()
    with pytest.raises(Damaged, match=r"\.pack cannot be read.*flagpost verify"):
        game.call(api.Cleanup())
    game.call(api.Verify())
    assert game.call(api.Cleanup()).freed > len(ART)


def test_patch_names_a_damaged_file_and_shows_the_rest(game, first):
    ruin(game, first, "art/hero.png")
    patch = game.call(api.Patch(api.Span(first))).text
    assert "art/hero.png differ; its stored copy is damaged" in patch and "--- a/a.gd" in patch
