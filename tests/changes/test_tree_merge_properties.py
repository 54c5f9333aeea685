"""Random turns and later work on a few crowded names, and what holds when the turn is undone."""

import itertools
import random
from typing import NamedTuple

import pytest

from flagpost.changes.file_merge import Choices
from flagpost.changes.tree_merge import merge_trees
from flagpost.store.trees import Kind
from model_project import within
from views import Contents, content_of, listing, view

NAMES = ["a", "b", "c", "d/a", "d/b", "d/e/a", "f/a", "f/c", "a/b", "d"]
TURN, LATER = 1, 8  # the line that each side edits


class File(NamedTuple):
    id: int
    edited: frozenset = frozenset()

    def text(self):
        return "".join(f"file {self.id}, line {n}, {n in self.edited:d}\n" for n in range(10))


def work_on(files, line, rng, ids, names):
    files = dict(files)

    def put(path, file):
        for other in [each for each in files if within(each, path) or within(path, each)]:
            del files[other]
        files[path] = file

    for _ in range(rng.randint(1, 4)):
        action = rng.choice(["add", "edit", "edit", "move", "move", "delete"]) if files else "add"
        path = rng.choice(sorted(files)) if files else None
        if action == "add":
            put(next(names), File(next(ids)))
        elif action == "edit":
            files[path] = files[path]._replace(edited=files[path].edited | {line})
        elif action == "move":
            put(next(names), files.pop(path))
        else:
            del files[path]
    return files


def history(seed, *, reuse_names):
    rng, ids = random.Random(seed), itertools.count()
    names = (rng.choice(NAMES) if reuse_names else f"file {n}" for n in itertools.count())
    before = work_on(work_on({}, 4, rng, ids, names), 4, rng, ids, names)
    after = work_on(before, TURN, rng, ids, names)
    return before, after, work_on(after, LATER, rng, ids, names)


def view_of(files, sidecars=False):
    texts = {path: file.text() for path, file in files.items()}
    metas = {f"{path}.meta": f"guid: {file.id}\n" for path, file in files.items() if sidecars}
    return view(texts | metas)


def texts_in(a_view):
    return {p: content_of(e).decode() for p, e in a_view.walk() if e.kind == Kind.FILE}


def undo(before, after, now, sidecars, sides=None):
    views = [view_of(each, sidecars) for each in (after, now, before)]
    return merge_trees(*views, Choices(sides or {}), Contents())


@pytest.fixture
def seeds(full_run):
    return range(2000 if full_run else 40)


@pytest.mark.parametrize("sidecars", [False, True])
def test_with_no_later_work_the_turn_goes_and_with_no_turn_nothing_does(seeds, sidecars):
    for seed in seeds:
        before, after, now = history(seed, reuse_names=True)
        for trees, result in ((before, after, after), before), ((after, after, now), now):
            merge = undo(*trees, sidecars)
            assert merge.conflicts == [], seed
            assert listing(merge.view) == listing(view_of(result, sidecars)), seed


@pytest.mark.parametrize("sidecars", [False, True])
def test_each_file_is_merged_as_if_it_had_never_moved(seeds, sidecars):
    for seed in seeds:
        trees = history(seed, reuse_names=False)
        by_id = [{file.id: (path, file) for path, file in each.items()} for each in trees]
        expected, conflicts = {}, 0
        for file_id in {*by_id[0], *by_id[1], *by_id[2]}:
            (old_path, old), (path, base), (new_path, new) = (
                each.get(file_id, (None, None)) for each in by_id
            )
            if old and base and new:
                name = old_path if new_path == path else new_path
                expected[name] = new._replace(edited=new.edited - {TURN})
            elif base == new:
                expected[old_path] = old
            else:
                expected[new_path] = new
                conflicts += old not in (base, new)
        expected.pop(None, None)
        merge = undo(*trees, sidecars)
        assert len(merge.conflicts) == conflicts, seed
        assert texts_in(merge.view) == texts_in(view_of(expected, sidecars)), seed


@pytest.mark.parametrize("sidecars", [False, True])
def test_later_work_stays_and_no_file_is_mixed_doubled_or_parted_from_its_id(seeds, sidecars):
    for seed in seeds:
        before, after, now = history(seed, reuse_names=True)
        merge = undo(before, after, now, sidecars)
        texts = texts_in(merge.view)
        files = {path: text for path, text in texts.items() if not path.endswith(".meta")}
        ids = {path: {line.split(",")[0] for line in files[path].splitlines()} for path in files}
        assert all(len(each) == 1 for each in ids.values()), seed
        assert len(set().union(*ids.values())) == len(files), seed
        for file in set(now.values()) - set(after.values()):
            kept = {file.text(), file._replace(edited=file.edited - {TURN}).text()}
            assert kept & set(files.values()), seed
        if sidecars:
            metas = {f"{p}.meta": f"guid: {min(ids[p]).split()[1]}\n" for p in files}
            assert texts == files | metas, seed


@pytest.mark.parametrize("side", ["mine", "checkpoint"])
@pytest.mark.parametrize("sidecars", [False, True])
def test_picking_sides_comes_to_an_end(seeds, sidecars, side):
    for seed in seeds:
        trees, sides = history(seed, reuse_names=True), {}
        for _ in range(5):
            conflicts = {each.path for each in undo(*trees, sidecars, sides).conflicts}
            if conflicts <= sides.keys():
                break
            sides |= dict.fromkeys(conflicts, side)
        else:
            pytest.fail(f"seed {seed}")
