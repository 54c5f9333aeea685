"""Random days of work, checked after every step against a dictionary.

FLAGPOST_MODEL_STEPS sets how many steps each machine takes.
"""

import os
import random
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from flagpost import api
from flagpost.base.task import Task
from flagpost.machine import preferences
from flagpost.service import control
from flagpost.service.local import Local
from flagpost.service.remote import Remote
from flagpost.store.store import Store
from flagpost.workspace import reading, watch_other
from flagpost.workspace.dirty_paths import DirtyPaths
from flagpost.workspace.scanner import Scanner
from model_project import IGNORE, LITTER, above, covered, covers, is_folder, restored, within
from projects import eventually, tree
from watching import limit_watches, linux_only, watch

POSIX = sys.platform != "win32"
STEPS_PER_RUN = 50
WINE = watch_other.WINE
NAMES = ["a", "b", "raw", "x.log", ".git", "世界 🚩", "&amp;'"]
NAMES += ["<b>", "new\nline", "\udcff", "A", "e\u0301", "\xe9"] if sys.platform == "linux" else []
LARGE = random.Random(0).randbytes(400_000)

paths = st.lists(st.sampled_from(NAMES[:3] * 3 + NAMES), min_size=1, max_size=3).map("/".join)
contents = st.sampled_from([b"", b"1", b"2", b"\r\n\0\xff", LARGE, LARGE[:9] + b"!" + LARGE[10:]])
picks = st.integers(0, 99)


def pick(things, number):
    things = list(things)
    return things[number % len(things)]


@dataclass
class Message:
    id: str
    files: dict
    archived: bool = False
    expired: bool = False


@dataclass
class Restore:
    before: dict
    after: dict
    archived: list


@dataclass
class Conversation:
    id: str
    messages: list
    restores: list


class Work(RuleBasedStateMachine):
    steps = 0
    movable = ("file", "folder", "link")

    def __init__(self, scratch):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        self.root = self.scratch / "game"
        self.root.mkdir()
        self.files = {}
        self.conversations = []
        self.talk = Conversation("new", [], [])
        self.service = self.connect()

    def connect(self):
        return Local(self.root)

    def disconnect(self):
        self.service.close()

    def teardown(self):
        try:
            assert self.service.call(api.Verify()).problems == []
        finally:
            self.disconnect()

    # What the user and other programs do to the files

    def clear(self, path):
        location = self.root / path
        if is_folder(self.files, path):
            shutil.rmtree(location)
        elif path in self.files:
            location.unlink()
        self.files = {p: value for p, value in self.files.items() if not within(p, path)}

    def make_way(self, path):
        for folder in above(path):
            if not is_folder(self.files, folder):
                self.make_folder(folder)

    def mode_of(self, path):
        return (self.root / path).stat().st_mode & 0o7777

    def existing(self, number, *kinds):
        found = sorted(p for p, value in self.files.items() if value[0] in kinds and p != IGNORE)
        return pick(found, number) if found else None

    @rule(path=paths, data=contents)
    def write(self, path, data):
        self.make_way(path)
        if self.files.get(path, ("file",))[0] != "file":
            self.clear(path)
        (self.root / path).write_bytes(data)
        self.files[path] = ("file", self.mode_of(path), data)

    @rule(number=picks)
    def edit_and_put_the_time_back(self, number):
        if path := self.existing(number, "file"):
            before, data = (self.root / path).stat(), self.files[path][2]
            self.write(path, bytes([data[0] ^ 1]) + data[1:] if data else data)
            os.utime(self.root / path, ns=(before.st_atime_ns, before.st_mtime_ns))

    @rule(path=paths)
    def make_folder(self, path):
        self.make_way(path)
        self.clear(path)
        (self.root / path).mkdir()
        self.files[path] = ("folder", self.mode_of(path))

    @precondition(lambda self: POSIX)
    @rule(path=paths, target_path=st.sampled_from(["a", "..", "nowhere"]))
    def link(self, path, target_path):
        self.make_way(path)
        self.clear(path)
        (self.root / path).symlink_to(target_path)
        self.files[path] = ("link", target_path)

    @precondition(lambda self: POSIX)
    @rule(number=picks, mode=st.sampled_from([0o700, 0o755, 0o770]))
    def change_mode(self, number, mode):
        if path := self.existing(number, "file", "folder"):
            (self.root / path).chmod(mode)
            kind, _, *content = self.files[path]
            self.files[path] = (kind, mode, *content)

    @rule(number=picks)
    def delete(self, number):
        if path := self.existing(number, "file", "folder", "link"):
            self.clear(path)

    @rule(number=picks, new=paths)
    def rename(self, number, new):
        old = self.existing(number, *self.movable)
        if old and not within(new, old) and not within(old, new):
            self.make_way(new)
            self.clear(new)
            (self.root / old).rename(self.root / new)
            moved = {p: new + p[len(old) :] for p in self.files if within(p, old)}
            self.files = {moved.get(p, p): value for p, value in self.files.items()}

    @rule(rules=st.sampled_from([b"", b"raw\n", b"*.log\n", b"raw\nb\n"]))
    def change_rules(self, rules):
        self.write(IGNORE, rules)

    @rule(number=picks, data=contents)
    def leave_litter(self, number, data):
        folder = self.existing(number, "folder")
        self.write(f"{folder}/{LITTER}" if folder else LITTER, data)

    @rule(name=st.sampled_from(["raw", "b"]))
    def exclude_and_delete(self, name):
        self.write(IGNORE, name.encode())
        for path in [path for path in self.files if path.split("/")[-1] == name]:
            self.clear(path)

    # What they do with Flagpost

    def added(self, sent, files):
        if self.talk.id == "new":
            self.conversations.append(self.talk)
        self.talk.id = sent.conversation
        self.talk.messages.append(Message(sent.id, files))
        assert self.exported(sent.id) == covered(files)

    def exported(self, snapshot):
        self.service.call(api.Export(snapshot, str(folder := self.scratch / "export")))
        found = tree(folder)
        shutil.rmtree(folder)
        return found

    def live(self):
        return [message for message in self.talk.messages if not message.archived]

    @rule()
    def checkpoint(self):
        self.added(self.service.call(api.Checkpoint("note", self.talk.id)), dict(self.files))

    @precondition(lambda self: POSIX)
    @rule(name=st.sampled_from([name for name in NAMES if name.isprintable()]), text=picks)
    def turn(self, name, text):
        before, quoted = dict(self.files), shlex.quote(name)
        script = f"!rm -rf {quoted}; printf {text} > {quoted}"
        self.added(self.service.call(api.Send(script, self.talk.id)), before)
        self.files = {p: value for p, value in before.items() if not within(p, name)}
        self.files[name] = ("file", self.mode_of(name), str(text).encode())
        if restored(before, self.files) != before:
            self.talk.restores.clear()

    @precondition(lambda self: self.live())
    @rule(number=picks, mode=st.sampled_from(["both", "both", "files", "conversation"]))
    def restore(self, number, mode):
        live, before = self.live(), self.files
        message = pick(live, number)
        mode = "conversation" if message.expired else mode
        result = self.service.call(api.Restore(message.id, mode))
        if mode != "conversation":
            self.files = restored(before, message.files)
            assert self.exported(result.safety) == covered(before)
        archived = [] if mode == "files" else live[[m.id for m in live].index(message.id) :]
        for each in archived:
            each.archived = True
        self.talk.restores.append(Restore(before, dict(self.files), archived))
        self.files = dict(self.files)

    @precondition(lambda self: any(not message.expired for message in self.live()))
    @rule(number=picks, data=contents)
    def restore_while_a_game_has_its_log_open(self, number, data):
        self.write("run.log", data)
        before = self.files
        message = pick([each for each in self.live() if not each.expired], number)
        with (self.root / "run.log").open("a"):
            self.service.call(api.Restore(message.id, "files"))
        self.files = restored(before, message.files | {"run.log": before["run.log"]})
        self.talk.restores.append(Restore(before, dict(self.files), []))

    @precondition(lambda self: self.talk.restores)
    @rule()
    def undo(self):
        undone, before = self.talk.restores.pop(), self.files
        result = self.service.call(api.UndoRestore(self.talk.id))
        for each in undone.archived:
            each.archived = False
        both = undone.before.keys() | undone.after.keys()
        touched = {path for path in both if undone.before.get(path) != undone.after.get(path)}
        self.files = tree(self.root)
        if before == undone.after:
            assert self.files == undone.before
        if touched:
            assert self.exported(result.safety) == covered(before)
        left_alone = [each.path for each in result.left_alone]
        for path in before.keys() | self.files.keys() | touched:
            if path in touched and not any(within(path, top) for top in left_alone):
                if covers(before, path):
                    assert self.files.get(path) == undone.before.get(path)
            elif not any(within(each, path) for each in touched):
                assert self.files.get(path) == before.get(path)

    @precondition(lambda self: self.live())
    @rule(number=picks)
    def fork(self, number):
        live = self.live()
        at = number % len(live)
        forked = self.service.call(api.Fork(live[at].id)).conversation
        copies = self.service.call(api.Log(forked)).messages
        pairs = zip(copies, live[:at], strict=True)
        messages = [Message(copy.id, old.files, expired=old.expired) for copy, old in pairs]
        self.conversations.append(talk := Conversation(forked, messages, []))
        self.talk = talk

    @rule(number=picks)
    def switch_conversation(self, number):
        self.talk = pick([*self.conversations, Conversation("new", [], [])], number)

    @rule(keep=st.integers(1, 4))
    def clean_up(self, keep):
        preferences.change({"retention.max_checkpoints": keep})
        self.service.call(api.Cleanup())
        for talk in self.conversations:
            flags = self.service.call(api.Flags([message.id for message in talk.messages])).flags
            alive = [m for m in talk.messages if not (m.archived or m.expired)]
            for message in alive[:-keep]:
                message.expired = flags[message.id] == "expired"

    @rule(days=st.sampled_from([-20_000, 40, 4000]))
    def sweep_with_a_wrong_clock(self, days):
        preferences.change({"retention.max_checkpoints": 0})
        for day in (days, days + 2):  # the first would mark what the second removes
            with closing(Local(self.root, lambda day=day: time.time() + day * 86_400)) as local:
                local.call(api.Sweep())

    @rule()
    def restart(self):
        self.disconnect()
        self.service = self.connect()

    @invariant()
    def disk_and_flags_match_the_model(self):
        type(self).steps += 1
        assert tree(self.root) == self.files

        def flag(message):
            if message.archived or message.expired:
                return "archived" if message.archived else "expired"
            return "unchanged" if restored(self.files, message.files) == self.files else "available"

        shown = self.service.call(api.Log(self.talk.id, flags=True)).messages
        expected = [(message.id, flag(message)) for message in self.talk.messages]
        assert [(message.id, message.flag) for message in shown if message.flag] == expected


class WorkOnTheFastPath(Work):
    """Every step's result is also compared with a full walk's, made from nothing."""

    trusted = sys.platform != "darwin"
    # Wine's watcher is right only while no folder moves. That far, it tries the code for Windows.
    movable = ("file",) if WINE else Work.movable

    def __init__(self, scratch):
        super().__init__(scratch)
        # If a folder's last watch ends while any other folder is watched, as by another test, Wine
        # reports nothing in its sub-subfolders to the next one. So one watch outlasts each restart.
        if WINE:
            self.lasting_watcher = watch_other.OtherWatcher(self.root, lambda _path: None)

    def teardown(self):
        if WINE:
            self.lasting_watcher.close()
        super().teardown()

    def connect(self):
        local = Local(self.root)
        self.watcher = watch(local.project)
        return local

    def disconnect(self):
        self.watcher.close()
        super().disconnect()

    @precondition(lambda self: not WINE)
    @rule(number=picks, new=paths)
    def move_a_folder_out_and_back_in_changed(self, number, new):
        if old := self.existing(number, "folder"):
            (self.root / old).rename(away := self.scratch / "away")
            inside = {p[len(old) :]: value for p, value in self.files.items() if within(p, old)}
            self.files = {p: value for p, value in self.files.items() if not within(p, old)}
            self.matches_a_full_walk()
            (away / "unseen").write_bytes(b"unseen")
            self.make_way(new)
            self.clear(new)
            away.rename(self.root / new)
            self.files |= {new + path: value for path, value in inside.items()}
            self.files[f"{new}/unseen"] = ("file", self.mode_of(f"{new}/unseen"), b"unseen")

    @precondition(lambda self: sys.platform == "linux")
    @rule(path=paths, data=contents)
    def overflow_the_queue(self, path, data):
        limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
        self.write("a", b"")
        self.write("b", b"")
        with self.watcher._lock:  # as if the service were too busy to listen
            for location in [str(self.root / "a"), str(self.root / "b")] * (limit // 2 + 1):
                os.utime(location)
            self.write(path, data)

    @invariant()
    def matches_a_full_walk(self):
        project = self.service.project
        assert project.dirty_paths.why_untrusted() is None or not self.trusted
        walked = Scanner(self.root, Store(None), project.preferences, DirtyPaths()).current_view(
            Task()
        )
        assert project.current_view(Task()).manifest == walked.manifest


class WorkWithFewWatches(WorkOnTheFastPath):
    trusted = False


class WorkThroughTheService(Work):
    def connect(self):
        return Remote(self.root)

    def disconnect(self):
        if service := control.find_running(self.root):
            psutil.Process(service.pid).kill()
            eventually(lambda: not control.find_running(self.root))


@pytest.mark.parametrize(
    ("machine", "steps"),
    [
        (Work, 400),
        pytest.param(WorkOnTheFastPath, 400, marks=pytest.mark.alone_under_wine),
        pytest.param(WorkWithFewWatches, 150, marks=[linux_only, pytest.mark.slow]),
        pytest.param(WorkThroughTheService, 150, marks=pytest.mark.slow),
    ],
)
@pytest.mark.timeout(0 if "FLAGPOST_MODEL_STEPS" in os.environ else 300)
def test_flagpost_agrees_with_the_model(machine, steps, tmp_path, monkeypatch, full_run):
    if POSIX:  # or no file would live long enough to be trusted by its metadata
        monkeypatch.setattr(reading, "MARGIN_NS", 20_000_000)
    else:
        steps //= 2
        monkeypatch.setattr(watch_other, "WINE", False)
    if machine is WorkWithFewWatches:
        limit_watches(monkeypatch, 4)
    per_run = STEPS_PER_RUN
    if not full_run and "FLAGPOST_MODEL_STEPS" not in os.environ:
        steps, per_run = 60, 30
    steps, machine.steps = int(os.environ.get("FLAGPOST_MODEL_STEPS", steps)), 0
    limits = settings(
        max_examples=max(2, steps // per_run),
        stateful_step_count=per_run,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: machine(tmp_path), settings=limits)
    print(f"{machine.steps} steps")
    assert machine.steps > steps // 2
