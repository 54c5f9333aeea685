"""Requests that restore files or a conversation."""

from typing import Literal

from msgspec import Struct

from flagpost.api.request import Done, Request, Result
from flagpost.api.review import Parts
from flagpost.api.turns import Sent
from flagpost.base.paths import ProjectPath
from flagpost.base.values import Change, Clash, Mode, Side, Skipped


class Consent(Struct, frozen=True):
    """What the user saw and agreed to."""

    changes: list[Change]
    unsaved: list[ProjectPath]
    warnings: list[str]


class Restored(Result, frozen=True, kw_only=True):
    """What a restore or an undo did or, while `done` is false, would do."""

    done: bool
    changes: list[Change]  # "added" comes back, and "deleted" goes to the trash
    left_alone: list[Skipped]
    warnings: list[str]
    unsaved: list[ProjectPath]  # documents that are saved first, into the safety snapshot
    messages: int  # how many of the user's are archived, or come back
    ask: bool  # whether a window should confirm first
    text: str = ""  # returns to the composer
    safety: str | None = None
    conflicts: list[Skipped] = []  # of a merge: each needs a side before it is done
    merged: list[ProjectPath] = []
    damaged: list[ProjectPath] = []  # those of `left_alone` whose stored copy is damaged
    edited: list[ProjectPath] = []  # files whose edits by the user go, unsaved ones included
    maybe_edited: list[ProjectPath] = []  # others, with edits that may be the user's
    clashes: dict[ProjectPath, list[Clash]] = {}  # for those `conflicts` that merge but for these

    def consent(self) -> Consent:
        """Return the consent of a user who has seen this and agreed."""
        return Consent(self.changes, self.unsaved, self.warnings)


class Restore(Request[Restored], frozen=True):
    """Go back to just before a message. A dry run has no side effects.

    Given `consent`, a plan that has grown beyond it is returned, not done, to be confirmed again.
    `conversation` is where the marker goes when `id` is a snapshot of History.
    `paths` reverts just those files or folders, with their sidecars and the other half of a move,
    and archives nothing. `keep_my_edits` undoes only the turns; `sides` settles its conflicts for
    whole files, and `picks` for each clash in a scene, by its id. `parts` reverts just those hunks
    and objects of a span that begins at `id`; its conflicts with later work are settled likewise.

    Damaged files are left alone with `skip_damaged`, or with consent to the warning that names
    them. A dry run looks for damage only as far as is quick, unless it is to `read_all`.

    A `quick` dry run trusts the watcher, and leaves its walk to the next request that scans.
    """

    id: str
    mode: Mode = "both"
    dry_run: bool = False
    consent: Consent | None = None
    conversation: str | None = None
    paths: list[ProjectPath] = []
    keep_my_edits: bool = False
    sides: dict[ProjectPath, Side] = {}
    skip_damaged: bool = False
    read_all: bool = False
    picks: dict[ProjectPath, dict[str, Side]] = {}
    parts: Parts | None = None
    old_path: ProjectPath | None = None  # the one file of `paths` gets what this had, and stays put
    quick: bool = False


class UndoTurn(Request[Restored], frozen=True):
    """Undo one message's turn, and archive that message. Later turns and the user's edits stay.

    `paths` undoes it only in those files or folders, by their names then or now, and archives
    nothing. In a conflict, "mine" is the project as it is now, and "checkpoint" is as it was before
    the turn. The other options are as for Restore.
    """

    id: str
    paths: list[ProjectPath] = []
    dry_run: bool = False
    consent: Consent | None = None
    sides: dict[ProjectPath, Side] = {}
    picks: dict[ProjectPath, dict[str, Side]] = {}
    skip_damaged: bool = False
    read_all: bool = False
    quick: bool = False


class UndoRestore(Request[Restored], frozen=True):
    """Undo a conversation's newest restore. The options are as for Restore."""

    conversation: str | None = None
    dry_run: bool = False
    consent: Consent | None = None
    skip_damaged: bool = False
    read_all: bool = False
    quick: bool = False


class PickSide(Request[Done], frozen=True):
    """Settle a conflict. The version that is not kept goes into a safety snapshot."""

    path: ProjectPath
    keep: Literal["editor", "disk"]


class CallOutcome(Result, frozen=True):
    """How a call ended: whether it changed files, and its result if it was completed."""

    changed: bool
    result: Restored | Sent | None = None


class Recover(Request[CallOutcome], frozen=True):
    """Recover from any crash. `ticket` is that of a call whose service died before it answered."""

    ticket: str = ""
