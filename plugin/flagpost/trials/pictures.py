"""The cache of scenes' pictures, keyed by all that went into them."""

import os
from pathlib import Path

import msgspec
from blake3 import blake3

from flagpost import api, disk
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.machine import home
from flagpost.trials import copies, drawing
from flagpost.trials.drawing import Subject

MOST_BYTES = 100 * 2**20  # for each project

_REASONS = "reasons.json"  # written last, so that it marks a whole entry


def cached(program: list[str], old: Subject, new: Subject) -> api.ScenePictures | None:
    """Return the pictures of a scene, if they have been drawn."""
    try:
        return _entry(_folder(program, old, new))
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def drawn(program: list[str], old: Subject, new: Subject, task: Task) -> api.ScenePictures:
    """Return the pictures of a scene, and have Godot draw them first if need be."""
    if found := cached(program, old, new):
        return found
    folder = _folder(program, old, new)
    with copies.writing_cache(folder.parent, task):
        if found := cached(program, old, new):  # the review and the thumbnail may ask at once
            return found
        _make_room(folder.parent)
        disk.remove_tree(folder)
        folder.mkdir()
        reasons = drawing.draw_both(program, old, new, folder, task)
        (folder / _REASONS).write_bytes(msgspec.json.encode(reasons))
        return _entry(folder)


def _entry(folder: Path) -> api.ScenePictures:
    """Read an entry, and mark it as used."""
    reasons = msgspec.json.decode((folder / _REASONS).read_bytes(), type=tuple[str, str])
    old, new = (
        api.Picture(None, reason) if reason else api.Picture(str(file.resolve(strict=True)))
        for file, reason in zip((folder / "old.png", folder / "new.png"), reasons, strict=True)
    )
    os.utime(folder)
    return api.ScenePictures(old, new)


def _folder(program: list[str], old: Subject, new: Subject) -> Path:
    """Name an entry by both whole trees, since any file may change how a scene looks."""
    sides = [
        (side.reader.view.manifest.tree, side.path, side.reader.view.entry(side.path))
        for side in (old, new)
    ]
    key = blake3(ascii((program, sides)).encode() + home.resource(drawing.SCRIPT).read_bytes())
    return copies.cache_folder(new.reader.project, "pictures") / key.hexdigest(12)


def _make_room(cache: Path) -> None:
    """Remove the entries that were used longest ago, until the rest are within the limit."""
    with log_and_continue("Old pictures were not removed", OSError):
        total = 0
        for entry in sorted(cache.glob("*/"), key=os.path.getmtime, reverse=True):
            total += sum(file.stat().st_size for file in entry.iterdir())
            if total > MOST_BYTES:
                disk.remove_tree(entry)
