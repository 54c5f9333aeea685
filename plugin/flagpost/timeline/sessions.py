"""Which of an assistant's sessions remembers exactly which prompts.

A session is filed under the prompts that it has seen. So after a restore, an Undo or a fork, the
conversation's live prompts either name a session that knows just those, or none. A `/clear`
begins the list anew.
"""

import re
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
_COMMAND = re.compile(r"/\w[\w:-]*(\s|$)")
# Agents also know it as /new and /reset, which with more words may be the user's own commands.
_CLEAR = re.compile(r"/(clear(\s|$)|(new|reset)$)")
# A session that owes a recap is filed under another name, as it has not seen the earlier prompts.
_WITHOUT_RECAP = "{} without a recap"


class Session(NamedTuple):
    """One of an assistant's sessions, by the assistant's own ID for it."""

    id: str
    is_fork: bool  # set aside before a later prompt
    needs_recap: bool = False  # it was begun for a slash command, which arrives alone


def is_command(text: str) -> bool:
    """Return whether a prompt is a slash command, and not one that begins with a path."""
    return bool(_COMMAND.match(text))


def is_clear(text: str) -> bool:
    """Return whether a prompt asks that the assistant forget the conversation so far."""
    return bool(_CLEAR.match(text))


def prompts(catalog: Catalog, conversation: str) -> list[Row]:
    """Return the prompts that a conversation's assistant should have seen, in order.

    A turn that was undone alone is one of them: the session goes on, and is told of the undoing.
    """
    clause = (
        "where conversation = ? and kind = 'prompt'"
        f" and (archived_by is null or id in ({undone_turns.IN_PLACE_SQL})) order by position"
    )
    return messages.select(catalog, clause, conversation)


def cleared_at(catalog: Catalog, prompt: Row) -> int:
    """Return the position of the last live `/clear` before a prompt, or 0."""
    sql = (
        "select position, text from messages where conversation = ? and position < ?"
        " and kind = 'prompt' and archived_by is null and text like '/%'"
    )
    rows = catalog.rows(sql, prompt.conversation, prompt.position)
    return max((position for position, text in rows if is_clear(text)), default=0)


def remembered(catalog: Catalog, prompt: Row) -> list[Row]:
    """Return the prompts that the assistant should remember when it gets this one."""
    start = cleared_at(catalog, prompt)
    rows = prompts(catalog, prompt.conversation)
    return [row for row in rows if start < row.position < prompt.position]


def _key(seen: Sequence[Row]) -> bytes:
    """Return a digest of these prompts that is the same for a fork's copies of them.

    A fork's copy of a message has a new ID, and the original's checkpoint.
    """
    return digest_of(" ".join(row.checkpoint or row.id for row in seen).encode())


def find(catalog: Catalog, assistant: str, seen: Sequence[Row]) -> Session | None:
    """Return the assistant's session that has seen exactly these prompts, if any."""
    sql = (
        "select id, is_fork, assistant != ?1 from sessions"
        " where assistant in (?1, ?2) and seen = ?3"
    )
    rows = catalog.rows(sql, assistant, _WITHOUT_RECAP.format(assistant), _key(seen))
    return next((Session(*row) for row in rows), None)


def save(catalog: Catalog, assistant: str, seen: Sequence[Row], session: Session) -> None:
    """File a session under the prompts that it has seen, in place of any earlier ones."""
    name = _WITHOUT_RECAP.format(assistant) if session.needs_recap else assistant
    sql = "delete from sessions where assistant in (?, ?) and (id = ? or seen = ?)"
    catalog.run(sql, assistant, _WITHOUT_RECAP.format(assistant), session.id, _key(seen))
    sql = "insert into sessions values (?, ?, ?, ?)"
    catalog.run(sql, name, _key(seen), session.id, session.is_fork)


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
