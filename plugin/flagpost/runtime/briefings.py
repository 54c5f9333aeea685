"""Writing a prompt's briefing, from the project's snapshots."""

import functools

from flagpost.base.logged import log_and_continue
from flagpost.base.values import Change
from flagpost.errors import FlagpostError
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import briefing, messages, snapshots
from flagpost.timeline.briefing import Memory
from flagpost.timeline.messages import Row
from flagpost.workspace import git


def for_driven(project: OpenProject, row: Row, seen: list[Row]) -> str:
    """Return the briefing for an assistant that Flagpost drives, and that has seen `seen`."""
    memory = briefing.of_driven(seen)
    return briefing.preamble(project.catalog, row, memory, _news(project, row, memory))


def for_outside(project: OpenProject, message: str, *, terminal: bool) -> str:
    """Return the briefing for a hook or a script. It names files only after a restore."""
    catalog = project.catalog
    row = messages.get(catalog, message)
    assert row, "the caller has just added it"
    memory = briefing.of_outside(catalog, row, terminal=terminal)
    news = _news(project, row, memory) if briefing.follows_a_restore(catalog, memory) else []
    return briefing.preamble(catalog, row, memory, news)


def _news(project: OpenProject, row: Row, memory: Memory) -> list[str]:
    catalog = project.catalog
    now = snapshots.get(catalog, row.checkpoint)

    @functools.cache
    def since(snapshot: str | None) -> list[Change] | None:
        if now and (then := snapshots.get(catalog, snapshot)):
            with log_and_continue("The changes since a turn were not listed", FlagpostError):
                return project.sidecars(then, now).difference().changes()
        return None

    sentences = briefing.news(catalog, row, memory, since)
    last = snapshots.get(catalog, memory.last_seen())
    if last and now and (moved := git.describe_movement(last.git_state(), now.git_state())):
        sentences.append(moved)
    return sentences
