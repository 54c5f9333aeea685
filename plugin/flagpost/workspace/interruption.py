"""What became of each step of a restore that was cut off, and what the user has done since."""

import os
import stat
from enum import Enum, auto

from flagpost import disk
from flagpost.store.trees import Entry, Kind
from flagpost.workspace import reading
from flagpost.workspace.apply import is_dated
from flagpost.workspace.places import Places
from flagpost.workspace.plan import Step
from flagpost.workspace.roots import locate
from flagpost.workspace.staging import Staging


class Fate(Enum):
    """How a step's path is now, and who made it so."""

    FOLDER = auto()  # the step moves no file, so nothing tells how far it got
    NOT_BEGUN = auto()
    HALF_DONE = auto()  # the earlier version is out, and the wanted one is not in
    DONE = auto()
    UNDONE_BY_USER = auto()
    DONE_BY_USER = auto()
    EDITED = auto()  # to neither version, or deleted


def fates(staging: Staging, steps: list[Step], dated: int | None, *, intact: bool) -> list[Fate]:
    """Return each step's fate. It changes nothing.

    `dated` is the time that the restore gave its files, if that is known. Unless the staging is
    `intact`, that is all there is to tell the restore's work from the user's.
    """
    survey = _Survey(staging, dated, intact)
    found = [survey.fate(number, step) for number, step in enumerate(steps)]
    if not intact and not survey.saw_own_file and set(found) <= {Fate.DONE, Fate.FOLDER}:
        return [Fate.DONE_BY_USER if fate == Fate.DONE else fate for fate in found]
    return found


class _Survey:
    """Compares each path with what the staging says that the restore left there."""

    def __init__(self, staging: Staging, dated: int | None, intact: bool) -> None:
        self._staging = staging
        self._places = Places(staging.root)
        self._dated = dated
        self._intact = intact
        self.saw_own_file = False

    def fate(self, number: int, step: Step) -> Fate:
        if not (step.displaces or step.places):
            return Fate.FOLDER
        if not self._intact:
            return self._fate_without_staging(step)
        displaced = disk.exists(self._staging.old(number))
        done = not disk.exists(self._staging.new(number)) if step.places else displaced
        try:
            is_earlier = self._holds(step, step.before)
            is_wanted = not is_earlier and self._holds(step, step.after)
        except OSError:
            if done or displaced:
                raise
            return Fate.NOT_BEGUN  # a locked file that the restore never reached stops no rollback
        if is_earlier:
            touched = done or displaced or self._was_rewritten(step, step.before)
            return Fate.UNDONE_BY_USER if touched else Fate.NOT_BEGUN
        if is_wanted:
            touched = not done or self._was_rewritten(step, step.after)
            return Fate.DONE_BY_USER if touched else Fate.DONE
        may_be_vacant = displaced if step.is_folder else not done and (displaced or step.was_folder)
        return Fate.HALF_DONE if may_be_vacant and not self._places.has(step.path) else Fate.EDITED

    def _fate_without_staging(self, step: Step) -> Fate:
        if self._holds(step, step.before):
            return Fate.NOT_BEGUN
        if not self._holds(step, step.after):
            return Fate.EDITED if self._places.has(step.path) else Fate.HALF_DONE
        if self._dated and _is_file(step.after):
            if not is_dated(self._status(step).st_mtime_ns, self._dated):
                return Fate.DONE_BY_USER
            self.saw_own_file = True
        return Fate.DONE

    def _status(self, step: Step) -> os.stat_result:
        return os.lstat(locate(self._staging.root, step.path))

    def _holds(self, step: Step, entry: Entry | None) -> bool:
        """Return whether a step's path is as one of its two versions has it."""
        if not (self._places.has(step.path) and entry):
            return not (self._places.has(step.path) or entry)
        location = locate(self._staging.root, step.path)
        if not reading.has_content(location, entry):
            return False
        only_mode = step.before and step.after and step.before.digest == step.after.digest
        if only_mode and entry.kind == Kind.FILE:
            return stat.S_IMODE(disk.mode_of(location) or 0) == entry.mode
        return True

    def _was_rewritten(self, step: Step, entry: Entry | None) -> bool:
        """Return whether a file has been written since the restore, with the bytes that it had."""
        if not (self._dated and _is_file(entry)):
            return False
        modified = self._status(step).st_mtime_ns
        return modified > self._dated and not is_dated(modified, self._dated)


def _is_file(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FILE
