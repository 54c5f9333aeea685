"""Small, varied projects that stand just before an operation, and what must hold after a fault."""

import contextlib
import errno
import os
import random
import shutil
import sys
import traceback
from pathlib import Path

import pytest

from damaging import flip_a_byte_of
from fault_seam import DiskCache, empty, fail, seam, tear
from flagpost import api, disk
from flagpost.errors import FlagpostError, RollbackIncomplete
from flagpost.machine import registry
from flagpost.store.files import SMALL
from projects import Game, tree, write

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
_KILLED = 77


def lay_out(root):
    """Returns a function that makes every kind of change to it."""
    big = random.Random(1).randbytes(SMALL + 1000)
    write(root, {"player.gd": "speed = 1", "same.gd": "same", "art/big.bin": big, "run.sh": "go"})
    write(root, {"levels/cave.tscn": "cave", "was_file": "file", "was_folder/inner": "inner"})
    if sys.platform != "win32":
        (root / "link").symlink_to("player.gd")

    def change():
        for name in ("levels", "was_folder"):
            shutil.rmtree(root / name)
        (root / "was_file").unlink()
        write(root, {"player.gd": "speed = 2", "art/big.bin": big + b"more", "new/ghost.gd": "boo"})
        write(root, {"was_file/inner": "now a folder", "was_folder": "now a file"})
        if sys.platform != "win32":
            (root / "run.sh").chmod(0o755)
            (root / "link").unlink()
            (root / "link").symlink_to("same.gd")

    return change


def _without_staging(files):
    """A failure to tidy up leaves another disk's `.flagpost` until the next use."""
    return {path: found for path, found in files.items() if ".flagpost" not in path.split("/")}


class Scene:
    """Each trial starts from a copy of the disk as it was when the scene was made."""

    sample_size = None  # how many of its points a sweep tries, if not all
    damage = ()  # what verify names, before a fault as after it

    def __init__(self, game, request, *, repeat=False):
        game.local.close()
        self.root, self.now, self.request, self._repeat = game.root, game.now, request, repeat
        base = game.root.parent
        self._folders = [game.root, Path(os.environ["FLAGPOST_HOME"]), base / "elsewhere"]
        for folder in self._folders:
            folder.mkdir(exist_ok=True)
        self._saved = base / "saved"
        self._save()
        self.old = self._state()
        self.new = self.count()

    def _save(self):
        shutil.rmtree(self._saved, ignore_errors=True)
        for folder in self._folders:
            shutil.copytree(folder, self._saved / folder.name, symlinks=True)

    def reset(self):
        for folder in self._folders:
            empty(folder)
            shutil.copytree(self._saved / folder.name, folder, symlinks=True, dirs_exist_ok=True)

    @contextlib.contextmanager
    def opened(self):
        game = Game(self.root)
        game.now = self.now
        with contextlib.closing(game.local):
            yield game

    def run(self):
        with self.opened() as game:
            game.call(self.request)

    def count(self):
        self.reset()
        with seam(lambda *_: None) as self.points:
            self.run()
        return self._state()

    def _state(self, game=None):
        with contextlib.nullcontext(game) if game else self.opened() as game:
            said = [(m.kind, m.text, m.archived) for m in game.log() if m.kind != "notice"]
            return game.tree(), said

    def decisive_commit(self):
        return self.points.index("commit", self.points.index("move"))

    def recovering_from(self, number, meanwhile=None):
        """Turns into the scene of the first use after a kill at this point."""
        self.kill(number)
        if meanwhile:
            meanwhile()
        self._save()
        self.request = api.Status()
        recovered = self.count()
        assert meanwhile or recovered in (self.old, self.new)
        self.old = self.new = recovered
        return self

    def fail(self, number, *, lasting=False):
        def before(at, name, arguments):
            if at == number or (lasting and at > number):
                fail(name, arguments)

        self.reset()
        with self.opened() as game:
            try:
                with seam(before):
                    game.call(self.request)
            except RollbackIncomplete:
                allowed = [self.old]
            except FlagpostError as error:
                unchanged = _without_staging(tree(self.root)) == self.old[0]
                assert unchanged, f"the project changed, despite: {error}"
                allowed = [self.old] if self.old[0] != self.new[0] else [self.old, self.new]
            else:
                done = _without_staging(tree(self.root)) == self.new[0]
                assert done, "it reported success, and is not done"
                allowed = [self.new]
            self.check(allowed, game)  # the same process goes on, as the service would

    def kill(self, number, *, power_cut=False, names_last=False, meddle=None):
        """A number past the last point is the instant after the operation reported success."""
        self.reset()
        if child := os.fork():
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == _KILLED
            return
        try:
            cache = DiskCache(self._folders) if power_cut else None

            def die():
                if cache:
                    cache.cut_power(names_last=names_last)
                os._exit(_KILLED)

            def before(at, name, arguments):
                if meddle:
                    meddle(name, arguments)
                if at == number:
                    tear(name, arguments)
                    die()

            with seam(before, cache), self.opened() as game:
                game.call(self.request)
                die()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def check(self, allowed, game=None):
        """The next use finds files and messages both old or both new, and nothing left over."""
        with contextlib.nullcontext(game) if game else self.opened() as game:
            files, said = state = self._state(game)
            assert files in [each[0] for each in allowed], f"a wrong tree: {self._odd(files)}"
            assert state in allowed, f"the messages do not match the files: {said}"
            verified = game.call(api.Verify())
            assert verified.damage == list(self.damage), "verify fails"
            assert len(verified.problems) == bool(self.damage), "verify fails"
            if self._repeat:
                game.call(self.request)
                assert game.call(api.Verify()).problems == [], "verify fails after a second try"
                self._check_store(game.store)
            self._check_own_folder()

    def _odd(self, files):
        return [sorted({p for p, _ in files.items() ^ s[0].items()}) for s in (self.old, self.new)]

    def _check_store(self, store):
        stores = [path for folder in self._folders[1:] for path in folder.glob("stores/*/packs")]
        stores = [path.parent for path in stores]
        assert stores == [store.folder] == [Path(r.store) for r in registry.all_records()], stores
        packs = sum(pack.stat().st_size for pack in store.packs.folder.iterdir())
        assert packs == store.catalog.value("select sum(size) from packs"), "a pack has a tail"
        assert list(store.folder.glob("*.tmp")) == [], "a draft is left"

    def _check_own_folder(self):
        own = self.root / ".flagpost"
        left = {path.name for path in own.glob("*")} - {".gitignore", ".gdignore"}
        assert not left, f"left in .flagpost: {left}"

    def _each(self, numbers, trial):
        if self.sample_size and len(numbers) > self.sample_size:
            # The last point is always tried, since the most has been promised by then.
            seeded = random.Random(len(numbers))
            numbers = [*sorted(seeded.sample(numbers[:-1], self.sample_size - 1)), numbers[-1]]
        for number in numbers:
            try:
                trial(number)
            except (AssertionError, FlagpostError) as error:
                around = self.points[max(number - 3, 0) : number + 1]
                raise AssertionError(f"At point {number}, the last of {around}: {error}") from error
        return len(numbers)

    def after_death(self, number, **how):
        self.kill(number, **how)
        self.check([self.new] if number == len(self.points) else [self.old, self.new])

    def errors(self):
        return self._each(range(len(self.points)), self.fail)

    def lasting_errors(self):
        """The disk goes away, so that the rollback fails too."""
        numbers = [n for n, name in enumerate(self.points) if name in ("move", "commit")]
        return self._each(numbers, lambda number: self.fail(number, lasting=True))

    def kills(self):
        return self._each(range(len(self.points) + 1), self.after_death)

    def power_cuts(self):
        """What is durable changes only at a sync or a commit, so other points would be repeats."""
        points = list(enumerate(self.points))
        durable = ("sync", "flush_drive", "sync_folder", "commit", "back_up")
        after = sorted({n + 1 for n, name in points if name in durable} | {len(points)})
        unsynced = [n for n, name in points if name in ("sync", "flush_drive")] + [len(points)]
        return self._each(after, lambda n: self.after_death(n, power_cut=True)) + self._each(
            unsynced, lambda n: self.after_death(n, power_cut=True, names_last=True)
        )


def _changed(game):
    change = lay_out(game.root)
    first = game.checkpoint("first")
    change()
    return first


def first_checkpoint(game):
    lay_out(game.root)
    return Scene(game, api.Checkpoint("first"), repeat=True)


def checkpoint(game):
    _changed(game)
    return Scene(game, api.Checkpoint("second"), repeat=True)


def restore(game):
    """What it displaces is in no checkpoint yet."""
    scene = Scene(game, api.Restore(_changed(game), "both"))
    assert scene.old[0] != scene.new[0]
    assert ("note", "first", False) in set(scene.old[1]) - set(scene.new[1])
    return scene


def skipping_damaged(game):
    """The stored copy of one file is damaged, and nothing has noticed that yet."""
    change = lay_out(game.root)
    first, then = game.checkpoint("first"), game.tree()
    change()
    flip_a_byte_of(game.store, first, "player.gd")
    scene = Scene(game, api.Restore(first, "both", skip_damaged=True))
    scene.damage = [api.Damage(first, "first", ["player.gd"])]
    assert scene.new[0] == then | {"player.gd": scene.old[0]["player.gd"]}
    return scene


def undo(game):
    """It moves files as a restore does, so fewer kinds of change are enough."""
    game.write({"player.gd": "speed = 1", "levels/cave.tscn": "cave"})
    first = game.checkpoint("first")
    shutil.rmtree(game.root / "levels")
    game.write({"player.gd": "speed = 2", "ghost.gd": "boo"})
    changed = game.tree()
    game.restore(first)
    scene = Scene(game, api.UndoRestore())
    assert scene.new[0] == changed
    return scene


def undo_turn(game):
    """One file is merged, and has been moved since. What it displaces is in no checkpoint yet."""
    lines = [f"line {number}\n" for number in range(12)]
    game.write({"player.gd": "".join(lines), "levels/cave.tscn": "cave"})
    turn = game.call(api.BeginTurn("bad", "test", pid=os.getpid())).id
    shutil.rmtree(game.root / "levels")
    game.write({"player.gd": "".join(["the turn's\n", *lines]), "ghost.gd": "boo"})
    game.call(api.EndTurn("test", id=turn))
    (game.root / "player.gd").rename(game.root / "hero.gd")
    game.checkpoint("moved")
    game.write({"hero.gd": game.read("hero.gd") + "mine\n"})
    scene = Scene(game, api.UndoTurn(turn))
    assert scene.new[0].keys() == {"hero.gd", "levels", "levels/cave.tscn"}
    assert scene.new[0]["hero.gd"][2].decode() == "".join([*lines, "mine\n"])
    assert scene.new[1][:2] == [("prompt", "bad", True), ("note", "moved", False)]
    return scene


def bringing_back(game):
    """A source folder has become a venv, and a database has a log that the checkpoint lacks."""
    game.write({"tools/pack.py": "only copy", "save.db": "old"})
    first = game.checkpoint("first")
    (game.root / "tools/pack.py").unlink()
    game.write({"tools/pyvenv.cfg": "", "save.db": "new", "save.db-wal": "new"})
    scene = Scene(game, api.Restore(first, "both"))
    assert scene.new[0].keys() == {"tools", "tools/pack.py", "tools/pyvenv.cfg", "save.db"}
    return scene


def cleanup(game):
    game.write({"dropped.bin": random.Random(2).randbytes(30_000)})
    _changed(game)
    (game.root / "dropped.bin").unlink()
    game.checkpoint("second", pin=True)
    game.now += 1000 * 86400
    game.checkpoint("third")
    game.call(api.SetPreferences({"retention.days": 1}))
    would = game.call(api.Cleanup(dry_run=True))
    assert would.checkpoints, would
    assert would.freed
    return Scene(game, api.Cleanup(), repeat=True)


def store_move(game):
    _changed(game)
    game.checkpoint("second")
    elsewhere = game.root.parent / "elsewhere"
    scene = Scene(game, api.SetPreferences({"store.location": str(elsewhere)}), repeat=True)
    assert Path(registry.find(game.root).store).is_relative_to(elsewhere)
    return scene


def rolling_back(game):
    scene = restore(game)
    old = scene.old
    assert scene.recovering_from(scene.decisive_commit()).new == old
    return scene


def finishing(game):
    scene = restore(game)
    new = scene.new
    assert scene.recovering_from(scene.decisive_commit() + 1).new == new
    return scene


def _killed_between_files(game, meanwhile):
    """The restore had deleted "a", replaced "b", and taken "c" out. It had not reached "d"."""
    game.write({"b": "old", "c": "old", "d": "old", "e/f": "old"})
    first = game.checkpoint("first")
    shutil.rmtree(game.root / "e")
    game.write(dict.fromkeys("abcd", "new"))
    scene = Scene(game, api.Restore(first, "both"))
    old, new = scene.old, scene.new
    moves = [number for number, name in enumerate(scene.points) if name == "move"]
    return scene.recovering_from(moves[4], meanwhile), old, new


def following_a_repair(game):
    scene, old, new = _killed_between_files(game, lambda: game.write({"d": "old"}))
    assert scene.new == (new[0], old[1])
    return scene


def leaving_a_mixed_repair(game):
    scene, _, _ = _killed_between_files(game, lambda: game.write({"a": "new", "d": "old"}))
    texts = {path: found[2] for path, found in scene.new[0].items()}
    assert texts == {"a": b"new", "b": b"old", "c": b"old", "d": b"old"}
    return scene


def rolling_back_with_no_staging(game):
    scene, old, _ = _killed_between_files(game, lambda: shutil.rmtree(game.root / ".flagpost"))
    assert scene.new == old
    return scene


@contextlib.contextmanager
def two_disks():
    """Each folder named "mount" is a disk of its own, and every folder hands down a group."""
    move = disk.move

    def volume(path):
        return "mount" in Path(path).parts

    def move_on_one_disk(source, target):
        if volume(source) != volume(target):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        move(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "volume", volume)
        patch.setattr(disk, "move", move_on_one_disk)
        patch.setattr(disk, "hands_down", lambda _: True)
        yield


def across_disks(game):
    """It needs `two_disks`."""
    game.write({"a": "old", "mount/b": "old"})
    first = game.checkpoint("first")
    game.write({"a": "new", "mount/b": "new", "mount/c": "new"})
    scene = Scene(game, api.Restore(first, "both"))
    assert scene.new[0].keys() == {"a", "mount", "mount/b"}
    return scene


def cutting_back(game):
    """A checkpoint was killed with its bytes written and not yet named."""
    scene = checkpoint(game)
    scene.kill(scene.points.index("sync"))
    return Scene(game, api.Verify(), repeat=True)
