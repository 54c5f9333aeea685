import random
import shutil
import threading

import pytest

import flagpost
from flagpost import FlagpostError, api
from flagpost.errors import Cancelled
from flagpost.machine import home, preferences
from flagpost.timeline.dates import DAY
from projects import Game


@pytest.fixture
def other(tmp_path):
    games = []

    def open_game(name):
        (tmp_path / name).mkdir(exist_ok=True)
        games.append(Game((tmp_path / name).resolve()))
        return games[-1]

    yield open_game
    for game in games:
        game.local.close()


def with_old_bytes(game):
    game.write({"big": random.Random(0).randbytes(500_000)})
    game.checkpoint()
    (game.root / "big").unlink()
    game.checkpoint()
    return game


def projects(game):
    return {each.root: each for each in game.call(api.Projects()).projects}


def test_sweep_covers_every_project_at_most_daily_by_its_own_preferences(game, other):
    gone, kept, broken = (with_old_bytes(other(name)) for name in ("gone", "kept", "broken"))
    preferences.change({"retention.max_checkpoints": 0}, kept.root)
    gone.root.rmdir()
    (pack,) = broken.store.packs.folder.iterdir()
    pack.write_bytes(pack.read_bytes()[:400_000])

    preferences.change({"retention.max_checkpoints": 1})
    game.now += DAY
    game.call(api.Prepare())
    game.now += DAY - 1
    game.call(api.Prepare())
    assert projects(game)[str(gone.root)].size > 500_000
    game.now += 1
    game.call(api.Prepare())
    known = projects(game)
    assert known[str(gone.root)].missing
    assert sum(pack.stat().st_size for pack in gone.store.packs.folder.iterdir()) < 5000
    assert kept.flags() == ["available", "unchanged"]
    assert (
        "None of the snapshots that cleanup would keep can be read"
        in known[str(broken.root)].problem
    )
    assert pack.stat().st_size == 400_000


def test_using_any_project_from_a_script_sweeps(other, root):
    old = other("old")
    with_old_bytes(old)
    preferences.change({"retention.max_checkpoints": 1})
    with flagpost.open(root) as project:
        project.cleanup(dry_run=True)
    assert old.flags()[0] == "available"
    with flagpost.open(root) as project:
        project.log()
    assert old.flags()[0] == "expired"


def test_overrides_apply_to_one_project_and_can_be_removed(game, other):
    values = game.call(api.SetPreferences({"retention.days": 7}, {"retention.days": 14}))
    assert (values.values["retention.days"], values.machine["retention.days"]) == (14, 7)
    assert other("b").call(api.GetPreferences()).values["retention.days"] == 7
    with pytest.raises(FlagpostError, match="whole machine"):
        game.call(api.SetPreferences({"retention.days": 1}, {"conversations.days": 1}))
    assert game.call(api.SetPreferences({}, {"retention.days": None})).values["retention.days"] == 7


def test_size_alone_brings_a_notice_and_deletes_nothing(game):
    with_old_bytes(game)
    assert not game.call(api.Status()).oversized
    preferences.change({"retention.warn_gb": 0.0001})
    assert game.call(api.Status()).oversized
    assert game.call(api.Cleanup()).freed == 0


def test_store_moves_with_every_project_and_survives_being_cancelled(game, other, tmp_path):
    second = with_old_bytes(other("second"))
    with_old_bytes(game)
    move, cancel = api.SetPreferences({"store.location": str(tmp_path / "disk")}), threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        game.call(move, None, cancel)
    assert list((tmp_path / "disk/stores").iterdir()) == []
    assert game.flags() == ["available", "unchanged"]

    second.local.close()
    second.restart()
    game.call(api.Sweep())
    assert list((home.data_folder() / "stores").iterdir()) == []
    for each in (game, second):
        each.restore(each.log()[0].id)
        assert (each.root / "big").stat().st_size == 500_000
        assert each.store.folder.is_relative_to(tmp_path / "disk")
    with pytest.raises(FlagpostError, match="inside a project"):
        game.call(api.SetPreferences({"store.location": str(second.root / "x")}))


def test_forget_removes_the_history_and_no_project_file(game):
    game.write({"a": "1"})
    game.checkpoint()
    store = game.store.folder
    game.call(api.Forget(str(game.root)))
    assert (store.exists(), projects(game), game.log(), game.read("a")) == (False, {}, [], "1")


def test_moved_folder_is_offered_its_history_and_a_copy_gets_its_own(game, other, tmp_path):
    game.write({"a": "1"})
    message = game.checkpoint()
    preferences.change({"retention.days": 3}, game.root)
    shutil.copytree(game.root, tmp_path / "copy")
    copy = other("copy")
    assert (copy.call(api.Survey()).moved_from, copy.log()) == ([], [])
    with pytest.raises(FlagpostError, match="still exists"):
        copy.call(api.Relink(str(game.root)))

    game.root.rename(tmp_path / "renamed")
    moved = other("renamed")
    assert [each.root for each in moved.call(api.Survey()).moved_from] == [str(game.root)]
    copy.checkpoint()
    assert (len(copy.log()), str(game.root) in projects(copy)) == (1, True)
    moved.call(api.Prepare())
    moved.call(api.Relink(str(game.root)))
    moved.write({"a": "2"})
    moved.restore(message)
    assert (moved.read("a"), preferences.load(moved.root).retention.days) == ("1", 3)
    assert set(projects(moved)) == {str(moved.root), str(copy.root)}


def test_store_that_was_moved_by_hand_is_found_and_never_replaced(game, tmp_path):
    with_old_bytes(game).restart()
    (home.data_folder() / "stores").rename(tmp_path / "stores")
    with pytest.raises(FlagpostError, match="is not there"):
        game.checkpoint()
    game.call(api.SetPreferences({"store.location": str(tmp_path)}))
    assert game.flags() == ["available", "unchanged"]


def test_copy_of_the_data_folder_leaves_the_original_alone(game, tmp_path, monkeypatch):
    with_old_bytes(game).restart()
    shutil.copytree(home.data_folder(), tmp_path / "copy")
    with monkeypatch.context() as patch:
        patch.setenv("FLAGPOST_HOME", str(tmp_path / "copy"))
        game.call(api.Sweep())
        game.call(api.Forget(str(game.root)))
    assert game.flags() == ["available", "unchanged"]


def test_new_folder_under_an_old_name_is_warned_about_and_the_old_one_can_relink(game, other):
    message, moved = game.checkpoint(), other("moved")
    moved.root.rmdir()
    game.root.rename(moved.root)
    game.write({"another game": ""})
    assert "moved or replaced" in game.restore(message, dry_run=True).warnings[0]
    (offer,) = moved.call(api.Survey()).moved_from
    moved.call(api.Relink(offer.root))
    assert (moved.flags(), game.flags()) == (["unchanged"], [])
