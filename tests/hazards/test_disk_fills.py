import random

import pytest

from flagpost import api
from flagpost.timeline.dates import DAY
from projects import tree


@pytest.mark.parametrize("harmed", ["packs/*", "catalog*"])
def test_one_damaged_store_is_named_and_kept_while_the_sweep_goes_on(open_game, tmp_path, harmed):
    first, broken, last = games = [open_game(tmp_path / name) for name in "abc"]
    for game in games:
        game.write({"old": random.Random(0).randbytes(100_000)})
        game.checkpoint()
        game.write({"old": ""})
        game.checkpoint()
    store = broken.store.folder
    broken.restart()
    for file in store.glob(harmed):
        file.write_bytes(b"\xff" * file.stat().st_size)
    packs = tree(store / "packs")

    first.call(api.SetPreferences({"retention.max_checkpoints": 1}))
    for _ in range(2):  # one marks, and the next removes
        first.now += DAY
        first.call(api.Sweep())
    known = first.call(api.Projects()).projects
    assert [each.root for each in known if each.problem] == [str(broken.root)]
    assert tree(store / "packs") == packs
    assert first.flags() == last.flags() == ["expired", "unchanged"]
    assert first.call(api.Status()).checkpoints == last.call(api.Status()).checkpoints == 1
