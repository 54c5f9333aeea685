"""What the file system would refuse of a restore, found without writing to it.

Only a dry run asks. A real restore meets the refusal itself, and rolls back.
"""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import OWN_FOLDER, ROOT, ProjectPath, join, name_list, printable
from flagpost.runtime.open_project import OpenProject
from flagpost.store import files
from flagpost.workspace.places import Places
from flagpost.workspace.plan import Step
from flagpost.workspace.roots import locate

_BLOCK = 4096  # the least that a file takes on most disks


def refusals(project: OpenProject, steps: list[Step]) -> list[str]:
    """Return a sentence for each thing that stands in these steps' way."""
    sentences: list[str] = []
    with log_and_continue("A dry run could not check the disk", OSError):
        places = Places(project.root)
        paths_by_reason = defaultdict(set)
        for path, reason in _obstacles(project.root, places, steps):
            paths_by_reason[reason].add(path or "the project's folder")
        for reason, paths in paths_by_reason.items():
            sentences.append(f"The restore will be refused at {name_list(paths)}: {reason}.")
        if not sentences:  # a read-only disk has no room either
            sentences += _lack_of_room(project.root, places, steps)
        sentences += _store_obstacles(project)
    return sentences


def _obstacles(root: Path, places: Places, steps: list[Step]) -> Iterator[tuple[ProjectPath, str]]:
    """Yield each path that cannot be written or moved, with the reason and the way out."""
    moving = [step for step in steps if not (step.was_folder and step.is_folder)]
    folders = {places.folder_of(step.path) for step in moving}
    for base in {ROOT, *(places.base_of(step.path) for step in moving)}:
        own = join(base, OWN_FOLDER)
        if places.is_folder(own):
            folders.add(own)
        elif disk.exists(locate(root, own)):
            yield own, "Flagpost needs that name for a folder; move it away"
        else:
            folders.add(base)
    opened = {step.path for step in steps if step.was_folder}  # a restore unlocks its own folders
    for folder in folders:
        if reason := disk.why_unwritable(locate(root, folder), after_chmod=folder in opened):
            yield folder, reason
    for step in steps:
        location = locate(root, step.path)
        if step.was_folder and step.is_folder:
            reason = disk.why_unwritable(location, chmod_only=True)
        else:
            reason = disk.why_unmovable(location) if step.before else None
        if reason:
            yield step.path, reason


def _lack_of_room(root: Path, places: Places, steps: list[Step]) -> Iterator[str]:
    """Yield a sentence for each disk that cannot hold the new files beside the present ones."""
    needed: Counter[ProjectPath] = Counter()
    for step in steps:
        if step.after and step.places:
            needed[places.base_of(step.path)] += -(-step.after.size // _BLOCK) * _BLOCK
    for base, size in needed.items():
        usage = shutil.disk_usage(locate(root, base))
        if usage.total and size > usage.free:  # some network disks report no size at all
            where = f"the disk of {printable(base)}" if base else "the project's disk"
            yield (
                f"The restore will be refused: it needs {_megabytes(size)} of free space "
                f"on {where}; make room."
            )


def _store_obstacles(project: OpenProject) -> Iterator[str]:
    """Yield a sentence if the history may not be able to take the safety snapshot."""
    folder = project.store.folder
    if reason := disk.why_unwritable(folder):
        yield f"The restore will be refused at the history, {printable(str(folder))}: {reason}."
        return
    usage = shutil.disk_usage(folder)
    entries = {entry for _, entry in project.scanner.unstored()}
    if usage.total and sum(entry.size for entry in entries) > usage.free:
        packs = project.store.packs
        size = sum(entry.size for entry in entries if not files.is_stored(packs, entry))
        if size > usage.free:
            yield (
                f"The restore may be refused: its safety snapshot needs up to {_megabytes(size)} "
                "of free space on the history's disk; make room, or run `flagpost cleanup`."
            )


def _megabytes(size: int) -> str:
    return f"{-(-size // 2**20):,} MB"
