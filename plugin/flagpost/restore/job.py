"""One restore as it was asked for: where the files go, and what the conversation records."""

from collections.abc import Sequence
from dataclasses import dataclass

from flagpost.restore.proposal import Target
from flagpost.restore.records import Record


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that the runner needs to know of a restore."""

    target: Target | None  # None leaves the files as they are
    safety_label: str
    record: Record | None = None
    conversation: str = ""
    messages: int = 0  # how many of the user's are archived, or come back
    text: str = ""  # returns to the composer
    reminders: Sequence[str] = ()  # shown with the warnings, but never a reason to ask
    skip_damaged: bool = False  # go on without what the store has lost
    read_all: bool = False  # look for damage in every byte that is needed, before describing it
