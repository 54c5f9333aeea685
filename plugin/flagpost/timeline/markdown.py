"""A conversation as a Markdown document."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from flagpost.base.paths import printable
from flagpost.base.values import Change, Message

_HEADINGS = {
    "prompt": "You",
    "shell": "Command",
    "note": "Note",
    "restore": "Restored to before",
    "notice": "Notice",
}


def _fence(text: str) -> str:
    """Put text in a code block, whose fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#&!|~])", r"\\\1", text)


def _blocks(message: Message, changes: list[Change]) -> Iterator[str]:
    when = datetime.fromtimestamp(message.created).strftime("%Y-%m-%d %H:%M")
    title = _HEADINGS[message.kind]
    if (marker := message.marker) and marker.one_turn:
        title = "Undid the turn" if marker.messages else "Undid part of the turn"
    heading = f"## {title}, {when}"
    yield f"{heading} (archived)" if message.archived else heading
    if message.text:
        yield _fence(message.text)
    yield from (_fence(part.text) for part in message.reply)
    yield from (f"> {_escape(mention)}" for mention in message.mentions)
    if changes:
        yield "\n".join(f"- {change.kind}: {_escape(printable(change.path))}" for change in changes)


def document(title: str, rows: Iterable[tuple[Message, list[Change]]]) -> str:
    """Return these messages, each with its changes, as Markdown under a title."""
    blocks = [block for message, changes in rows for block in _blocks(message, changes)]
    return "\n\n".join([f"# {_escape(title)}", *blocks]) + "\n"
