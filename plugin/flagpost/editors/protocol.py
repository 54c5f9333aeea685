"""The shapes of the editor protocol. docs/editors.md specifies it."""

from msgspec import Struct

PROTOCOL = 1
# Room for the paths of a restore that touches half a million files.
MAX_LINE = 64 * 2**20


class Announcement(Struct, frozen=True):
    """The file by which an editor says what it has open, and where it listens."""

    name: str
    root: str
    port: int
    token: str
    pid: int
    protocol: int = PROTOCOL
    engine: str = ""  # the name in an engine profile, if that is what this editor is


class Unsaved(Struct, frozen=True):
    """The answer to `unsaved`: the state of the editor's open documents."""

    unsaved: list[str]
    untitled: list[str] = []
    playing: bool = False
    stale: dict[str, str] = {}  # documents that disagree with the disk, each with the way out
    user_only: bool = False  # no assistant can edit this editor's memory
    notes: list[str] = []


class Saved(Struct, frozen=True):
    """The answer to `save_all`."""

    overwrote: list[str] = []  # files that another program had changed since they were loaded


class Reloaded(Struct, frozen=True):
    """The answer to `reload`. Its conflicts are the documents kept for their unsaved edits."""

    conflicts: list[str] = []
