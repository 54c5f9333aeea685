"""Plain values that every layer, the wire and the widgets share."""

from enum import StrEnum
from typing import Literal, TypeAlias

from msgspec import Struct

from flagpost.base.paths import ProjectPath

Mode: TypeAlias = Literal["both", "files", "conversation"]
ChangeKind: TypeAlias = Literal["added", "modified", "deleted"]
# The first three are the user's. "restore" is a restore's marker, and "notice" is Flagpost's.
MessageKind: TypeAlias = Literal["prompt", "shell", "note", "restore", "notice"]
Outcome: TypeAlias = Literal["running", "finished", "stopped", "failed"]
# "waiting": a newer restore must be undone first. "over": a turn has made the archive permanent.
UndoState: TypeAlias = Literal["available", "waiting", "undone", "over"]

# Edits made during a turn count as the turn's, unless they were saved in Flagpost's tabs.
Author: TypeAlias = Literal["turn", "user", "both", "unknown"]
# For a conflict: keep the file or field as it is now, or go back to the checkpoint's.
Side: TypeAlias = Literal["mine", "checkpoint"]

Value: TypeAlias = bool | int | float | str  # of a preference
# How the window shows two versions of a file.
Preview: TypeAlias = Literal["text", "scene", "image", "picture", "sound", "other"]
ObjectKind: TypeAlias = Literal["added", "removed", "moved", "changed", "unchanged"]

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".svg", ".tga")
USER_KINDS = ("prompt", "shell", "note")
# Begins the text of a "prompt" that is a terminal agent's own, as one of its jobs has ended.
BACKGROUND_JOB = "[Background job] "


class Flag(StrEnum):
    """Whether the project can be restored to before a message, and if not, why."""

    AVAILABLE = "available"
    UNCHANGED = "unchanged"
    BUSY = "busy"
    ARCHIVED = "archived"
    EXPIRED = "expired"
    NONE = "none"


class Change(Struct, frozen=True):
    """A path that was added, modified or deleted.

    A folder is a change of its own only where nothing inside it is.
    """

    path: ProjectPath
    kind: ChangeKind
    folder: bool = False


class Skipped(Struct, frozen=True):
    """A path that a snapshot could not read, or that a restore leaves alone."""

    path: ProjectPath
    reason: str


class Problem(Struct, frozen=True, order=True):
    """Something in a file that an engine would not load."""

    path: ProjectPath
    line: int  # from 1, or 0 for the file as a whole
    text: str  # a sentence that holds no line number, so that it stays the same when lines move


class Choice(Struct, frozen=True):
    """An answer to a permission request, a value of an option, or a way to sign in."""

    id: str
    name: str
    allows: bool = False
    description: str = ""
    lasting: bool = False  # the answer holds for later requests too


class ProposedEdit(Struct, frozen=True):
    """A change to a file that an assistant asks to make. The texts may be excerpts."""

    path: str  # as the assistant gave it
    old: str | None  # None for a new file
    new: str


class Part(Struct, frozen=True, omit_defaults=True):
    """A piece of a reply. Only "text" and "thought" are Markdown.

    "output" is a shell's, "error" says why a turn failed, and "notice" is Flagpost's own remark.
    A "plan" has a line for each entry, starting "[ ] ", "[>] " or "[x] ".
    """

    kind: Literal["output", "error", "notice", "text", "thought", "plan", "tool", "permission"]
    text: str
    id: str = ""  # of a tool call or a permission request
    title: str = ""
    # A tool's: pending, in_progress, completed, failed. A permission's: pending, allowed, refused.
    status: str = ""
    choices: tuple[Choice, ...] = ()
    edits: tuple[ProposedEdit, ...] = ()  # of a pending permission request, unless they are huge


class Line(Struct, frozen=True, array_like=True):
    """A row of a text diff. In a run of changes the removed lines come first.

    A "gap" stands for `old` unchanged lines. Else `old` and `new` are line numbers, or 0.
    """

    kind: Literal["same", "removed", "added", "gap"]
    text: str
    old: int
    new: int
    marks: list[tuple[int, int]] = []  # the changed words, as ranges of `text`


class Field(Struct, frozen=True):
    """A property of a scene object, with its value before and after."""

    name: str
    old: str | None  # None where it is not set
    new: str | None
    old_color: str = ""  # "#rrggbbaa", where the value is a colour
    new_color: str = ""
    edit: str = ""  # the id that reverts it, if any; rows that can only go together share one


class ObjectChange(Struct, frozen=True, kw_only=True):
    """A node, resource or component. An "unchanged" one only leads to children that changed."""

    name: str
    type: str
    kind: ObjectKind
    id: str = ""  # the same in both versions
    moved_from: str = ""  # its old path, if it was moved or renamed
    fields: list[Field] = []
    children: "list[ObjectChange]" = []
    implied: bool = False  # it came or went with its owner, or with a field that refers to it
    part: bool = False  # it is a component or a resource of its parent
    edit: str = ""  # the id that reverts the object itself, if any


class ObjectRow(Struct, frozen=True, omit_defaults=True):
    """One edit to a scene. With no `field`, a whole object was added, removed or moved."""

    object: str  # its path
    kind: Literal["added", "removed", "moved", "changed"]
    field: str | None
    old: str | None
    new: str | None
    old_color: str = ""
    new_color: str = ""


class Clash(Struct, frozen=True):
    """A field of a scene object, or with no `field` a whole object, that needs a side picked.

    Its values are as the editor shows them, and None where a side has none.
    """

    id: str  # unique in its file
    object: str
    field: str
    mine: str | None
    checkpoint: str | None
    colors: tuple[str, str] = ("", "")  # of the two values, as "#rrggbbaa"
    name: str = ""  # for where the path has no room: the object's, or its node's

    def title(self) -> str:
        return f"{self.object}, {self.field}" if self.field else self.object


class Counts(Struct, frozen=True):
    """How many paths were added, modified and deleted."""

    added: int = 0
    modified: int = 0
    deleted: int = 0

    @property
    def total(self) -> int:
        return self.added + self.modified + self.deleted


class Marker(Struct, frozen=True):
    """What a restore did. `messages` is how many of the user's it archived."""

    mode: Mode
    messages: int
    undo: UndoState
    safety: str | None
    one_turn: bool = False  # it undid one turn alone: only in some files, if `mode` is "files"


class EarlierVersion(Struct, frozen=True):
    """Where to find what an editor's save overwrote. `names` are the paths, as they are shown."""

    mention: str
    snapshot: str
    names: str


class Message(Struct, frozen=True, kw_only=True):
    """One row of a conversation: the user's message with its reply, a marker, or a notice."""

    id: str
    position: int  # grows through a conversation, with gaps
    conversation: str
    kind: MessageKind
    text: str  # a marker's is that of the message which it went back to
    created: float
    archived: bool
    flag: Flag | None  # None unless asked for, and on markers and notices
    outcome: Outcome | None  # None where there was no turn
    reply: list[Part]
    mentions: list[str]  # sentences: untitled documents, skipped files, warnings
    counts: Counts  # what the turn or the restore changed
    changes: list[Change]  # the first few of those
    marker: Marker | None
    pinned: bool = False
    earlier_versions: list[EarlierVersion] = []  # for some of the mentions
    seconds: float | None = None  # how long its turn took, if that is known


class Conversation(Struct, frozen=True, kw_only=True):
    """A conversation as a list shows it, without its messages."""

    id: str
    title: str  # the beginning of its first message, until it is renamed
    created: float
    updated: float
    messages: int  # the user's, archived ones included
    forked_from: str | None
    running: bool
    terminal: str | None = None  # the title of the agent whose hooks feed it


class GitState(Struct, frozen=True, omit_defaults=True):
    """The branch and commit that a repository has checked out."""

    branch: str | None  # None when HEAD is detached
    head: str | None  # None before the first commit
    operation: str | None = None  # the Git command that is in progress, such as "merge"


class Conflict(Struct, frozen=True):
    """A document with unsaved edits whose file has changed. The user picks a side."""

    editor: str
    path: ProjectPath


class Event(Struct, frozen=True, tag=True):
    """Something that a running request, or the service, tells its client."""


GODOT_SCENES = (".tscn", ".scn", ".escn")  # the endings of the files that Godot can draw

Stage: TypeAlias = Literal[
    "waiting",
    "saving",
    "scanning",
    "reading",
    "staging",
    "restoring",
    "verifying",
    "cleaning",
    "copying",
    "importing",
    "loading",
    "drawing",
]


class Progress(Event, frozen=True):
    """How far a request has got in its current stage.

    `total` is 0 while unknown. "reading", "staging", "verifying", "copying" count bytes.
    """

    stage: Stage
    done: int = 0
    total: int = 0
    detail: str = ""
