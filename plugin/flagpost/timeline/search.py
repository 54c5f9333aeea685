"""The full-text index of messages. It holds trigrams, so any part of a word or a path is found."""

from collections.abc import Iterable

from flagpost.base import codec
from flagpost.errors import FlagpostError
from flagpost.store.catalog import Catalog

MAX_QUERY = 1000
_TRIGRAM = 3
_POSITION = "(select position from messages where id = ?)"


def index(catalog: Catalog, message_id: str, column: str, texts: Iterable[str]) -> None:
    """Set a message's "text", "reply" or "paths"."""
    text = codec.storable("\n".join(texts)).replace("\0", " ")
    if column == "text":
        catalog.run(f"insert into search (rowid, text) values ({_POSITION}, ?)", message_id, text)
    elif text:
        catalog.run(f"update search set {column} = ? where rowid = {_POSITION}", text, message_id)


def copy(catalog: Catalog, position: int, message_id: str) -> None:
    """Index a copy of a message under the texts of the original, which is at `position`."""
    catalog.run(
        "insert into search (rowid, text, reply, paths)"
        f" select {_POSITION}, text, reply, paths from search where rowid = ?",
        message_id,
        position,
    )


def condition(query: str) -> tuple[str, list[str]]:
    """Return SQL that keeps the messages holding every word, and its parameters.

    No word is syntax.
    """
    if len(query) > MAX_QUERY:
        raise FlagpostError(f"A search can be at most {MAX_QUERY:,} characters long.")
    words = list(dict.fromkeys(codec.storable(query).replace("\0", " ").split()))
    if not words:
        return "true", []
    # The index cannot find less than a trigram, so short words are looked for in each row.
    parameters = [word.casefold() for word in words if len(word) < _TRIGRAM]
    tests = ["instr(folded(text, reply, paths), ?)"] * len(parameters)
    if quoted := ['"' + w.replace('"', '""') + '"' for w in words if len(w) >= _TRIGRAM]:
        tests.append("search match ?")
        parameters.append(" ".join(quoted))
    return f"position in (select rowid from search where {' and '.join(tests)})", parameters


def rebuild(catalog: Catalog) -> None:
    """Index every message of a salvaged catalog.

    Replies are indexed as the JSON that they are stored in.
    """
    catalog.run(
        "insert into search (rowid, text, reply, paths) select position, text, cast(reply as text),"
        " (select group_concat(cast(path as text), ' ') from changes where message = id)"
        " from messages"
    )
