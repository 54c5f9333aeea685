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


def _fenced(text: str) -> str:
    """Text stays text: the fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#&!|~])", r"\\\1", text)


def _blocks(message: Message, changes: list[Change]) -> Iterator[str]:
    when = datetime.fromtimestamp(message.created).strftime("%Y-%m-%d %H:%M")
    yield f"## {_HEADINGS[message.kind]}, {when}" + " (archived)" * message.archived
    if message.text:
        yield _fenced(message.text)
    yield from (_fenced(part.text) for part in message.reply)
    yield from (f"> {_escaped(mention)}" for mention in message.mentions)
    if changes:
        yield "\n".join(
            f"- {change.kind}: {_escaped(printable(change.path))}" for change in changes
        )


def document(title: str, rows: Iterable[tuple[Message, list[Change]]]) -> str:
    blocks = [block for message, changes in rows for block in _blocks(message, changes)]
    return "\n\n".join([f"# {_escaped(title)}", *blocks]) + "\n"
