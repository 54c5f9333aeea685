"""What an assistant must be told before its next prompt. No archived message's text is in it."""

from collections.abc import Sequence

from flagpost.base.paths import printable
from flagpost.base.values import Change
from flagpost.store.catalog import Catalog

_MAX_PATHS = 40
_MAX_ITEMS = 10


def change_list(changes: Sequence[Change]) -> str:
    """List the first changes for a sentence, and count the rest."""
    shown = [f"{printable(change.path)} ({change.kind})" for change in changes[:_MAX_PATHS]]
    rest = len(changes) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def add(catalog: Catalog, conversation: str, text: str) -> None:
    """Queue a text for a conversation's assistant. Does nothing if the conversation is gone."""
    sql = "insert into briefings select id, ? from conversations where id = ?"
    catalog.run(sql, text, conversation)


def pending(catalog: Catalog, conversation: str | None) -> list[str]:
    """Return the newest queued texts, in the order that they were added."""
    sql = "select text from briefings where conversation = ? order by rowid"
    return catalog.column(sql, conversation)[-_MAX_ITEMS:]


def clear(catalog: Catalog, conversation: str) -> None:
    """Drop a conversation's queued texts."""
    catalog.run("delete from briefings where conversation = ?", conversation)


def preamble(items: Sequence[str]) -> str:
    """Return the text that goes before a prompt, or "" if there is nothing to tell."""
    if not items:
        return ""
    return "\n".join(
        [
            "[From Flagpost, the project's checkpoint tool]",
            *items,
            "Read those files again before you rely on them.",
        ]
    )
