"""What a turn did to the project's repositories: noted when it begins, and told when it ends.

The catalog's `state` table has the last reading, the refs that recent turns lost, and what turns
that are still running will be told.
"""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ROOT, ProjectPath
from flagpost.errors import Damaged
from flagpost.runtime.writer import Writer
from flagpost.store.catalog import Catalog
from flagpost.store.trees import View
from flagpost.timeline import messages, snapshots
from flagpost.timeline.messages import Row
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import git, git_refs, git_wording, repositories
from flagpost.workspace.git_refs import Loss

_READING, _LOSSES, _UNTOLD = "git reading", "git losses", "git untold"
_MAX_LOSSES = 500


class _Reading(Struct, array_like=True):
    """One repository as it was last read. Paths are bytes, as they need not be Unicode."""

    common: bytes = b""
    operation: str | None = None
    refs: git_refs.Sources = {}


class RecordedLoss(NamedTuple):
    """A ref that was lost in the repository of `folder`, after the snapshot at `position`."""

    position: int
    folder: ProjectPath
    loss: Loss


def begin_turn(catalog: Catalog, root: Path, view: View | None) -> None:
    """Read the repositories before a turn. Whatever has changed belongs to those still running."""
    running = messages.running(catalog)
    sentences = _read_again(catalog, root, view, "during this turn" if running else None)
    if sentences:
        untold = _untold(catalog)
        untold = {row.id: untold.get(row.id, []) + sentences for row in running}
        catalog.set(_UNTOLD, codec.dumps(untold))


def _untold(catalog: Catalog) -> dict[str, list[str]]:
    return codec.loads_or(catalog.get(_UNTOLD), dict[str, list[str]], {})


def end_turn(writer: Writer, row: Row, view: View | None, *, late: bool) -> list[str]:
    """Return what the user must hear of the repositories. Call it before recording the result."""
    store, root = writer.store, writer.root
    sentences = _untold(store.catalog).get(row.id, [])
    if view and (checkpoint := snapshots.get(store.catalog, row.checkpoint)):
        with log_and_continue("A turn's repositories were not compared", Damaged, OSError):
            partings = repositories.partings(root, store.view(checkpoint.manifest), view)
            gone = [each.then for each in partings if each.then and not each.now]
            sentences += map(git_wording.control_folder_gone, gone)
            if is_outer_repository_gone(root, checkpoint, partings):
                sentences.append(git_wording.outer_repository_gone())
    when = "during or after this turn" if late else "during this turn"
    return sentences + _read_again(store.catalog, root, view, when)


def is_outer_repository_gone(
    root: Path, then: Snapshot, partings: list[repositories.Parting]
) -> bool:
    """Return whether the project lay in a repository that began above it, and now lies in none."""
    was_its_own = any(each.then == ".git" for each in partings)
    return bool(then.git_state()) and not was_its_own and not git.find_repository(root)


def losses_since(catalog: Catalog, position: int = 0) -> list[RecordedLoss]:
    """Return the refs that turns lost after the snapshot at this position, oldest first."""
    recorded = codec.loads_or(catalog.get(_LOSSES), list[RecordedLoss], [])
    return [each for each in recorded if each.position >= position]


def _read_again(catalog: Catalog, root: Path, view: View | None, when: str | None) -> list[str]:
    """Replace the last reading. With `when`, also record the losses, and return sentences."""
    stored = catalog.get(_READING) or msgspec.msgpack.encode({})
    last: dict[bytes, _Reading] = {}
    with contextlib.suppress(msgspec.DecodeError, TypeError):  # damage costs one comparison
        last = msgspec.msgpack.decode(stored, type=dict[bytes, _Reading])
    readings: dict[bytes, _Reading] = {}
    sentences = []
    for folder, repository in repositories.git_repositories(root, view).items():
        now = _Reading(os.fsencode(os.path.normpath(repository.common)), repository.operation())
        then = last.get(os.fsencode(folder), _Reading())
        if when and now.operation and now.operation != then.operation:
            sentences.append(git_wording.left_in_progress(folder, now.operation))
        if folder == ROOT or all(each.common != now.common for each in readings.values()):
            known = then.refs if then.common == now.common else {}  # worktrees share their refs
            with log_and_continue("Git's refs were not read", OSError, ValueError):
                now.refs = git_refs.read(repository.common, known)
                if when and known and (lost := git_refs.losses(repository.common, known, now.refs)):
                    _record(catalog, folder, lost)
                    state = repository.state()
                    branch = state.branch if state else None
                    sentences += git_wording.lost_refs(folder, lost, branch, when)
        readings[os.fsencode(folder)] = now
    if (encoded := msgspec.msgpack.encode(readings)) != stored:
        catalog.set(_READING, encoded)
    return sentences


def _record(catalog: Catalog, folder: ProjectPath, lost: list[Loss]) -> None:
    position = catalog.value("select coalesce(max(position), 0) from snapshots")
    recorded = losses_since(catalog) + [RecordedLoss(position, folder, loss) for loss in lost]
    catalog.set(_LOSSES, codec.dumps(recorded[-_MAX_LOSSES:]))
