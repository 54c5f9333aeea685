"""Writing a restore, or its undoing, into the conversation."""

from dataclasses import dataclass
from typing import Protocol

from flagpost.base.values import Mode
from flagpost.changes.own_edits import OwnEdits
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, edit_mentions, ids, messages, undone_turns
from flagpost.timeline.messages import Row
from flagpost.workspace.plan import Plan, encode_steps


class Record(Protocol):
    """What a restore means for its conversation."""

    def write(
        self, catalog: Catalog, plan: Plan, edits: OwnEdits, safety: str | None, now: float
    ) -> str | None:
        """Write it, inside the restore's last transaction. Return the new marker's ID, if any."""


@dataclass(frozen=True)
class RestoreRecord:
    """Adds a marker, and archives the later messages."""

    conversation: str
    message: Row | None  # the one gone back to; None for a snapshot of History
    title: str  # the marker's text
    mode: Mode
    terminal_advice: str | None  # set if an agent in a terminal still remembers archived turns

    def write(
        self, catalog: Catalog, plan: Plan, edits: OwnEdits, safety: str | None, now: float
    ) -> str:
        marker = ids.new_id()
        messages.add(catalog, marker, self.conversation, "restore", self.title, now)
        messages.set_changes(catalog, marker, plan.changes())
        steps = encode_steps(plan.steps)
        archive.record_restore(
            catalog, marker, self.conversation, self.message, self.mode, safety, steps
        )
        edit_mentions.note_restore(catalog, marker, *edits)
        if self.terminal_advice:
            messages.mention(catalog, marker, [self.terminal_advice])
        return marker


@dataclass(frozen=True)
class TurnRecord:
    """Adds a marker for a turn that is undone alone."""

    message: Row
    archives: bool  # false if the turn is undone only in some files

    def write(
        self, catalog: Catalog, plan: Plan, edits: OwnEdits, safety: str | None, now: float
    ) -> str:
        marker, turn = ids.new_id(), self.message
        messages.add(catalog, marker, turn.conversation, "restore", turn.text, now)
        messages.set_changes(catalog, marker, plan.changes())
        steps = encode_steps(plan.steps)
        undone_turns.record(catalog, marker, turn, safety, steps, archives=self.archives)
        edit_mentions.note_restore(catalog, marker, *edits)
        return marker


@dataclass(frozen=True)
class UndoRecord:
    """Brings a restore's archived messages back."""

    restore: archive.Undoable

    def write(
        self, catalog: Catalog, plan: Plan, edits: OwnEdits, safety: str | None, now: float
    ) -> None:
        archive.record_undo(catalog, self.restore, now)
        edit_mentions.note_undo(catalog, self.restore.id, *edits)
