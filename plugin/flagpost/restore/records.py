"""Writing a restore, or its undoing, into the conversation."""

from dataclasses import dataclass
from typing import Protocol

from flagpost.base.values import Mode
from flagpost.changes.own_edits import OwnEdits
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, briefing, edit_mentions, ids, messages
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
    """Adds a marker, archives the later messages, and briefs the assistant."""

    conversation: str
    message: Row | None  # the one gone back to; None for a snapshot of History
    title: str  # the marker's text
    mode: Mode
    keeps_edits: bool
    terminal_advice: str | None  # set if an agent in a terminal still remembers archived turns

    def write(
        self, catalog: Catalog, plan: Plan, edits: OwnEdits, safety: str | None, now: float
    ) -> str:
        marker = ids.new_id()
        sentences = self._briefing(catalog, plan)  # first, as it counts what is not yet archived
        messages.add(catalog, marker, self.conversation, "restore", self.title, now)
        messages.set_changes(catalog, marker, plan.changes())
        steps = encode_steps(plan.steps)
        archive.record_restore(
            catalog, marker, self.conversation, self.message, self.mode, safety, steps
        )
        if sentences:
            briefing.add(catalog, self.conversation, " ".join(sentences))
        edit_mentions.note_restore(catalog, marker, *edits)
        if self.terminal_advice:
            messages.mention(catalog, marker, [self.terminal_advice])
        return marker

    def _briefing(self, catalog: Catalog, plan: Plan) -> list[str]:
        """Return what the assistant has to be told.

        One that Flagpost drives forgets the archived turns, so a plain restore needs no telling.
        """
        sentences = []
        if self.terminal_advice and self.message:
            count = archive.count_from(catalog, self.message)
            sentences.append(f"The user took back their last {count} message(s); disregard them.")
        if plan.steps and (self.terminal_advice or self.mode == "files" or self.keeps_edits):
            changes = briefing.change_list(plan.changes())
            sentences.append(f"The user restored earlier files: {changes}.")
        elif self.mode == "conversation":
            sentences.append("The conversation was rewound, but the files were kept as they were.")
        return sentences


@dataclass(frozen=True)
class UndoRecord:
    """Brings a restore's archived messages back, and briefs the assistant."""

    restore: archive.Undoable

    def write(
        self, catalog: Catalog, plan: Plan, edits: OwnEdits, safety: str | None, now: float
    ) -> None:
        archive.record_undo(catalog, self.restore, now)
        edit_mentions.note_undo(catalog, self.restore.id, *edits)
        text = "The user undid their last restore, so the earlier messages count again."
        if plan.steps:
            text += f" Changed again: {briefing.change_list(plan.changes())}."
        briefing.add(catalog, self.restore.conversation, text)
