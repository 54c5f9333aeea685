"""Every request, its result, and the events in between. A request's docstring is its contract.

Wherever a request takes `conversation`, None means the project's latest and "new" starts one.
An ID may be a unique prefix.
"""

import os
from typing import ClassVar, Generic, Literal, TypeAlias, TypeVar

from msgspec import Struct, field

from flagpost.paths import ProjectPath
from flagpost.values import (
    Author,
    Change,
    Choice,
    Conflict,
    Conversation,
    Event,
    Flag,
    GitState,
    Line,
    Message,
    Mode,
    Outcome,
    Part,
    SceneObject,
    Side,
    Skipped,
)

MAX_PROMPT = 1_000_000  # characters


class Result(Struct, frozen=True, tag=True):
    pass


R = TypeVar("R", bound=Result)


class Request(Struct, Generic[R], frozen=True, tag=True):
    # Those about the machine work with no project, and with one whose store cannot be opened.
    about_machine: ClassVar[bool] = False


class Done(Result, frozen=True):
    pass


# Events


class TurnStarted(Event, frozen=True):
    """The checkpoint is taken and the message is in the conversation."""

    id: str
    conversation: str


class ReplyGrew(Event, frozen=True):
    """Part `index` of a reply now holds its first `offset` characters and then `part.text`."""

    id: str
    index: int
    offset: int
    part: Part


Topic: TypeAlias = Literal["messages", "flags", "status", "preferences"]


class Stale(Event, frozen=True):
    """To watchers: what they show of this is out of date, so ask again."""

    what: Topic


class Summoned(Event, frozen=True):
    """To one window: come to the front and, given a message, ask whether to restore to it."""

    id: str | None


# Messages and turns


class Sent(Result, frozen=True):
    id: str
    conversation: str
    skipped: list[Skipped]
    mentions: list[str]
    outcome: Outcome | None = None  # None for a note
    changes: list[Change] = []


class Checkpoint(Request[Sent], frozen=True):
    """Save the editors, snapshot and add a note. Being asked for, it works with checkpoints off."""

    text: str = ""
    conversation: str | None = None
    pin: bool = False


class Send(Request[Sent], frozen=True):
    """A whole turn; with no assistant, a note. Cancelling after TurnStarted stops the turn.

    Raises NotSent if saving or the checkpoint fails. With `anyway` it goes on without them.
    """

    text: str
    conversation: str | None = None
    anyway: bool = False
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    assistant: str | None = None  # None is the preference `assistant.name`
    attachments: list[str] = []  # absolute paths, sent as links
    # Whether somebody will Answer permission requests. If not, each is refused at once.
    attended: bool = False


class Stop(Request[Done], frozen=True):
    """Stop this service's turn, whichever client sent it. Else end the turns that hooks began."""


class Answer(Request[Done], frozen=True):
    """Answer a pending "permission" part of the running turn with one of its choices."""

    id: str
    choice: str


class AssistantInfo(Struct, frozen=True, kw_only=True):
    name: str  # claude, codex, gemini, opencode or custom
    title: str
    found: bool  # its ACP command is on PATH, so the panel can drive it
    install: str  # a sentence on how to get that command
    can_hook: bool  # its terminal program is on PATH, and Setup has hooks for it under `name`
    hooked: bool


class AssistantState(Result, frozen=True, kw_only=True):
    assistants: list[AssistantInfo]
    chosen: str  # `assistant.name`; empty for none
    modes: list[Choice]  # the chosen one's, once it has been started; it may have none
    mode: str | None


class Assistants(Request[AssistantState], frozen=True):
    """With `start`, the chosen one is started if its modes are not known yet, which is slow.

    A watcher gets Stale("status") when the mode changes.
    """

    start: bool = False
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))


class SetMode(Request[Done], frozen=True):
    """The chosen assistant's mode in this project, from now on. It may be sent during a turn."""

    mode: str


class Paths(Result, frozen=True):
    paths: list[ProjectPath]


class FindFiles(Request[Paths], frozen=True):
    """Up to 30 files of the newest snapshot whose path holds this text, the best first."""

    text: str


class Begun(Result, frozen=True):
    id: str
    conversation: str
    briefing: str  # for the assistant; empty unless there was a restore


class BeginTurn(Request[Begun], frozen=True):
    """The checkpoint before a turn that runs outside Flagpost. Raises NotSent as Send does.

    A terminal agent's `session` picks the conversation. A script gives `conversation` and `pid`.
    `hook` is the process of the hook that asks, which shows whether Flagpost started its agent.
    """

    text: str
    assistant: str
    session: str = ""
    conversation: str | None = None
    anyway: bool = False
    pid: int | None = None
    hook: int | None = None


class EndTurn(Request[Done], frozen=True):
    """Record what such a turn changed. It is named by its session, or by its `id`."""

    assistant: str
    session: str = ""
    id: str = ""
    reply: str = ""
    error: str | None = None


class Typing(Request[Done], frozen=True):
    """A prompt is being written, so the service uses the time to check on its watcher."""


class Prepare(Request[Done], frozen=True):
    """What opening a project does in the background: its first snapshot, then a Sweep."""


class Page(Result, frozen=True):
    conversation: str | None  # None while the project has none
    messages: list[Message]  # oldest first
    earlier: bool  # there are more before these
    later: bool


class Log(Request[Page], frozen=True):
    """The last `limit` rows before position `before`, or else the first ones after `after`.

    With neither it gives the newest. Without `flags` it is quick, and never reads the project.
    `search` keeps the rows whose text, reply or changed paths hold each of its words, in any case.
    """

    conversation: str | None = None
    before: int | None = None
    after: int | None = None
    limit: int | None = None
    flags: bool = False
    search: str = ""


class Found(Result, frozen=True):
    message: Message


class FindMessage(Request[Found], frozen=True):
    """One of the user's messages, in whichever conversation, without its flag."""

    id: str


class FlagStates(Result, frozen=True):
    flags: dict[str, Flag]


class Flags(Request[FlagStates], frozen=True):
    """The flags of these messages (whole IDs), as the disk and the editors are now."""

    ids: list[str]


class Changes(Result, frozen=True):
    changes: list[Change]


class Diff(Request[Changes], frozen=True):
    """The changes from one checkpoint to another, or to now."""

    old: str
    new: str | None = None


class ChangesOf(Request[Changes], frozen=True):
    """All that a message's turn, or a marker's restore, changed. It outlives the checkpoint."""

    id: str


# Review


class Span(Struct, frozen=True):
    """From one ID to another, where None is now. With `turn`, from a message to its turn's end."""

    old: str | None
    new: str | None = None
    turn: bool = False


class Named(Struct, frozen=True):
    id: str
    label: str
    created: float


class MomentList(Result, frozen=True):
    moments: list[Named]  # the newest first


class Moments(Request[MomentList], frozen=True):
    """All that a Span can name: each conversation's checkpoints, and History."""


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: ProjectPath
    kind: Literal["added", "modified", "deleted", "moved"]
    by: Author
    folder: bool = False
    moved_from: ProjectPath | None = None
    old_size: int | None = None
    new_size: int | None = None
    sidecars: "list[Item]" = []


class Reviewed(Result, frozen=True):
    items: list[Item]  # by path
    old_label: str
    revert_to: str | None  # the ID for a Restore with `paths`; None where the view is read-only


class Review(Request[Reviewed], frozen=True):
    span: Span


Showing: TypeAlias = Literal["text", "scene", "image", "other"]


class Compared(Result, frozen=True):
    kind: Showing  # for "image" and "other", Extract gives the files
    what: str  # such as "WAV audio"
    notes: list[str]  # sentences: only line ends changed, too large, not readable as a scene
    old_size: int | None
    new_size: int | None
    lines: list[Line] = []
    objects: list[SceneObject] = []


class Compare(Request[Compared], frozen=True):
    """One file of a Review. With `as_text`, a scene or an SVG is compared as text."""

    span: Span
    path: ProjectPath
    moved_from: ProjectPath | None = None
    as_text: bool = False


class Extracted(Result, frozen=True):
    file: str  # a read-only copy outside the project, kept for a day
    may_open: bool  # false for whatever the system might run


class Extract(Request[Extracted], frozen=True):
    span: Span
    side: Literal["old", "new"]
    path: ProjectPath


# Conversations


class ConversationList(Result, frozen=True):
    conversations: list[Conversation]  # the latest first


class Conversations(Request[ConversationList], frozen=True):
    pass


class RenameConversation(Request[Done], frozen=True):
    conversation: str
    title: str


class DeleteConversation(Request[Done], frozen=True):
    """Its checkpoints go at the next cleanup, except pinned ones. Safety snapshots stay."""

    conversation: str


class Forked(Result, frozen=True):
    conversation: str
    text: str  # of the message that it was forked at, for the composer


class Fork(Request[Forked], frozen=True):
    """A new conversation with the messages before this one, and their checkpoints.

    No file changes. Archived messages are not inherited, and cannot be forked at.
    """

    id: str


class Drifted(Result, frozen=True):
    changes: list[Change] | None  # None when there is no snapshot left to compare with
    git: str | None  # a sentence, if the branch or HEAD has moved
    git_then: GitState | None
    git_now: GitState | None


class Drift(Request[Drifted], frozen=True):
    """What has changed since a conversation's last turn, note or restore. It reads the project."""

    conversation: str | None = None


class Text(Result, frozen=True):
    text: str


class Markdown(Request[Text], frozen=True):
    """A conversation as Markdown. Given an absolute `file`, it is written there instead."""

    conversation: str | None = None
    file: str | None = None


class Patch(Request[Text], frozen=True):
    """The changes as a unified diff."""

    span: Span


# History


class Kept(Struct, frozen=True, kw_only=True):
    id: str  # for Diff, Export, and Restore in "files" mode
    kind: Literal["safety", "pinned", "newest"]
    label: str
    created: float
    files: int | None  # None when it is damaged
    size: int | None


class KeptList(Result, frozen=True):
    snapshots: list[Kept]  # the newest first


class History(Request[KeptList], frozen=True):
    """Safety snapshots, pinned checkpoints, and the project's newest snapshot."""


class Pin(Request[Done], frozen=True):
    """Keep a checkpoint or a snapshot of History whatever retention says, or stop doing so."""

    id: str
    pinned: bool = True


class Exported(Result, frozen=True):
    files: int
    size: int
    skipped: list[Skipped]  # what the snapshot itself had to skip


class Export(Request[Exported], frozen=True):
    """Write a snapshot into an absolute folder, which must be new or empty."""

    id: str
    folder: str


# Coverage


class BigFolder(Struct, frozen=True, kw_only=True):
    path: ProjectPath
    files: int
    size: int
    git_ignored: bool
    excluded: bool  # by its own line in .flagpostignore, which Exclude can take out again


class Covered(Result, frozen=True, kw_only=True):
    files: int
    size: int
    free: int  # on the store's disk
    biggest: list[BigFolder]  # the largest first; one may be inside another
    left_out: list[Skipped]  # each with the rule as its reason
    skipped: list[Skipped]


class Coverage(Request[Covered], frozen=True):
    """What a checkpoint would cover now. It lists the folders, and reads no content."""


class Exclude(Request[Covered], frozen=True):
    """Add a folder's line to .flagpostignore, or take it out."""

    path: ProjectPath
    excluded: bool = True


# Restoring


class Consent(Struct, frozen=True):
    """What the user saw and agreed to."""

    changes: list[Change]
    unsaved: list[ProjectPath]
    warnings: list[str]


class Restored(Result, frozen=True, kw_only=True):
    """What a restore or an undo did or, while `done` is false, would do."""

    done: bool
    changes: list[Change]  # "added" comes back, and "deleted" goes to the trash
    left_alone: list[Skipped]
    warnings: list[str]
    unsaved: list[ProjectPath]  # documents that are saved first, into the safety snapshot
    messages: int  # how many of the user's are archived, or come back
    ask: bool  # whether a window should confirm first
    text: str = ""  # returns to the composer
    safety: str | None = None
    conflicts: list[Skipped] = []  # with `keep_my_edits`: each needs a side before it is done
    merged: list[ProjectPath] = []

    def consent(self) -> Consent:
        return Consent(self.changes, self.unsaved, self.warnings)


class Restore(Request[Restored], frozen=True):
    """Go back to just before a message. A dry run has no side effects.

    Given `consent`, a plan that has grown beyond it is returned, not done, to be confirmed again.
    `conversation` is where the marker goes when `id` is a snapshot of History.
    `paths` reverts just those files or folders, with their sidecars and the other half of a move,
    and archives nothing. `keep_my_edits` undoes only the turns; `sides` settles its conflicts.
    """

    id: str
    mode: Mode = "both"
    dry_run: bool = False
    consent: Consent | None = None
    conversation: str | None = None
    paths: list[ProjectPath] = []
    keep_my_edits: bool = False
    sides: dict[ProjectPath, Side] = {}


class UndoRestore(Request[Restored], frozen=True):
    """Undo a conversation's newest restore. `dry_run` and `consent` are as for Restore."""

    conversation: str | None = None
    dry_run: bool = False
    consent: Consent | None = None


class PickSide(Request[Done], frozen=True):
    """Settle a conflict. The version that is not kept goes into a safety snapshot."""

    path: ProjectPath
    keep: Literal["editor", "disk"]


# The project and its store


class EditorStatus(Struct, frozen=True):
    name: str
    unsaved: list[ProjectPath]
    problem: str | None = None
    stale: list[Skipped] = []  # documents that it could not bring up to date, each with the way out


# Against the one that this Flagpost ships. "not loaded": a running editor still has an earlier one.
AddOnState: TypeAlias = Literal["current", "outdated", "newer", "not loaded"]


class EngineStatus(Struct, frozen=True):
    """An engine whose marker is in the newest snapshot."""

    name: str
    target: str | None  # for Setup; None when there is no add-on for it
    installed: bool
    connected: bool
    add_on: AddOnState = "current"


class ProjectStatus(Result, frozen=True, kw_only=True):
    root: str
    busy: bool
    # The agent whose hook began the running turn. If the user has cancelled it there, send Stop.
    busy_outside: str | None
    editors: list[EditorStatus]
    engines: list[EngineStatus]
    conflicts: list[Conflict]
    files: int  # covered by the newest snapshot
    size: int
    skipped: list[Skipped]
    walks: str | None  # why each checkpoint walks the whole project, if it does
    checkpoints: int
    store: str
    store_size: int
    oversized: bool  # the history is above retention.warn_gb


class Status(Request[ProjectStatus], frozen=True):
    """Quick: it asks the catalog and the editors, and does not read the project."""


class DockRow(Struct, frozen=True, kw_only=True):
    id: str
    text: str  # one line
    detail: str
    tooltip: str
    flag: Flag | None  # None on a restore's marker
    enabled: bool
    reason: str  # the flag's tooltip


class DockView(Result, frozen=True, kw_only=True):
    """All that an engine's dock shows, in its final words. docs/godot-dock.md specifies it."""

    tone: Literal["ok", "warning", "error"]
    title: str
    detail: str
    rows: list[DockRow] = []  # the newest first
    remark: str = ""  # below the rows
    can_checkpoint: bool = False
    checkpoint_reason: str = ""  # that button's tooltip


class Dock(Request[DockView], frozen=True):
    """The view for the Godot project in this absolute folder, which is the root or inside it."""

    folder: str


class Damage(Struct, frozen=True):
    id: str  # of the checkpoint or safety snapshot
    label: str
    paths: list[ProjectPath]


class Verified(Result, frozen=True):
    snapshots: int
    size: int
    damage: list[Damage]
    problems: list[str]  # empty when all is well


class Verify(Request[Verified], frozen=True):
    """Read back every stored byte."""


class Cleaned(Result, frozen=True):
    checkpoints: int
    safety_snapshots: int
    freed: int  # bytes; a dry run estimates
    conversations: int = 0


class Cleanup(Request[Cleaned], frozen=True):
    """Apply retention to this project, and free the space."""

    dry_run: bool = False


class SetUp(Result, frozen=True):
    title: str
    changed: list[str]  # absolute paths; empty when all was as it should be
    next_step: str


class Setup(Request[SetUp], frozen=True):
    """Install, update or remove an add-on. A safety snapshot comes first."""

    target: str
    remove: bool = False


# The machine's projects


class KnownProject(Struct, frozen=True, kw_only=True):
    id: str
    root: str
    missing: bool  # its folder is not there
    store: str
    size: int
    problem: str | None  # why the last sweep could not clean it


class ProjectList(Result, frozen=True):
    projects: list[KnownProject]


class Projects(Request[ProjectList], frozen=True):
    about_machine = True


class Forget(Request[Done], frozen=True):
    """Delete a project's whole history for good. `project` is its ID or its absolute root."""

    about_machine = True
    project: str


class Sweep(Request[Done], frozen=True):
    """Apply retention to every project, unless that was done less than a day ago."""

    about_machine = True


class Surveyed(Result, frozen=True):
    moved_from: list[KnownProject]  # histories that may be this folder's, the likeliest first
    large: Covered | None  # set when the first snapshot would be above 2 GB


class Survey(Request[Surveyed], frozen=True):
    """What to ask the user before the first snapshot. Quick and empty once there is a history."""


class Relink(Request[Done], frozen=True):
    """Give this folder the history of one that was renamed or moved, named by its absolute path."""

    old_root: str


# Preferences

Value: TypeAlias = bool | int | float | str


class PreferenceValues(Result, frozen=True):
    values: dict[str, Value]  # by key, such as "retention.days"; as they apply to this project
    machine: dict[str, Value]  # without this project's overrides
    overrides: dict[str, Value]


class GetPreferences(Request[PreferenceValues], frozen=True):
    about_machine = True


class SetPreferences(Request[PreferenceValues], frozen=True):
    """Change all of these keys, or none. None removes a key, so that the default applies.

    `overrides` are this project's, and cannot hold `conversations.*` or `store.location`.
    A new `store.location` moves every history, with progress. If that is cancelled or cut off, each
    history is whole in one place or the other, and a later sweep finishes the move.
    """

    about_machine = True
    values: dict[str, Value | None] = {}
    overrides: dict[str, Value | None] = {}
