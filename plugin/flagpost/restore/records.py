"""Writing a restore, or its undoing, into the conversation."""

from dataclasses import dataclass
from typing import Protocol

from flagpost.base.values import Mode
from flagpost.changes.own_edits import OwnEdits
from flagpost.store.catalog import Catalog
from flagpost.timeline import (
    archive,
    briefing,
    edit_mentions,
    ids,
    messages,
    sessions,
    snapshots,
    undone_turns,
)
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
    in_part: bool = False  # only picked hunks and objects go back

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
        if self.in_part and plan.steps:
            changes = briefing.change_list(plan.changes())
            return [f"The user reverted some of the changes within these files: {changes}."]
        sentences = []
        if self.terminal_advice and self.message:
            count = archive.count_from(catalog, self.message)
            sentences.append(f"The user took back their last {count} message(s); disregard them.")
        if plan.steps and (self.terminal_advice or self.mode == "files" or self.keeps_edits):
            changes = briefing.change_list(plan.changes())
            sentences.append(f"The user restored earlier files: {changes}.")
        elif self.mode == "conversation":
            sentences.append("The conversation was rewound, but the files were kept as they were.")
        if self.message and not self.keeps_edits:
            sentences += _returning_turns(catalog, self.message, plan)
        return sentences


@dataclass(frozen=True)
class TurnRecord:
    """Adds a marker for a turn that is undone alone, and briefs the assistant."""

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
        part = "" if self.archives else "part of "
        text = (
            f"The user undid {part}{_name_turn(catalog, turn)}; do not redo it unless asked. "
            "That undid no other turn."
        )
        if plan.steps:
            text += f" Undoing it changed: {briefing.change_list(plan.changes())}."
        briefing.add(catalog, turn.conversation, text)
        return marker


def _name_turn(catalog: Catalog, turn: Row) -> str:
    """Name a turn for the assistant by its place, since no archived text is sent."""
    prompts = [row.id for row in sessions.prompts(catalog, turn.conversation)]
    if turn.id not in prompts:
        return "the changes of an earlier command"
    return f"your turn for prompt {prompts.index(turn.id) + 1} of the {len(prompts)} so far"


def _returning_turns(catalog: Catalog, message: Row, plan: Plan) -> list[str]:
    """Return a sentence if going back to a message brings back what an undone turn changed."""
    source = snapshots.get(catalog, message.checkpoint)
    if source and undone_turns.brought_back(catalog, source.position, plan):
        return ["A restore brought back the changes of a turn that the user had undone."]
    return []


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
