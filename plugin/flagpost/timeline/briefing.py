"""What an assistant is told before a prompt: the net change from what it last saw.

It is worked out when the prompt is sent, so what was done and undone meanwhile is not in it. Nor
is any archived message's text.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import Change
from flagpost.store.catalog import Catalog
from flagpost.timeline import messages, sessions, shell_turns, undone_turns
from flagpost.timeline.messages import Row

# The changes from a snapshot to the new prompt's checkpoint, or None if either is not there.
ChangesSince: TypeAlias = Callable[[str | None], list[Change] | None]

_MAX_PATHS = 40
_MAX_TURNS = 10
_RESTORED = "The user restored earlier files"
_REVERTED = "The user reverted some of the changes within these files"
_CHANGED = "Changed since your last turn"
_STANDING_RESTORES = """
select r.id, r.conversation, r.mode, r.target, target.checkpoint
from restores r join messages marker using (id) left join messages target on target.id = r.target
where marker.position > ? and r.state != 'undone' order by marker.position
"""


class Memory(NamedTuple):
    """The turns that an assistant remembers, split at the last one that brought it up to date."""

    briefed: Row | None
    unbriefed: Sequence[Row] = ()  # later ones: slash commands, and prompts that it never read
    keeps_archived: bool = False  # it is known to remember archived turns

    def last_seen(self) -> str | None:
        """Return the snapshot that it last knew as a whole."""
        if self.briefed:
            return self.briefed.result
        return self.unbriefed[0].checkpoint if self.unbriefed else None

    def position(self) -> int:
        """Return the position of the message after which all is news to it."""
        return (self.briefed or self.unbriefed[0]).position


class _Restore(NamedTuple):
    marker: str
    conversation: str
    mode: str
    target: str | None
    source: str | None  # the target's checkpoint


def of_driven(seen: Sequence[Row]) -> Memory:
    """Return the memory of an assistant that Flagpost sent these prompts to."""
    for index in reversed(range(len(seen))):
        if _was_briefed(seen[index]):
            return Memory(seen[index], seen[index + 1 :])
    return Memory(None, seen)


def _was_briefed(row: Row) -> bool:
    if sessions.is_command(row.text):
        return False
    answered = any(part.kind not in ("notice", "error") for part in row.parts())
    return answered or row.outcome == "finished"


def of_outside(catalog: Catalog, row: Row, *, terminal: bool) -> Memory:
    """Return the memory of the agent that a hook or a script is about to give this prompt.

    It last saw the files at the end of its last turn, even if that is archived.
    """
    clause = (
        "where conversation = ? and kind = 'prompt' and position < ? order by position desc limit 1"
    )
    earlier = messages.select(catalog, clause, row.conversation, row.position)
    return Memory(earlier[0] if earlier else None, keeps_archived=terminal)


def follows_a_restore(catalog: Catalog, memory: Memory) -> bool:
    """Return whether a restore or an Undo, in any conversation, came after what it last saw."""
    if not memory.briefed:
        return False
    sql = "select 1 from snapshots where kind = 'restored' and position > ? limit 1"
    restores = catalog.rows(_STANDING_RESTORES, memory.position())
    return bool(restores or catalog.rows(sql, memory.briefed.moment))


def news(catalog: Catalog, row: Row, memory: Memory, since: ChangesSince) -> list[str]:
    """Return sentences on how the conversation and the files differ from what it last saw."""
    if not (memory.briefed or memory.unbriefed):
        return []
    restores = [_Restore(*each) for each in catalog.rows(_STANDING_RESTORES, memory.position())]
    own = [each for each in restores if each.conversation == row.conversation]
    sentences = _taken_back(catalog, memory, own) + _undone_turns(catalog, row, own, since)
    changes = _net_changes(catalog, memory, since)
    if changes is None:
        if any(messages.changes(catalog, each.marker, 1) for each in restores):
            sentences.append(f"{_RESTORED}, so any file may differ from what you last saw.")
        return sentences
    causes: dict[Change, str] = {}
    for restore in restores:
        if restore.source and restore.mode != "turn":
            whole = _restored_whole(catalog, restore, since)
            for change in messages.changes(catalog, restore.marker):
                causes[change] = _RESTORED if change.path in whole else _REVERTED
    for cause in (_RESTORED, _REVERTED, _CHANGED):
        if listed := [change for change in changes if causes.get(change, _CHANGED) == cause]:
            sentences.append(f"{cause}: {_change_list(listed)}.")
    return sentences


def preamble(catalog: Catalog, row: Row, memory: Memory, sentences: Sequence[str]) -> str:
    """Return the text that goes before a prompt, or "" if there is nothing to tell."""
    lines = [*sentences, "Read the files again before you rely on them."] if sentences else []
    lines += shell_turns.retell(catalog, row, memory.briefed.position if memory.briefed else 0)
    return "\n".join(["[From Flagpost, the project's checkpoint tool]", *lines]) if lines else ""


def drop_queued(catalog: Catalog, conversation: str) -> None:
    """Drop the texts that another version of Flagpost queued, as the briefing covers them."""
    catalog.run("delete from briefings where conversation = ?", conversation)


def _net_changes(catalog: Catalog, memory: Memory, since: ChangesSince) -> list[Change] | None:
    """Compare each file with the last version that the assistant knew, if that is still stored."""
    if (changes := since(memory.last_seen())) is None:
        return None
    for turn in memory.unbriefed:
        written = {change.path for change in messages.changes(catalog, turn.id)}
        if written and (later := since(turn.result)) is not None:
            changes = [change for change in changes if change.path not in written]
            changes += [change for change in later if change.path in written]
    return sorted(changes, key=lambda change: change.path)


def _restored_whole(catalog: Catalog, restore: _Restore, since: ChangesSince) -> set[ProjectPath]:
    """Return the files that a restore changed, and that are now just as its source has them."""
    paths = {change.path for change in messages.changes(catalog, restore.marker)}
    if not paths or (differing := since(restore.source)) is None:
        return set()
    return paths - {change.path for change in differing}


def _taken_back(catalog: Catalog, memory: Memory, restores: Sequence[_Restore]) -> list[str]:
    """Return sentences on the restores that archived messages."""
    sentences = []
    rewinds = [each for each in restores if each.mode in ("both", "conversation")]
    sql = "select count(*) from messages where archived_by = ? and kind = 'prompt'"
    if memory.keeps_archived and (
        count := sum(catalog.value(sql, each.marker) for each in rewinds)
    ):
        sentences.append(f"The user took back their last {count} message(s); disregard them.")
    if rewinds and rewinds[-1].mode == "conversation":
        sentences.append("The conversation was rewound, but the files were kept as they were.")
    return sentences


def _undone_turns(
    catalog: Catalog, row: Row, restores: Sequence[_Restore], since: ChangesSince
) -> list[str]:
    """Name each turn that was undone alone by its place, and say if an earlier one is back."""
    undone: dict[str | None, str] = {}
    returned = []
    for restore in restores:
        if restore.mode == "turn":
            undone[restore.target] = restore.marker
        elif paths := _restored_whole(catalog, restore, since):
            for turn in undone_turns.brought_back(catalog, restore.source, paths):
                if not undone.pop(turn.id, None):
                    returned = ["A restore brought back the changes of a turn that was undone."]
    prompts = sessions.remembered(catalog, row)
    sentences = [
        f"The user undid {'' if turn.archived_by else 'part of '}your turn for prompt {number} of "
        f"the {len(prompts)} so far; do not redo it unless asked. That undid no other turn."
        for number, turn in enumerate(prompts, 1)
        if turn.id in undone
    ]
    return sentences[-_MAX_TURNS:] + returned


def _change_list(changes: Sequence[Change]) -> str:
    """List the first changes for a sentence, and count the rest."""
    shown = [f"{printable(change.path)} ({change.kind})" for change in changes[:_MAX_PATHS]]
    rest = len(changes) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")
