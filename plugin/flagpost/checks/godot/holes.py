"""The uids of the files that a snapshot left out, as far as the disk still tells them."""

import os
from typing import NamedTuple

from flagpost import disk
from flagpost.checks.godot.project import FENCES, GodotProject
from flagpost.checks.godot.readers import reader_for
from flagpost.store.trees import Kind
from flagpost.workspace.roots import locate

MAX_NAMES = 5000  # looked at on the disk, where nothing is cached
_BEGINNING = 64 * 1024


class Holes(NamedTuple):
    """The uids that were found, and whether there can be no others."""

    uids: set[str]
    are_known: bool


def look_into(project: GodotProject) -> Holes:
    """Read the uids of what is excluded, unread or too large. No link is followed."""
    root = project.files.reader.project.root
    places = [
        os.fspath(locate(root, path))
        for path, entry in project.entries.items()
        if entry.kind != Kind.FILE or (reader_for(path) and not project.facts(path))
    ]
    found: set[str] = set()
    are_known = True
    for number, place in enumerate(places):  # the list grows
        project.files.task.check()
        if number == MAX_NAMES:
            return Holes(found, False)
        try:
            if os.path.islink(place) or not os.path.exists(place):
                are_known = False
            elif os.path.isdir(place):
                if set(names := os.listdir(place)).isdisjoint(FENCES):
                    places += [os.path.join(place, name) for name in names if name[0] != "."]
            elif (reader := reader_for(os.path.basename(place))) and os.path.isfile(place):
                with disk.open_to_read(place) as file:
                    found.add(reader.read(file.read(_BEGINNING), project.files.task).uid)
        except OSError:  # it may hold any uid
            are_known = False
    return Holes(found, are_known)
