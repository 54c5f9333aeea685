"""Carrying out a plan on the project's files, and rolling one back from wherever it stopped."""

import contextlib
import errno
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ProjectPath, ancestors, asset_of, printable, split
from flagpost.base.task import Task
from flagpost.errors import Damaged, FlagpostError, cause
from flagpost.store import files
from flagpost.store.packs import Packs
from flagpost.store.trees import Entry, Kind
from flagpost.workspace import reading
from flagpost.workspace.parallel import for_each
from flagpost.workspace.plan import Step
from flagpost.workspace.roots import locate
from flagpost.workspace.staging import Staging, write_entry

_SECOND = 10**9
_OCCUPIED = (errno.EEXIST, errno.ENOTEMPTY)
_HINTS: dict[int | None, str] = {
    errno.ENOSPC: "make room",
    errno.EXDEV: "exclude the folder, which is on another disk than the project's root,",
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
def _naming(path: ProjectPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (*_OCCUPIED, errno.ENOENT, errno.ENOTDIR):
            raise ChangedSinceScan(path) from error
        hint = _HINTS.get(error.errno, "close any program that has it open, check its permissions")
        raise FlagpostError(
            f"{printable(path)} cannot be restored: {cause(error)}. "
            f"Nothing was changed; {hint} and try again."
        ) from error


class PlanApplier:
    def __init__(self, staging: Staging, steps: list[Step], packs: Packs) -> None:
        self._staging = staging
        self._steps = steps
        self._packs = packs

    def _location(self, path: ProjectPath) -> str:
        """Checked on each use, as a folder that has become a link would lead elsewhere."""
        root = self._staging.root
        for folder in ancestors(path):
            if stat.S_ISLNK(disk.mode_of(locate(root, folder)) or 0):
                raise NotADirectoryError(errno.ENOTDIR, f"{printable(folder)} has become a link")
        return locate(root, path)

    def stage(self, task: Task) -> None:
        """Write what will be placed, and read back the stored copy of what will be displaced."""
        damaged: list[ProjectPath] = []

        def pieces(entry: Entry) -> Iterator[bytes]:
            for piece in files.content(self._packs, entry):
                task.advance(len(piece))
                yield piece

        def stage(numbered: tuple[int, Step]) -> None:
            number, step = numbered
            try:
                if step.before and step.before.kind == Kind.FILE:
                    for _ in pieces(step.before):
                        pass
                if step.after and step.places:
                    with _naming(step.path):
                        write_entry(self._staging.new(number), step.after, pieces(step.after))
            except Damaged:
                damaged.append(step.path)

        sizes = (e.size for step in self._steps for e in (step.before, step.after) if e)
        task.begin("staging", sum(sizes))
        with _naming(self._steps[0].path):
            self._staging.make()
            for_each(enumerate(self._steps), stage, threads=True)
            self._staging.sync()
        if damaged:
            names = ", ".join(printable(path) for path in sorted(damaged)[:10])
            more = f" and {len(damaged) - 10} more" if len(damaged) > 10 else ""
            raise Damaged(
                f"The stored copy of {names}{more} is damaged, so nothing was restored; "
                "`flagpost verify` names the checkpoints affected."
            )

    def apply(self, task: Task) -> None:
        """Removals go first, so that a name which changes only its case is free in time."""
        task.begin("restoring", 3 * len(self._steps))
        self._unlock_folders()
        for action in (self._remove, self._place, self._check):
            for number, step in enumerate(self._steps):
                with _naming(step.path):
                    action(number, step)
                task.advance()
        with _naming(self._steps[0].path):
            self._settle([(step.path, step.after) for step in self._steps])

    def _remove(self, number: int, step: Step) -> None:
        if step.was_folder and not step.is_folder:
            disk.remove_folder(self._location(step.path))
        elif step.displaces and not step.places and disk.exists(self._location(step.path)):
            self._displace(number, step)

    def _displace(self, number: int, step: Step) -> None:
        location = self._location(step.path)
        if not (step.before and reading.has_content(location, step.before)):
            raise ChangedSinceScan(step.path)
        disk.move(location, self._staging.old(number))

    def _place(self, number: int, step: Step) -> None:
        location, new = self._location(step.path), self._staging.new(number)
        if step.is_folder and not disk.is_folder(location):
            disk.make_folder(location, 0o700)
        if not (step.after and step.places):
            return
        if step.after.kind == Kind.FILE:
            _freshen(new, os.lstat(location).st_mtime_ns if step.displaces else 0)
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

    def _check(self, _number: int, step: Step) -> None:
        if step.after and not reading.has_content(self._location(step.path), step.after):
            raise ChangedSinceScan(step.path)

    def _unlock_folders(self) -> None:
        """A read-only folder that is itself in the plan must not stand in the plan's way."""
        for step in sorted(self._steps, key=lambda step: step.path):
            if step.was_folder or step.is_folder:
                with contextlib.suppress(OSError):  # the step that needs it will name the cause
                    mode = disk.mode_of(location := self._location(step.path)) or 0
                    if stat.S_ISDIR(mode) and mode & stat.S_IRWXU != stat.S_IRWXU:
                        disk.set_mode(location, stat.S_IMODE(mode) | stat.S_IRWXU)

    def _settle(self, wanted: list[tuple[ProjectPath, Entry | None]]) -> None:
        """Give folders their modes, and make every move durable."""
        folders = {path: e.mode for path, e in wanted if e and e.kind == Kind.FOLDER}
        for path in sorted({split(path)[0] for path, _ in wanted} | set(folders), reverse=True):
            try:
                mode = disk.mode_of(location := self._location(path)) or 0
            except NotADirectoryError:
                continue
            if stat.S_ISDIR(mode):
                if folders.get(path, stat.S_IMODE(mode)) != stat.S_IMODE(mode):
                    disk.set_mode(location, folders[path])
                disk.sync_folder(location)
        self._staging.sync()

    def roll_back(self, *, after_crash: bool) -> list[ProjectPath]:
        """Can be repeated. Returns the paths that stay as they are, having been edited since."""
        self._staging.make()
        self._unlock_folders()
        numbered = list(enumerate(self._steps))[::-1]
        for number, step in numbered:
            with contextlib.suppress(NotADirectoryError):
                self._unplace(number, step)
        edited = [s.path for n, s in numbered if not self._put_back(n, s, after_crash)]
        self._settle([(step.path, step.before) for step in self._steps])
        return edited

    def _unplace(self, number: int, step: Step) -> None:
        location, new = self._location(step.path), self._staging.new(number)
        if step.is_folder and not step.was_folder and disk.is_folder(location):
            if not os.listdir(location):
                disk.remove_folder(location)
        elif step.after and step.places and not disk.exists(new):
            if not reading.has_content(location, step.after):
                return
            disk.move(location, new)
            if not reading.has_content(new, step.after):  # written in the instant before the move
                self._staging.keep(new, step.path)

    def _put_back(self, number: int, step: Step, after_crash: bool) -> bool:
        old = self._staging.old(number)
        try:
            location = self._location(step.path)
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
    """Raises FileExistsError or NotADirectoryError if a file is in the way."""
    disk.make_folders(Path(location), 0o777)
    if not os.path.isdir(location):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), location)


def _freshen(location: str, replaced_ns: int) -> None:
    """Engines compare whole seconds, so the time must be in another second than the old file's."""
    second, now = replaced_ns // _SECOND, time.time_ns()
    fresh = (second + 1) * _SECOND if 0 <= second - now // _SECOND <= 1 else now
    disk.set_times(location, ns=(now, fresh))
    if os.lstat(location).st_mtime_ns // _SECOND == second:  # FAT rounds to even seconds
        disk.set_times(location, ns=(now, (second + 2) * _SECOND))
