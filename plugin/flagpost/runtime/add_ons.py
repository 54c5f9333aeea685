"""Noticing an add-on that is not this Flagpost's, on disk or in a running editor."""

import time
from collections.abc import Iterable
from pathlib import Path

from flagpost import api
from flagpost.base.logged import log
from flagpost.editors.client import Editor
from flagpost.errors import FlagpostError
from flagpost.setup.add_on import AddOn, Copy

# Linux gives a process's start from a boot time in whole seconds.
_START_MARGIN = 2.0


def installed_copies(add_on: AddOn, folders: Iterable[Path]) -> list[Copy]:
    """Return the copies of an add-on that exist for these engine folders."""
    copies = dict.fromkeys(copy for folder in folders for copy in add_on.copies(folder))
    return [copy for copy in copies if copy.exists()]


def state(add_on: AddOn, folders: Iterable[Path], editors: list[Editor]) -> api.AddOnState:
    """Compare an installed add-on with the shipped one. `editors` are those of its engine."""
    try:
        copies = installed_copies(add_on, folders)
        if differing := [copy for copy in copies if copy.differs()]:
            return "newer" if any(copy.is_newer() for copy in differing) else "outdated"
        if any(_runs_older(editor, copy) for editor in editors for copy in copies):
            return "not loaded"
    except (FlagpostError, OSError) as error:
        log.warning("An add-on could not be compared", exc_info=error)
    return "current"


def _runs_older(editor: Editor, copy: Copy) -> bool:
    """Return whether the copy was written after this editor had loaded it."""
    if editor.engine == "Blender":  # which announces itself again for each file that it opens
        loaded = editor.started_at() + _START_MARGIN
    elif copy.folder.resolve().is_relative_to(editor.root):
        loaded = editor.announced_at()
    else:
        return False
    # A time in the future, as from an archive made in another zone, would outlast every restart.
    return loaded < copy.written_at() <= time.time()
