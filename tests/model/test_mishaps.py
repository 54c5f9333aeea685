"""The model's days of work, with a repository, a database, links, damage and a folder that moves.

Each class adds one kind of step to `Work`, and `Mishaps` mixes them all.
FLAGPOST_MODEL_STEPS sets how many steps it takes.
"""

import os
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing
from typing import NamedTuple

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule, run_state_machine_as_test

from damaging import flip_a_byte_of
from flagpost import api
from flagpost.errors import Damaged
from flagpost.service.local import Local
from flagpost.workspace import reading
from model.test_model import STEPS_PER_RUN, Restore, Work, contents, paths, pick, picks
from model_project import IGNORE, LITTER, above, covered, covers, restored, within
from projects import posix_only, tree

pytestmark = [posix_only, pytest.mark.skipif(not shutil.which("git"), reason="needs Git")]

DATABASE = ("save.db", "save.db-wal", "save.db-shm")
GIT = "git -c user.name=T -c user.email=t@example.com -c maintenance.auto=false"
TICK = 0.02  # seconds by which a file's time may lag the clock


def differing(one, other):
    """The files and links that differ, apart from litter."""
    return {
        path
        for path, value in one.items() ^ other.items()
        if value[0] != "folder" and path.split("/")[-1] != LITTER
    }


def is_known(files, path):
    """Whether a snapshot of these files holds the path, or shows that it is not there."""
    return all(covers(files, each) for each in (*above(path), path) if each in files)


def taking(files, source, tops):
    """`files`, with these paths and all below them as `source` has them."""

    def is_taken(path):
        return any(within(path, top) for top in tops)

    kept = {path: value for path, value in files.items() if not is_taken(path)}
    return kept | {path: value for path, value in source.items() if is_taken(path)}


class Checkpointed(dict):
    """A message's files, and in `facts` whatever else was true then. Forks share it."""

    facts: dict


class WorkWithFacts(Work):
    """Remembers more of each checkpoint, and looks at a confirmation after every step."""

    met = Counter()  # noqa: RUF012 (one tally for all runs)

    def __init__(self, scratch):
        super().__init__(scratch)
        self.facts = {}
        self.looks = 0

    def added(self, sent, files):
        files = Checkpointed(files)
        files.facts = dict(self.facts)
        super().added(sent, files)

    def restorable(self):
        return [message for message in self.live() if not message.expired]

    def run_turn(self, script):
        """The turn ends by copying the project, so that a later change by Flagpost would show."""
        before, witness = dict(self.files), self.scratch / "witness"
        sent = self.service.call(api.Send(f"!{script}; cp -Rp . ../witness", self.talk.id))
        self.added(sent, before)
        self.files = tree(witness)
        shutil.rmtree(witness)
        if restored(before, self.files) != before:
            self.talk.restores.clear()
        return sent

    def was_restored(self, files):
        self.talk.restores.append(Restore(self.files, dict(files), []))
        self.files = files

    def check_confirmation(self, shown, then, after):
        """Check the dry run of a restore to the files `then`, which would give those `after`."""

    @invariant()
    def confirmations_tell_the_truth(self):
        self.looks += 1
        if messages := self.restorable():
            message = pick(messages, self.looks)
            shown = self.service.call(api.Restore(message.id, "files", dry_run=True))
            self.check_confirmation(shown, message.files, restored(self.files, message.files))


class Moving(WorkWithFacts):
    @precondition(lambda self: self.conversations)
    @rule(name=st.sampled_from(["game", "Game 2", "世界"]), by_copying=st.booleans())
    def move_the_project_and_relink(self, name, by_copying):
        old, new = self.root, self.scratch / name
        if new == old:
            return
        self.disconnect()
        if by_copying:  # as a move to another disk does
            shutil.copytree(old, new, symlinks=True)
            shutil.rmtree(old)
        else:
            old.rename(new)
        self.root = new
        self.service = self.connect()
        assert self.service.call(api.Relink(str(old))).set_aside is None
        for message in self.restorable():
            assert self.exported(message.id) == covered(message.files)
        self.met["a move"] += 1


class Decaying(WorkWithFacts):
    def fragile(self):
        return [
            (message, path)
            for message in self.restorable()
            for path, value in sorted(covered(message.files).items())
            if value[0] == "file" and value[2] and path not in (IGNORE, *DATABASE)
        ]

    @precondition(lambda self: self.fragile())
    @rule(number=picks, only_copy=st.sampled_from([True, True, False]))
    def restore_around_a_damaged_file(self, number, only_copy):
        message, path = pick(self.fragile(), number)
        data = message.files[path][2]

        def holders(files):
            return sorted(p for p, value in covered(files).items() if value[2:] == (data,))

        for each in holders(self.files) if only_copy else []:
            self.write(each, data + b" edited")
        flip_a_byte_of(self.service.project.store, message.id, path)

        lost, folder = holders(message.files), self.scratch / "rest"
        assert self.service.call(api.Export(message.id, str(folder))).damaged == lost
        assert tree(folder) == taking(covered(message.files), {}, lost)
        shutil.rmtree(folder)

        before, whole = self.files, restored(self.files, message.files)
        withheld = [p for p in lost if before.get(p) != whole.get(p) == message.files[p]]
        if holders(before):  # the project still has the bytes, so they are stored afresh
            withheld = []
        if withheld:
            with pytest.raises(Damaged, match="--skip-damaged"):
                self.service.call(api.Restore(message.id, "files"))
            assert tree(self.root) == before
            self.met["a file withheld"] += 1
        result = self.service.call(api.Restore(message.id, "files", skip_damaged=True))
        assert result.damaged == withheld
        assert self.exported(result.safety) == covered(before)
        self.was_restored(taking(whole, before, withheld))
        assert tree(self.root) == self.files

        self.write("from a backup", data)  # which mends every checkpoint that had lost it
        self.checkpoint()
        assert self.service.call(api.Verify()).problems == []


class Playing(WorkWithFacts):
    """A game keeps a real SQLite database, whose files only it and restores change."""

    def existing(self, number, *kinds):
        found = super().existing(number, *kinds)
        return None if found in DATABASE else found

    def play(self, loot):
        """Open whatever restores have left, which must be whole, and add a row."""
        database = sqlite3.connect(self.root / DATABASE[0], isolation_level=None)
        database.execute("pragma synchronous = off")
        database.execute("pragma journal_mode = wal")
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
        database.execute("create table if not exists loot (item)")
        database.execute("insert into loot values (?)", (loot,))
        return closing(database)

    def read_database(self):
        self.files = taking(self.files, tree(self.root), DATABASE)

    @rule(loot=picks, crashes=st.booleans(), then_checkpoint=st.booleans())
    def play_and_quit_or_crash(self, loot, crashes, then_checkpoint):
        with self.play(loot):
            left = {name: (self.root / name).read_bytes() for name in DATABASE if crashes}
        for name, data in left.items():
            (self.root / name).write_bytes(data)
        self.read_database()
        if then_checkpoint:
            self.checkpoint()

    @precondition(lambda self: self.restorable())
    @rule(number=picks, loot=picks)
    def restore_while_the_database_is_open(self, number, loot):
        message = pick(self.restorable(), number)
        with self.play(loot):
            self.read_database()
            result = self.service.call(api.Restore(message.id, "files"))
            self.was_restored(taking(restored(self.files, message.files), self.files, DATABASE))
            assert tree(self.root) == self.files
        assert sum("save.db stays as it is" in each for each in result.warnings) == 1
        self.read_database()
        self.met["an open database"] += 1

    def revertible(self):
        return [
            (message, path)
            for message in self.restorable()
            for path in DATABASE
            if DATABASE[0] in message.files and self.files.get(path) != message.files.get(path)
        ]

    @precondition(lambda self: self.revertible())
    @rule(number=picks)
    def revert_one_file_of_the_database(self, number):
        message, path = pick(self.revertible(), number)
        self.service.call(api.Restore(message.id, "files", paths=[path]))
        self.was_restored(taking(self.files, message.files, DATABASE))
        self.met["a database reverted by one of its files"] += 1

    @precondition(lambda self: self.talk.restores)
    @rule()
    def undo(self):
        """If the restore changed any of the database, its undo takes back all of it."""
        undone = self.talk.restores[-1]
        if differing(undone.before, undone.after).intersection(DATABASE):
            undone.after = taking(undone.after, self.files, DATABASE)
        super().undo()


class Linking(WorkWithFacts):
    """The link "shared" leads out of the project, or to a covered folder in it."""

    def __init__(self, scratch):
        super().__init__(scratch)
        self.outside = self.scratch / "outside"
        self.outside.mkdir()
        self.behind_the_link = {}
        self.facts["edits outside"] = 0
        time.sleep(TICK)

    @rule(leads_out=st.booleans(), through=st.sampled_from([True, True, False]), text=picks)
    def turn_beside_or_through_a_link(self, leads_out, through, text):
        self.make_way("art/state.gd")
        self.link("shared", str(self.outside) if leads_out else "art")
        folder = "shared" if through else "art"
        sent = self.run_turn(f"sleep {TICK}; printf {text} > {folder}/state.gd; sleep {TICK}")
        named = any("changed behind the link" in m and "shared" in m for m in sent.mentions)
        assert named == (leads_out and through)
        if named:
            self.facts["edits outside"] += 1
            self.behind_the_link = {"state.gd": str(text).encode()}
        else:
            assert self.files["art/state.gd"][2] == str(text).encode()

    def check_confirmation(self, shown, then, after):
        super().check_confirmation(shown, then, after)
        if self.files.get("shared") == after.get("shared") == ("link", str(self.outside)):
            named = "shared" in [each.path for each in shown.left_alone]
            assert named == (self.facts["edits outside"] > then.facts["edits outside"])
            self.met["an edit through a link"] += named

    @invariant()
    def nothing_outside_is_touched(self):
        assert {p: value[2] for p, value in tree(self.outside).items()} == self.behind_the_link


class Observed(Local):
    """Passes each request to a function, with the way to make the call."""

    def __init__(self, root, observe):
        super().__init__(root)
        self._observe = observe

    def call(self, request):
        return self._observe(request, super().call)


class Stretch(NamedTuple):
    """The user's edits up to a request, which `blurs` earlier ones if it may undo or hide them."""

    edits: set
    blurs: bool


class EditingByHand(WorkWithFacts):
    """Whatever changes between two requests is the user's own edit."""

    def __init__(self, scratch):
        super().__init__(scratch)
        self.stored = {}
        self.stretches = []

    def connect(self):
        return Observed(self.root, self.observe)

    def edits_since_stored(self, now):
        changed = differing(self.stored, now)
        return {path for path in changed if is_known(self.stored, path) and is_known(now, path)}

    def observe(self, request, call):
        result = call(request)
        is_restore = isinstance(result, api.Restored) and result.safety is not None
        if is_restore or isinstance(result, api.Sent):
            self.stretches.append(Stretch(self.edits_since_stored(self.files), is_restore))
            self.stored = tree(self.root)
            self.facts["stretches"] = len(self.stretches)
        elif isinstance(request, api.Cleanup):
            self.stretches.append(Stretch(set(), blurs=True))
        return result

    def check_confirmation(self, shown, then, after):
        """The marks are exact, unless a restore or a cleanup has come between."""
        super().check_confirmation(shown, then, after)
        since = self.stretches[then.facts["stretches"] :]
        changing, surely, possibly = differing(self.files, after), set(), set()
        for edits, blurs in [*since, Stretch(self.edits_since_stored(self.files), blurs=False)]:
            surely = set() if blurs else surely | edits
            possibly |= edits
        marked = {path for path in shown.edited if path.split("/")[-1] != LITTER}
        assert marked <= changing & possibly
        assert changing & surely <= {*marked, *shown.maybe_edited}
        if not any(stretch.blurs for stretch in since):
            assert (marked, shown.maybe_edited) == (changing & surely, [])
            self.met["own edits among a turn's"] += bool(marked and changing - marked)


paths_beside_git = paths.map(lambda path: path.replace(".git", "git"))


class Committing(WorkWithFacts):
    """The project is a real repository. Its files are in the model, so no byte of it may change.

    `main` is a line of commits, `spike` is at one of them or gone, and `art` conflicts with all.
    """

    def __init__(self, scratch):
        super().__init__(scratch)
        self.git(
            f"{GIT} init -qb main --template= && {GIT} commit -q --allow-empty -m start"
            f" && {GIT} checkout -qb art && {self.committing('art')} && {GIT} checkout -q main"
            f" && {self.committing('main')} && {GIT} branch spike"
        )
        self.commits = [self.head()]
        self.spike = 0
        self.losses = []  # where `spike` was, each time that a turn took it from there
        self.facts |= {"head": 0, "merging": False, "losses": 0}

    def git(self, script):
        subprocess.run(script, shell=True, cwd=self.root, check=True)
        self.files = tree(self.root)

    def committing(self, text):
        return f"rm -f story && echo {text} > story && {GIT} add story && {GIT} commit -qm {text}"

    def head(self):
        return self.files[".git/refs/heads/main"][2].decode().strip()

    # Only Git writes in the repository.

    def existing(self, number, *kinds):
        everything, self.files = self.files, taking(self.files, {}, [".git"])
        found = super().existing(number, *kinds)
        self.files = everything
        return found

    @rule(path=paths_beside_git, data=contents)
    def write(self, path, data):
        super().write(path, data)

    @rule(path=paths_beside_git)
    def make_folder(self, path):
        super().make_folder(path)

    @rule(path=paths_beside_git, target_path=st.sampled_from(["a", "..", "nowhere"]))
    def link(self, path, target_path):
        super().link(path, target_path)

    @rule(number=picks, new=paths_beside_git)
    def rename(self, number, new):
        super().rename(number, new)

    @rule(name=st.sampled_from(["a", "b", "raw", "story"]), text=picks)
    def turn(self, name, text):
        super().turn(name, text)

    def git_mentions(self, script):
        return [each for each in self.run_turn(script).mentions if "git" in each.lower()]

    @rule(by=st.sampled_from(["user", "turn", "turn that then merges"]))
    def commit_or_end_the_merge(self, by):
        if self.facts["merging"]:
            self.git(f"{GIT} reset -q")
            self.facts["merging"] = False
            return
        script, merges = self.committing(len(self.commits)), by == "turn that then merges"
        if by == "user":
            self.git(script)
        elif merges:
            (mention,) = self.git_mentions(f"{script}; {GIT} merge art")
            assert "`git merge --abort`" in mention
        else:
            assert self.git_mentions(script) == []
        self.commits.append(self.head())
        self.facts |= {"head": len(self.commits) - 1, "merging": merges}

    @rule(number=picks, deletes=st.booleans(), by_turn=st.sampled_from([True, True, False]))
    def move_or_delete_a_branch(self, number, deletes, by_turn):
        old = self.spike
        self.spike = None if deletes and old is not None else number % len(self.commits)
        words = "-qD spike" if self.spike is None else f"-f spike {self.commits[self.spike]}"
        if not by_turn:
            self.git(f"{GIT} branch {words}")
        elif old is not None and self.spike_lacks(old):
            (mention,) = self.git_mentions(f"{GIT} branch {words}")
            assert "branch spike" in mention and f"commit {self.commits[old][:7]}" in mention
            self.losses.append(old)
            self.facts["losses"] = len(self.losses)
        else:
            assert self.git_mentions(f"{GIT} branch {words}") == []

    def spike_lacks(self, commit):
        return self.spike is None or self.spike < commit

    def check_confirmation(self, shown, then, after):
        super().check_confirmation(shown, then, after)
        changes, expected = after != self.files, {}
        merging, was_merging = self.facts["merging"], then.facts["merging"]
        if changes and self.facts["head"] != then.facts["head"]:
            expected["a moved HEAD"] = "Git's HEAD has moved"
        if changes and was_merging and not merging:
            expected["a merge that is over"] = "Git was in the middle of a merge"
        if merging and (changes or not was_merging):
            expected["a merge in progress"] = "Git is in the middle of a merge"
        lost = self.losses[then.facts["losses"] :]
        if lost and self.spike_lacks(lost[0]):
            expected["a lost branch"] = f"It was at commit {self.commits[lost[0]][:7]}"
        told = [each for each in shown.warnings if "git" in each.lower()]
        assert len(told) == len(expected), (told, expected)
        for warning, words in zip(told, expected.values(), strict=True):
            assert words in warning
        self.met.update(expected.keys())


class Mishaps(Committing, EditingByHand, Linking, Playing, Decaying, Moving):
    @initialize()
    def begin_with_a_history(self):
        self.write("a/b", b"1")
        self.play_and_quit_or_crash(0, crashes=True, then_checkpoint=True)


@pytest.fixture(autouse=True)
def fresh_tally(monkeypatch):
    monkeypatch.setattr(reading, "MARGIN_NS", 20_000_000)  # so that metadata comes to be trusted
    Mishaps.steps = 0
    Mishaps.met.clear()


def test_one_day_with_every_mishap_agrees_with_the_model(tmp_path):
    day = Mishaps(tmp_path)
    steps = [
        day.begin_with_a_history,
        lambda: day.play_and_quit_or_crash(1, crashes=False, then_checkpoint=False),
        lambda: day.commit_or_end_the_merge("turn that then merges"),
        lambda: day.move_or_delete_a_branch(0, deletes=True, by_turn=True),
        lambda: day.commit_or_end_the_merge("user"),
        lambda: day.turn_beside_or_through_a_link(leads_out=True, through=True, text=1),
        lambda: day.move_the_project_and_relink("Game 2", by_copying=False),
        lambda: day.revert_one_file_of_the_database(1),
        day.undo,
        lambda: day.restore_while_the_database_is_open(1, loot=2),
        lambda: day.restore_around_a_damaged_file(0, only_copy=True),
    ]
    for step in steps:
        step()
        day.disk_and_flags_match_the_model()
        day.nothing_outside_is_touched()
        for _ in day.restorable():
            day.confirmations_tell_the_truth()
    day.teardown()
    assert set(+day.met) == {
        *("a move", "a file withheld", "an edit through a link", "own edits among a turn's"),
        *("an open database", "a database reverted by one of its files"),
        *("a moved HEAD", "a merge in progress", "a merge that is over", "a lost branch"),
    }


@pytest.mark.slow
@pytest.mark.timeout(0 if "FLAGPOST_MODEL_STEPS" in os.environ else 300)
def test_random_days_with_mishaps_agree_with_the_model(tmp_path):
    steps = int(os.environ.get("FLAGPOST_MODEL_STEPS", 400))
    limits = settings(
        max_examples=max(2, steps // STEPS_PER_RUN),
        stateful_step_count=STEPS_PER_RUN,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Mishaps(tmp_path), settings=limits)
    print(f"{Mishaps.steps} steps: {dict(Mishaps.met)}")
    assert Mishaps.steps > steps // 2
