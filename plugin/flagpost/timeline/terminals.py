"""What is known of the latest terminal sessions beyond their messages, and how that is worded."""

import html
import re
from collections.abc import Sequence

from msgspec import Struct

from flagpost.agents import TASK_NOTIFICATION
from flagpost.base import codec
from flagpost.base.values import BACKGROUND_JOB, Part
from flagpost.store.catalog import Catalog
from flagpost.timeline import ids, messages
from flagpost.timeline.messages import Row

_KEY = "terminals"
_MOST_SESSIONS = 8  # each costs every request a look at its transcript's size
_MOST_PROMPTS = 200
_MOST_QUOTED = 4000


class Prompt(Struct):
    """One prompt of a session."""

    message: str  # empty if no hook reported it
    anchor: str | None = None  # its place in the transcript, once it is there
    turn: str = ""


class Terminal(Struct):
    """A terminal agent's session, as far as its transcript has been read."""

    conversation: str
    assistant: str
    session: str
    transcript: str
    read: int
    prompts: list[Prompt] = []  # those that the agent has not rewound
    # The rest is about the latest turn. Its times are the system's, as the agent's are.
    turn: str = ""  # the agent's own ID for it
    began: float = 0
    interrupted: float = 0
    queued: list[str] = []  # prompts that were typed during it, and wait for its end


def recent(catalog: Catalog) -> list[Terminal]:
    """Return the sessions that are followed, the latest last."""
    return codec.loads_or(catalog.get(_KEY), list[Terminal], [])


def get(catalog: Catalog, conversation: str | None) -> Terminal | None:
    """Return the session that feeds a conversation, if it is followed."""
    return next((each for each in recent(catalog) if each.conversation == conversation), None)


def save(catalog: Catalog, terminal: Terminal) -> None:
    """Store a session as the latest."""
    del terminal.prompts[:-_MOST_PROMPTS]
    others = [each for each in recent(catalog) if each.conversation != terminal.conversation]
    catalog.set(_KEY, codec.dumps([*others, terminal][-_MOST_SESSIONS:]))


def message_text(prompt: str) -> str:
    """Return a prompt as it is shown. Claude Code reports a background job as a prompt of XML."""
    if not prompt.startswith(TASK_NOTIFICATION):
        return prompt
    summaries = re.findall(r"<summary>([^<]*)", prompt)
    return BACKGROUND_JOB + (html.unescape("\n".join(summaries)) or "It reported back.")


def queued_mention(prompt: str) -> str:
    """Return what a turn's message says of a prompt that came during it."""
    return f"Sent during this turn: “{message_text(prompt)[:_MOST_QUOTED]}”"


def add_rewind_notice(catalog: Catalog, title: str, rewound: Sequence[str], now: float) -> None:
    """Say that an agent has rewound these messages, with a part for each that changed files."""
    rows = [row for each in rewound if (row := messages.get(catalog, each)) and not row.archived_by]
    changed = [row for row in rows if row.added or row.modified or row.deleted]
    if not changed and all(row.outcome == "stopped" for row in rows):
        return  # an agent takes back a prompt that is cancelled at once
    text = f"{title} was rewound to before “{messages.summary(rows[0].text)}”."
    if changed:
        text += " Its own rewind leaves what shell commands changed."
    notice = ids.new_id()
    messages.add(catalog, notice, rows[0].conversation, "notice", text, now)
    messages.set_reply(catalog, notice, [_offer(row) for row in reversed(changed)])


def _offer(row: Row) -> Part:
    count = row.added + row.modified + row.deleted
    files = "1 file" if count == 1 else f"{count:,} files"
    return Part("notice", f"{files} from “{messages.summary(row.text)}”", id=row.id)


def open_offers(catalog: Catalog, notice: Row) -> list[Part]:
    """Return the parts of a rewind's notice whose turns can still be undone in its conversation."""
    if notice.archived_by:
        return []
    sql = "select 1 from messages where id = ? and conversation = ? and archived_by is null"
    return [part for part in notice.parts() if catalog.value(sql, part.id, notice.conversation)]
