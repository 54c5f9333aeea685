from flagpost.workspace.watch_other import WINE, OtherWatcher


def test_every_barrier_comes_back_with_the_changes_before_it(tmp_path):
    root, heard = tmp_path.resolve() / "game", set()
    (root / "scenes").mkdir(parents=True)
    watcher = OtherWatcher(root, heard.add)
    try:
        assert (watcher.why_untrusted() is not None) == WINE
        assert not list((root / "scenes").iterdir())  # Wine watches only folders opened since
        for number in range(20):
            (root / f"scenes/{number}.tscn").write_bytes(b"saved")
            assert watcher.catch_up()
            assert f"scenes/{number}.tscn" in heard
    finally:
        watcher.close()
