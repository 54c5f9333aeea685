"""Which of an assistant's sessions remembers exactly which prompts.

A session is filed under the prompts that it has seen. So after a restore, an Undo or a fork, the
conversation's live prompts either name a session that knows just those, or none.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flagpost.base import codec
from flagpost.store.catalog import Catalog
from flagpost.store.packs import digest_of
from flagpost.timeline import messages, undone_turns
from flagpost.timeline.messages import Row

# In characters: of a whole recap, and of each prompt and reply in it.
_MAX_RECAP = 60_000
_MAX_TEXT = 4000


class Session(NamedTuple):
    """One of an assistant's sessions, by the assistant's own ID for it."""

    id: str
    is_fork: bool  # set aside before a later prompt


def prompts(catalog: Catalog, conversation: str) -> list[Row]:
    """Return the prompts that a conversation's assistant should have seen, in order.

    A turn that was undone alone is one of them: the session goes on, and is told of the undoing.
    """
    clause = (
        "where conversation = ? and kind = 'prompt'"
        f" and (archived_by is null or id in ({undone_turns.IN_PLACE_SQL})) order by position"
    )
    return messages.select(catalog, clause, conversation)


def _key(seen: Sequence[Row]) -> bytes:
    """Return a digest of these prompts that is the same for a fork's copies of them.

    A fork's copy of a message has a new ID, and the original's checkpoint.
    """
    return digest_of(" ".join(row.checkpoint or row.id for row in seen).encode())


def find(catalog: Catalog, assistant: str, seen: Sequence[Row]) -> Session | None:
    """Return the assistant's session that has seen exactly these prompts, if any."""
    sql = "select id, is_fork from sessions where assistant = ? and seen = ?"
    return next((Session(*row) for row in catalog.rows(sql, assistant, _key(seen))), None)


def save(catalog: Catalog, assistant: str, seen: Sequence[Row], session: Session) -> None:
    """File a session under the prompts that it has seen, in place of any earlier ones."""
    catalog.run(
        "insert or replace into sessions values (?, ?, ?, ?)", assistant, _key(seen), *session
    )


def recap(seen: Sequence[Row]) -> str:
    """Return the newest turns that fit, as text for a session that has not seen them.

    Tool results are not in it, nor half of a character.
    """
    turns: list[str] = []
    length = 0
    for row in reversed(seen):
        turns.append(_retell(row))
        length += len(turns[-1])
        if length > _MAX_RECAP:
            break
    return "\n\n".join(["[From Flagpost: this conversation so far]", *reversed(turns)])


def _retell(row: Row) -> str:
    if row.archived_by:
        return "(A turn that the user has undone.)"
    reply = "\n".join(part.text for part in row.parts() if part.kind == "text")
    return f"User: {row.text[:_MAX_TEXT]}\nYou: {codec.storable(reply[-_MAX_TEXT:])}"
