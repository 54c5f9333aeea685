"""A fault at every single operation, and proof that these trials notice a missing safeguard."""

import contextlib

import pytest

import fault_scenes as scenes
from fault_scenes import needs_fork
from fault_seam import seam
from flagpost import disk
from flagpost.workspace import apply, staging

pytestmark = [
    pytest.mark.usefixtures("small"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]

MORE_OPERATIONS = (
    *("first_checkpoint", "undo", "undo_turn", "store_move"),
    *("across_disks", "bringing_back", "skipping_damaged"),
)
MORE_RECOVERIES = (
    *("finishing", "cutting_back"),
    *("following_a_repair", "leaving_a_mixed_repair", "rolling_back_with_no_staging"),
)
every_scene = pytest.mark.parametrize(
    "name",
    [
        *("checkpoint", "restore", "cleanup"),
        pytest.param("rolling_back", marks=needs_fork),
        *(pytest.param(name, marks=pytest.mark.slow) for name in MORE_OPERATIONS),
        *(pytest.param(name, marks=[needs_fork, pytest.mark.slow]) for name in MORE_RECOVERIES),
    ],
)


@pytest.fixture
def trials(game, request, full_run):
    def run(name, kind):
        with scenes.two_disks() if name == "across_disks" else contextlib.nullcontext():
            scene = getattr(scenes, name)(game)
            if not full_run:
                scene.sample_size = 3
            count = getattr(scene, kind)()
        request.node.user_properties.append(("fault_points", (name, kind, count)))
        return count

    return run


@every_scene
def test_an_error_at_each_operation_leaves_all_or_nothing(trials, name):
    assert trials(name, "errors")


def test_a_disk_that_goes_away_during_a_restore_is_put_right_when_it_is_back(trials):
    assert trials("restore", "lasting_errors")


@needs_fork
@every_scene
def test_the_process_is_killed_after_each_single_file_operation_in_turn(trials, name):
    assert trials(name, "kills")


@needs_fork
@every_scene
def test_a_power_cut_after_each_sync_leaves_all_or_nothing(trials, name):
    assert trials(name, "power_cuts")


def test_no_file_that_was_staged_is_newer_than_the_restores_date(root):
    for _ in range(50):
        (root / "staged").write_bytes(b"1")
        assert (root / "staged").stat().st_mtime_ns <= apply.new_date()


class Without:
    """Stands for `disk` in one module, and skips one of its functions."""

    def __init__(self, skipped):
        setattr(self, skipped, lambda *_: None)

    def __getattr__(self, name):
        return getattr(disk, name)


@needs_fork
@pytest.mark.parametrize(
    ("name", "module", "skipped", "noticed"),
    [
        ("checkpoint", "store.packer", "sync", "verify fails"),
        ("restore", "workspace.staging", "sync_in_batch", "wrong tree"),
        ("restore", "workspace.staging", "flush_drive", "wrong tree"),
        ("restore", "workspace.apply", "sync_folder", "wrong tree"),
        ("store_move", "store.copy", "sync", "verify fails"),
    ],
)
def test_the_trials_notice_a_missing_sync(game, monkeypatch, name, module, skipped, noticed):
    scene = getattr(scenes, name)(game)
    monkeypatch.setattr(f"flagpost.{module}.disk", Without(skipped))
    scene.count()
    with pytest.raises(AssertionError, match=noticed):
        scene.after_death(len(scene.points), power_cut=True)


def edit_after_the_safety_snapshot(game):
    scene = scenes.restore(game)
    planned = max(n for n in range(scene.points.index("move")) if scene.points[n] == "committed")
    scene.reset()
    with scene.opened() as game:
        with seam(lambda at, *_: at == planned and game.write({"player.gd": "late"})):
            game.call(scene.request)
        assert game.tree() == scene.new[0]
        game.undo()
        assert game.read("player.gd") == "late", "the late edit is not in the history"


def test_an_edit_after_the_safety_snapshot_comes_back_with_undo(game):
    edit_after_the_safety_snapshot(game)


def test_the_trials_notice_a_missing_recheck(game, monkeypatch):
    def displace_unchecked(self, number, step):
        disk.move(self._locate(step.path), self._staging.old(number))

    monkeypatch.setattr(apply.PlanApplier, "_displace", displace_unchecked)
    with pytest.raises(AssertionError, match="late edit is not in the history"):
        edit_after_the_safety_snapshot(game)


@needs_fork
def test_an_edit_in_the_instant_before_its_move_outlasts_a_power_cut(game):
    def meddle(name, arguments):
        if name == "move" and arguments[0].endswith("cave.tscn"):
            with open(arguments[0], "wb", buffering=0) as file:
                file.write(b"late")
                disk.sync(file)

    scene = scenes.undo(game)
    scene.kill(None, power_cut=True, meddle=meddle)
    kept = game.root.glob(".flagpost/kept-*/levels/cave.tscn")
    assert [path.read_text() for path in kept] == ["late"]


def test_the_own_folder_is_hidden_from_git_after_a_write_that_was_cut_off(root):
    (root / ".flagpost").mkdir()
    (root / ".flagpost/.gitignore").touch()
    staging.ensure_flagpost_folder(root)
    assert (root / ".flagpost/.gitignore").read_bytes() == b"*\n"


def test_a_spare_that_was_cut_off_is_made_whole(game):
    game.checkpoint()
    spare = game.store.folder / "spare"
    size = spare.stat().st_size
    spare.write_bytes(b"half")
    game.checkpoint()
    assert spare.stat().st_size == size
