"""A fault at every operation of a cleanup that frees bytes where they lie, on a full tmpfs."""

import contextlib
import random
import shutil
import sys

import pytest

from damaging import fill
from fault_scenes import Scene
from flagpost import api
from flagpost.store.packs import Packs
from projects import tree

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs tmpfs"),
    pytest.mark.usefixtures("small"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


class FullDisk(Scene):
    """The reserve is gone. Expired bytes lie before, between and after those that are kept."""

    def __init__(self, game, disk, afterwards):
        self._disk, self._afterwards = disk, afterwards
        noise = random.Random(0).randbytes
        self._dropped = {f"{number}.bin": noise(200_000) for number in range(3)}
        self._kept, self._expired = {}, []
        for name, data in self._dropped.items():
            game.write({name: data})
            self._expired.append(game.checkpoint(name))
            (game.root / name).unlink()
            game.write({f"{name}.txt": noise(5000)})
            self._kept[game.checkpoint("kept", pin=True)] = game.tree()
        game.write({"last.bin": noise(200_000)})
        self._expired.append(game.checkpoint("last"))
        (game.root / "last.bin").unlink()
        game.now += 1000 * 86400
        self._kept[game.checkpoint("newest")] = game.tree()
        (game.store.folder / "spare").unlink()
        super().__init__(game, api.Cleanup())
        assert self.points.count("punch") >= 3 and "truncate" in self.points

    def reset(self):
        super().reset()
        fill(self._disk)

    def check(self, allowed, game=None):
        """What is kept is whole at once, and the next cleanup leaves a store that verifies."""
        with contextlib.nullcontext(game) if game else self.opened() as game:
            assert self._state(game) in allowed
            self._check_kept(game)
            getattr(self, self._afterwards)(game)
            self._check_kept(game)
            assert game.call(api.Verify()).problems == [], "verify fails"
            assert set(game.call(api.Flags(self._expired)).flags.values()) == {"expired"}
            assert list(game.store.packs.folder.glob("*.punched")) == []
            self._check_store(game.store)

    def _check_kept(self, game):
        folder = self.root.parent / "export"
        for checkpoint, files in self._kept.items():
            game.call(api.Export(checkpoint, str(folder)))
            assert tree(folder) == files, "a checkpoint that is kept has lost a file"
            shutil.rmtree(folder)

    def cleaning_again(self, game):
        game.call(api.Cleanup())

    def storing_the_same_bytes(self, game):
        """Rows may still name bytes that are gone, and a new checkpoint must not rely on them."""
        (self._disk / "filler").unlink()
        game.write(self._dropped)
        again = game.checkpoint("again")
        game.call(api.Cleanup())
        assert game.call(api.Flags([again])).flags == {again: "unchanged"}


@pytest.mark.parametrize(
    "afterwards", [pytest.param("cleaning_again", marks=pytest.mark.slow), "storing_the_same_bytes"]
)
@pytest.mark.parametrize("kind", [pytest.param("errors", marks=pytest.mark.slow), "kills"])
def test_a_fault_at_each_operation_costs_nothing_that_is_kept(
    mount, tmp_path, game, request, full_run, kind, afterwards
):
    scene = FullDisk(game, mount(tmp_path / "flagpost-home", 4), afterwards)
    if not full_run:
        scene.sample_size = 3
    count = getattr(scene, kind)()
    name = f"freeing_in_place_and_{afterwards}"
    request.node.user_properties.append(("fault_points", (name, kind, count)))
    assert count


@pytest.mark.slow
def test_the_trials_notice_a_missing_mark(mount, tmp_path, game, monkeypatch):
    scene = FullDisk(game, mount(tmp_path / "flagpost-home", 4), "storing_the_same_bytes")
    monkeypatch.setattr(Packs, "punched_mark", lambda packs, _: tmp_path / "never read")
    with pytest.raises(AssertionError, match="verify fails"):
        scene.after_death(scene.points.index("punch") + 1)
