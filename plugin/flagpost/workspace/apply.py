"""Carrying out a plan on the project's files, and rolling one back from wherever it stopped."""

import contextlib
import errno
import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ROOT, ProjectPath, asset_of, printable, split
from flagpost.base.task import Task
from flagpost.errors import Damaged, FlagpostError, cause
from flagpost.store import files
from flagpost.store.packs import Packs
from flagpost.store.trees import Entry, Kind
from flagpost.workspace import reading
from flagpost.workspace.parallel import for_each
from flagpost.workspace.places import locate_unlinked
from flagpost.workspace.plan import Step
from flagpost.workspace.staging import Staging

_SECOND = 10**9
# A batch of steps shares one look-up. There must be enough batches to keep every thread busy.
_LARGEST_BATCH, _FEWEST_BATCHES = 32, 16
_CHANGED = (errno.EEXIST, errno.ENOTEMPTY, errno.ENOENT, errno.ENOTDIR)
_HINTS: dict[int | None, str] = {
    errno.ENOSPC: "make room",
    errno.EXDEV: "exclude the folder, which is on another disk than those around it,",
    errno.EROFS: "make its disk writable",
    errno.EBUSY: "unmount what is mounted there, or close what has it open,",
}


class ChangedSinceScan(FlagpostError):
    """The disk is no longer as the safety snapshot has it. A new snapshot and plan may succeed."""

    def __init__(self, path: ProjectPath) -> None:
        super().__init__(
            f"{printable(path)} keeps changing, so nothing was restored; "
            "stop the program that writes it and try again."
        )
        self.path = path


@contextmanager
def _explain_errors(path: ProjectPath) -> Iterator[None]:
    """Turn an OSError into an error that names the path and says what to do.

    A name that is unexpectedly taken or missing becomes ChangedSinceScan.
    """
    try:
        yield
    except OSError as error:
        if error.errno in _CHANGED:
            raise ChangedSinceScan(path) from error
        hint = _HINTS.get(error.errno, "close any program that has it open, check its permissions")
        raise FlagpostError(
            f"{printable(path)} cannot be restored: {cause(error)}. "
            f"Nothing was changed; {hint} and try again."
        ) from error


class PlanApplier:
    """Carries out a plan's steps: `stage`, then `apply`, and `roll_back` if that stops."""

    def __init__(self, staging: Staging, steps: list[Step], packs: Packs) -> None:
        self._staging = staging
        self._steps = steps
        self._packs = packs
        self._date = 0

    def _locate(self, path: ProjectPath) -> str:
        return locate_unlinked(self._staging.root, path)

    def stage(self, task: Task) -> None:
        """Write what will be placed, and read back the stored copy of what will be displaced."""
        damaged: list[ProjectPath] = []

        def stage_batch(numbers: range) -> None:
            steps = [self._steps[number] for number in numbers]
            entries = (entry for step in steps for entry in (step.before, step.after) if entry)
            small = files.small_contents(self._packs, entries)
            for number, step in zip(numbers, steps, strict=True):
                try:
                    self._stage_step(number, step, small, task)
                except Damaged:
                    damaged.append(step.path)

        numbers = range(len(self._steps))
        size = min(_LARGEST_BATCH, len(numbers) // _FEWEST_BATCHES + 1)
        batches = [numbers[start : start + size] for start in numbers[::size]]
        sizes = (e.size for step in self._steps for e in (step.before, step.after) if e)
        task.begin("staging", sum(sizes))
        with _explain_errors(self._steps[0].path):
            self._make_staging()
            for_each(batches, stage_batch, threads=True)
            self._staging.sync()
        if damaged:
            names = ", ".join(printable(path) for path in sorted(damaged)[:10])
            more = f" and {len(damaged) - 10} more" if len(damaged) > 10 else ""
            raise Damaged(
                f"The stored copy of {names}{more} is damaged, so nothing was restored; "
                "`flagpost verify` names the checkpoints affected."
            )

    def _stage_step(self, number: int, step: Step, small: dict[bytes, bytes], task: Task) -> None:
        """Stage one step. `small` holds by digest the files that are read and verified."""

        def pieces(entry: Entry) -> Iterator[bytes]:
            is_read = entry.digest in small
            for piece in [small[entry.digest]] if is_read else files.content(self._packs, entry):
                task.advance(len(piece))
                yield piece

        if step.before and step.before.kind == Kind.FILE:
            for _ in pieces(step.before):  # reading verifies each piece
                pass
        if step.after and step.places:
            with _explain_errors(step.path):
                new = self._staging.new(number)
                self._staging.write(number, new, step.after, pieces(step.after))

    def _make_staging(self) -> None:
        """Make the staging on each disk. A failure names a path that is on that disk."""
        self._staging.lay_out(self._steps)
        path_by_base = {ROOT: self._steps[0].path}
        for number, step in enumerate(self._steps):
            path_by_base.setdefault(self._staging.base(number), step.path)
        for base, path in path_by_base.items():
            with _explain_errors(path):
                self._staging.make_part(base)

    def apply(self, task: Task, date: int | None = None) -> None:
        """Move the staged content into the project, verify it, and make that durable.

        Removals go first, so that a name which changes only its case is free in time. `date`
        is from `new_date`, and by it a recovery tells the restore's files from the user's.
        """
        self._date = date or new_date()
        task.begin("restoring", 3 * len(self._steps))
        self._make_folders_writable(self._steps)
        for action in (self._remove, self._place, self._verify):
            for number, step in enumerate(self._steps):
                with _explain_errors(step.path):
                    action(number, step)
                task.advance()
        with _explain_errors(self._steps[0].path):
            self._finish_folders([(step.path, step.after) for step in self._steps])

    def carry_on(self, rest: Mapping[int, Step]) -> list[ProjectPath]:
        """Carry out what is left of an interrupted restore, given by step number.

        Returns the files that stay as they are, as something else is in the way.
        """
        self._date = new_date()
        self._make_folders_writable(rest.values())
        blocked: dict[int, Step] = {}
        for action in (self._remove, self._place):
            for number, step in rest.items():
                try:
                    if number not in blocked:
                        action(number, step)
                        # A power cut must not lose a new folder with the files that move into it.
                        if step.is_folder and action == self._place:
                            disk.sync_folder(os.path.dirname(self._locate(step.path)))
                except ChangedSinceScan:
                    blocked[number] = step
                except OSError as error:
                    if error.errno not in _CHANGED:
                        raise
                    blocked[number] = step
        self._finish_folders([(step.path, step.after) for step in rest.values()])
        return [step.path for step in blocked.values() if step.places or step.displaces]

    def _remove(self, number: int, step: Step) -> None:
        """Take away what a step deletes. What a file or link replaces is left to `_place`."""
        if step.was_folder and not step.is_folder:
            disk.remove_folder(self._locate(step.path))
        elif step.displaces and not step.places and disk.exists(self._locate(step.path)):
            self._displace(number, step)

    def _displace(self, number: int, step: Step) -> None:
        """Move a file or link into the staging, provided that it is still as the plan saw it."""
        location = self._locate(step.path)
        if not (step.before and reading.has_content(location, step.before)):
            raise ChangedSinceScan(step.path)
        disk.move(location, self._staging.old(number))

    def _place(self, number: int, step: Step) -> None:
        """Make a step's folder, or move its staged file or link into place."""
        location = self._locate(step.path)
        new = self._staging.new(number)
        if step.is_folder and not disk.is_folder(location):
            disk.make_folder(location, disk.UNFINISHED_FOLDER)
        if not (step.after and step.places):
            return
        if step.after.kind == Kind.FILE:
            _set_new_mtime(new, self._date, os.lstat(location).st_mtime_ns if step.displaces else 0)
        if step.displaces:
            self._displace(number, step)
        try:
            disk.move(new, location)
        except FileExistsError:
            # An importer invents a sidecar for an asset that comes back, and would at every retry.
            if not (asset_of(split(step.path)[1]) and stat.S_ISREG(disk.mode_of(location) or 0)):
                raise
            self._staging.keep_copy(location, step.path)
            disk.replace(new, location)  # with no instant in which it could invent another

    def _verify(self, _number: int, step: Step) -> None:
        if step.after and not reading.has_content(self._locate(step.path), step.after):
            raise ChangedSinceScan(step.path)

    def _make_folders_writable(self, steps: Collection[Step]) -> None:
        """Give the owner full access to the plan's own folders, so that none blocks a step."""
        for step in sorted(steps, key=lambda step: step.path):
            if step.was_folder or step.is_folder:
                with contextlib.suppress(OSError):  # the step that needs it will name the cause
                    location = self._locate(step.path)
                    mode = disk.mode_of(location) or 0
                    if stat.S_ISDIR(mode) and mode & stat.S_IRWXU != stat.S_IRWXU:
                        disk.set_mode(location, stat.S_IMODE(mode) | stat.S_IRWXU)

    def _finish_folders(self, entries: list[tuple[ProjectPath, Entry | None]]) -> None:
        """Give the folders among these entries their modes, and make every move durable."""
        modes = {path: e.mode for path, e in entries if e and e.kind == Kind.FOLDER}
        parents = {split(path)[0] for path, _ in entries}
        for path in sorted(parents | set(modes), reverse=True):  # innermost first
            try:
                location = self._locate(path)
                mode = disk.mode_of(location) or 0
            except NotADirectoryError:  # a link is above it now, and nothing behind one is touched
                continue
            if stat.S_ISDIR(mode):
                if path in modes and modes[path] != stat.S_IMODE(mode):
                    disk.set_mode(location, modes[path])
                disk.sync_folder(location)
        self._staging.sync()

    def roll_back(self, *, after_crash: bool, leave: Collection[int] = ()) -> list[ProjectPath]:
        """Undo whichever steps were carried out, except those in `leave`. It is safe to repeat.

        Returns the paths that stay as they are, having been edited since.
        """
        self._staging.make()
        numbered = [each for each in enumerate(self._steps) if each[0] not in leave][::-1]
        self._make_folders_writable([step for _, step in numbered])
        edited = []
        for number, step in numbered:
            with contextlib.suppress(NotADirectoryError):  # nothing behind a new link is touched
                self._undo_place(number, step)
                # After a crash the staging may be gone, and `interruption` finds these.
                if not after_crash and self._is_added_file_left(number, step):
                    edited.append(step.path)
        for number, step in numbered:
            if not self._undo_displace(number, step, after_crash):
                edited.append(step.path)
        self._finish_folders([(step.path, step.before) for _, step in numbered])
        return edited

    def _undo_place(self, number: int, step: Step) -> None:
        """Take back what a step placed, unless it has been edited or filled since."""
        location = self._locate(step.path)
        new = self._staging.new(number)
        if step.after and step.is_folder and not step.was_folder and disk.is_folder(location):
            if not os.listdir(location):
                disk.remove_folder(location)
            elif is_unfinished(location, step.after):  # it stays, and must not stay private
                disk.set_mode(location, step.after.mode)
        elif step.after and step.places and not disk.exists(new):
            if not reading.has_content(location, step.after):
                return
            disk.move(location, new)
            if not reading.has_content(new, step.after):  # written in the instant before the move
                self._staging.keep(new, step.path, self._staging.base(number))

    def _is_added_file_left(self, number: int, step: Step) -> bool:
        """Return whether a step added a file that `_undo_place` did not take back."""
        was_added = step.places and not step.before and not disk.exists(self._staging.new(number))
        return was_added and disk.exists(self._locate(step.path))

    def _undo_displace(self, number: int, step: Step, after_crash: bool) -> bool:
        """Put back what a step took away. Returns False if something else is in its place."""
        old = self._staging.old(number)
        try:
            location = self._locate(step.path)
            if step.was_folder:
                _make_folders(location)
            elif step.before:
                # Since a crash, `git clean` or the user may have removed the staging.
                if after_crash and not disk.exists(old) and not disk.exists(location):
                    self._staging.rewrite(number, step.before, self._packs)
                if disk.exists(old):
                    _make_folders(os.path.dirname(location))
                    disk.move(old, location)
        except (FileExistsError, NotADirectoryError):
            return False
        return True


def _make_folders(location: str) -> None:
    """Make a folder and those above it.

    Raises FileExistsError or NotADirectoryError if a file is in the way.
    """
    disk.make_folders(Path(location), 0o777)
    if not os.path.isdir(location):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), location)


def is_unfinished(location: str, folder: Entry) -> bool:
    """Return whether a folder still has the mode that a restore made it with, and not its own."""
    mode = disk.mode_of(location) or 0
    return stat.S_ISDIR(mode) and mode & 0o777 == disk.UNFINISHED_FOLDER != folder.mode & 0o777


def new_date() -> int:
    """Return the modification time for a restore's files: now, as most disks can hold it.

    It is rounded up. A power cut may leave a file with the time at which it was staged, and a time
    after this one would pass for the user's.
    """
    return (time.time_ns() // 10**6 + 1) * 10**6


def is_dated(modified_ns: int, date: int) -> bool:
    """Return whether a restore with this date can have given a file this modification time."""
    in_whole_seconds = modified_ns % _SECOND == 0 and abs(modified_ns - date) <= 4 * _SECOND
    return modified_ns == date or in_whole_seconds


def _set_new_mtime(location: str, now: int, replaced_ns: int) -> None:
    """Set a staged file's modification time so that engines notice the change.

    Engines compare whole seconds, so the time must be in another second than the old file's.
    """
    old_second = replaced_ns // _SECOND
    modified = (old_second + 1) * _SECOND if 0 <= old_second - now // _SECOND <= 1 else now
    disk.set_times(location, ns=(now, modified))
    if os.lstat(location).st_mtime_ns // _SECOND == old_second:  # FAT rounds to even seconds
        disk.set_times(location, ns=(now, (old_second + 2) * _SECOND))
