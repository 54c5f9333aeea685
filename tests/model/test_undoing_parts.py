"""The model's days of work, with single turns undone, hunks reverted and versions restored.

Every edit to a script writes a line that no other edit does, so a lost or a stray one shows.
"""

import itertools
import os
from collections import Counter

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule, run_state_machine_as_test

from flagpost import api
from flagpost.workspace import reading
from model.test_model import POSIX, STEPS_PER_RUN, Restore, Work, paths, pick, picks
from model_project import LITTER, covered, covers, restored
from projects import tree

SCRIPTS = ["one.gd", "two.gd", "code/one.gd", "code/three.gd"]
actions = st.lists(
    st.tuples(st.sampled_from(["edit"] * 6 + ["move", "move", "add", "delete"]), picks, picks),
    min_size=1,
    max_size=3,
)
sides = st.sampled_from(["mine", "mine", "checkpoint"])
upheavals = st.none() | st.tuples(picks, paths, paths)
hours = st.lists(st.tuples(actions, upheavals, actions), min_size=2, max_size=3)


def scripts(files):
    # `edit_and_put_the_time_back` changes a file's first byte.
    return {p: v[2] for p, v in files.items() if v[0] == "file" and v[2][1:6] == b"cript"}


def lines_in(files):
    return {line for text in scripts(files).values() for line in text.splitlines()}


def edits_in(files):
    return {line for line in lines_in(files) if b"edit" in line or line[:6] != b"script"}


class WorkInParts(Work):
    met = Counter()  # noqa: RUF012 (one tally for all runs)

    def __init__(self, scratch):
        super().__init__(scratch)
        self.serial = itertools.count()
        self.results = {}  # the files after each turn, by its message's id

    def add_script(self, path):
        name = next(self.serial)
        self.write(path, "".join(f"script {name}, line {n}\n" for n in range(40)).encode())

    @initialize(hour=hours, number=picks, side=sides)
    def begin(self, hour, number, side):
        for path in SCRIPTS[:3]:
            self.add_script(path)
        self.work_and_regret_some(hour, number, side)

    @rule(hour=hours, number=picks, side=sides)
    def work_and_regret_some(self, hour, number, side):
        for by_turn, upheaval, by_user in hour:
            self.turn_on_scripts(by_turn, upheaval)
            self.work_on_scripts(by_user[:1])
        if self.turns():
            self.revert_a_hunk(number + 1, number, side)
            self.restore_a_version(number, number // 3)
            self.undo_one_turn(number, side)

    @rule(work=actions)
    def work_on_scripts(self, work):
        for action, number, other in work:
            found = scripts(self.files)
            path = pick(sorted(found), number) if found else None
            if action == "add" or not path:
                self.add_script(pick(SCRIPTS, other))
            elif action == "edit":
                lines = found[path].splitlines(keepends=True)
                lines[other % 4 * 10 + 4] = f"script edit {next(self.serial)}\n".encode()
                self.write(path, b"".join(lines))
            else:
                self.clear(path)
                if action == "move":
                    self.write(pick(SCRIPTS, other), found[path])

    @rule(work=actions, upheaval=upheavals)
    def turn_on_scripts(self, work, upheaval):
        before = dict(self.files)
        begun = self.service.call(
            api.BeginTurn("work", "model", conversation=self.talk.id, pid=os.getpid())
        )
        self.work_on_scripts(work)
        if upheaval:
            self.rename(*upheaval[:2])
            self.write(upheaval[2], f"data {next(self.serial)}".encode())
        self.service.call(api.EndTurn("model", id=begun.id))
        self.added(begun, before)
        if restored(before, self.files) != before:
            self.results[begun.id] = dict(self.files)
            self.talk.restores.clear()

    def turns(self):
        return [each for each in self.live() if each.id in self.results and not each.expired]

    def perform(self, request, side, archived=()):
        """Run a restore, with `side` for each conflict. Return the conflicts."""
        before, picked = self.files, {}
        while not (result := self.service.call(request(picked))).done:
            assert tree(self.root) == before
            assert {each.path for each in result.conflicts} - picked.keys()
            picked |= {each.path: side for each in result.conflicts}
        self.files = tree(self.root)
        if result.safety:
            assert self.exported(result.safety) == covered(before)
            self.talk.restores.append(Restore(before, dict(self.files), list(archived)))
        else:
            assert self.files == before
        assert all(self.files.get(p) == before[p] for p in before if not covers(before, p))
        self.met["conflict" if picked else "merged" if result.merged else "plain"] += 1
        return picked

    def check_that_only_these_go(self, before, going, conflicts, side, written=()):
        """Check the edits to scripts, and that any other file still has its bytes somewhere."""
        if not (conflicts and side == "checkpoint"):
            assert edits_in(before) - going <= edits_in(self.files)
            others = {
                value[2]
                for path, value in before.items()
                if value[0] == "file" and path not in scripts(before) and LITTER not in path
            }
            assert others - set(written) <= {
                value[2] for value in self.files.values() if value[0] == "file"
            }
        # What was moved where nothing is covered stays as it is.
        if not conflicts:
            assert not going & edits_in({p: self.files.get(p, "-") for p in SCRIPTS})

    @precondition(lambda self: self.turns())
    @rule(number=picks, side=sides)
    def undo_one_turn(self, number, side):
        message, before = pick(self.turns(), number), self.files
        result = self.results[message.id]
        conflicts = self.perform(
            lambda picked: api.UndoTurn(message.id, sides=picked), side, [message]
        )
        message.archived = True
        going = edits_in(covered(result)) - edits_in(covered(message.files))
        written = [value[-1] for _, value in result.items() - message.files.items()]
        self.check_that_only_these_go(before, going, conflicts, side, written)
        if before == result:
            assert (conflicts, self.files) == ({}, restored(before, message.files))
        self.met["turn"] += 1

    @precondition(lambda self: self.turns())
    @rule(number=picks, which=picks, side=sides)
    def revert_a_hunk(self, number, which, side):
        message, before = pick(self.turns(), number), self.files
        old, new = scripts(message.files), scripts(self.results[message.id])
        edited = [
            path
            for path in SCRIPTS
            if path in old.keys() & new.keys()
            and old[path] != new[path]
            and old[path].splitlines()[0] == new[path].splitlines()[0]
        ]
        if not edited:
            return
        path, span = pick(edited, which), api.Span(message.id, turn=True)
        hunks = self.service.call(api.Compare(span, path, as_text=True)).hunks
        pairs = zip(old[path].splitlines(), new[path].splitlines(), strict=True)
        changed = [line for earlier, line in pairs if earlier != line]
        hunk, line = pick(zip(hunks, changed, strict=True), which)
        parts = api.Parts(span, [api.FileParts(path, None, [hunk], as_text=True)])
        conflicts = self.perform(
            lambda picked: api.Restore(message.id, "files", parts=parts, sides=picked), side
        )
        self.check_that_only_these_go(before, {line}, conflicts, side)
        self.met["hunk"] += 1

    @precondition(lambda self: self.turns())
    @rule(number=picks, which=picks)
    def restore_a_version(self, number, which):
        recorded = sorted(scripts(self.results[pick(self.turns(), number).id]).keys() & SCRIPTS)
        if not recorded:
            return
        versions = self.service.call(api.Versions(pick(recorded, number))).versions
        version = pick([each for each in versions if each.kind != "deleted"], which)
        then = self.exported(version.id)
        if version.path not in SCRIPTS or then[version.path] == self.files.get(version.path):
            return
        self.perform(
            lambda _: api.Restore(
                version.id, "files", conversation=self.talk.id, paths=[version.path]
            ),
            "mine",
        )
        assert self.files[version.path] == then[version.path]
        self.met["version"] += 1


@pytest.mark.timeout(0 if "FLAGPOST_MODEL_STEPS" in os.environ else 300)
@pytest.mark.slow
def test_undoing_parts_agrees_with_the_model(tmp_path, monkeypatch):
    if POSIX:  # or no file would live long enough to be trusted by its metadata
        monkeypatch.setattr(reading, "MARGIN_NS", 20_000_000)
    steps = int(os.environ.get("FLAGPOST_MODEL_STEPS", "400"))
    limits = settings(
        max_examples=max(2, steps // STEPS_PER_RUN),
        stateful_step_count=STEPS_PER_RUN,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: WorkInParts(tmp_path), settings=limits)
    print(WorkInParts.steps, "steps", dict(WorkInParts.met))
    assert WorkInParts.met.keys() == {"turn", "hunk", "version", "plain", "merged", "conflict"}
