"""What an assistant must be told before its next prompt. No archived message's text is in it."""

from collections.abc import Sequence

from flagpost.base.paths import printable
from flagpost.base.values import Change
from flagpost.store.catalog import Catalog

_MOST_PATHS, _MOST_ITEMS = 40, 10


def change_list(changes: Sequence[Change]) -> str:
    listed = [f"{printable(change.path)} ({change.kind})" for change in changes[:_MOST_PATHS]]
    rest = len(changes) - len(listed)
    return ", ".join(listed) + (f" and {rest} more" if rest else "")


def add(catalog: Catalog, conversation: str, text: str) -> None:
    sql = "insert into briefings select id, ? from conversations where id = ?"
    catalog.run(sql, text, conversation)


def pending(catalog: Catalog, conversation: str | None) -> list[str]:
    sql = "select text from briefings where conversation = ? order by rowid"
    return catalog.column(sql, conversation)[-_MOST_ITEMS:]


def clear(catalog: Catalog, conversation: str) -> None:
    catalog.run("delete from briefings where conversation = ?", conversation)


def preamble(items: Sequence[str]) -> str:
    if not items:
        return ""
    return "\n".join(
        [
            "[From Flagpost, the project's checkpoint tool]",
            *items,
            "Read those files again before you rely on them.",
        ]
    )
