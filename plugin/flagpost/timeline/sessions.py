"""Which of an assistant's sessions remembers exactly which prompts.

A session is filed under the prompts that it has seen. So after a restore, an Undo or a fork, the
conversation's live prompts either name a session that knows just those, or none.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flagpost.base import codec
from flagpost.store.catalog import Catalog
from flagpost.store.packs import digest_of
from flagpost.timeline import messages
from flagpost.timeline.messages import Row

_RECAP, _EACH = 60_000, 4000  # characters


class Session(NamedTuple):
    id: str
    is_fork: bool  # set aside before a later prompt


def prompts(catalog: Catalog, conversation: str) -> list[Row]:
    clause = "where conversation = ? and kind = 'prompt' and archived_by is null order by position"
    return messages.select(catalog, clause, conversation)


def _key(seen: Sequence[Row]) -> bytes:
    """A fork's copy of a message has a new ID, and the original's checkpoint."""
    return digest_of(" ".join(row.checkpoint or row.id for row in seen).encode())


def find(catalog: Catalog, assistant: str, seen: Sequence[Row]) -> Session | None:
    sql = "select id, is_fork from sessions where assistant = ? and seen = ?"
    return next((Session(*row) for row in catalog.rows(sql, assistant, _key(seen))), None)


def save(catalog: Catalog, assistant: str, seen: Sequence[Row], session: Session) -> None:
    """It replaces whatever this session was filed under before."""
    catalog.run(
        "insert or replace into sessions values (?, ?, ?, ?)", assistant, _key(seen), *session
    )


def recap(seen: Sequence[Row]) -> str:
    """The newest turns that fit. Tool results are not in it, nor half of a character."""
    turns, room = list[str](), _RECAP
    for row in reversed(seen):
        said = "\n".join(part.text for part in row.parts() if part.kind == "text")
        turns.append(f"User: {row.text[:_EACH]}\nYou: {codec.storable(said[-_EACH:])}")
        if (room := room - len(turns[-1])) < 0:
            break
    return "\n\n".join(["[From Flagpost: this conversation so far]", *reversed(turns)])
