"""The Python API: the command line's verbs, on one project."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, get_args, overload

from flagpost import api
from flagpost.base.paths import ProjectPath, name_list, printable
from flagpost.base.values import USER_KINDS, Change, Conversation, Event, Message, Mode
from flagpost.errors import Damaged, FlagpostError, MergeConflict
from flagpost.service.connect import Service
from flagpost.workspace.roots import project_path, validate_root

_SCRIPT = "A script"
_MAX_CLASHES_NAMED = 10
_REPLY_TEXT_KINDS = ("text", "output", "error")


@dataclass
class Turn:
    """A turn of your own agent, as `Project.turn` gives it."""

    id: str
    conversation: str
    briefing: str  # what to tell the agent first, of a restore or a `!` command; often empty
    reply: str = ""  # set it, to have it in the conversation
    mentions: list[str] = field(default_factory=list)  # for the user; the block's end adds more


class _WarningService(Service):
    """Reports what was done about a crash as a RuntimeWarning, from the call that learns of it."""

    def call(
        self,
        request: api.Request[api.R],
        on_event: Callable[[Event], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> api.R:
        recovered = []

        def listen(event: Event) -> None:
            if isinstance(event, api.Recovered):
                recovered.append(event.text)
            elif on_event:
                on_event(event)

        try:
            return super().call(request, listen, cancel)
        finally:
            for text in recovered:
                warnings.warn(text, RuntimeWarning, stacklevel=3)


class Project:
    """A project, as `flagpost.open` returns it.

    Every method raises FlagpostError when it fails or refuses. `conversation` is an ID, "new", or
    None for the latest. An ID may be a unique prefix.
    """

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = validate_root(Path(root))
        self._service = _WarningService(self.root)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._service.close()

    def checkpoint(
        self, text: str = "", *, conversation: str | None = None, pin: bool = False
    ) -> api.Sent:
        """Save the open editors, snapshot the project and add a note."""
        return self._service.call(api.Checkpoint(text, conversation, pin))

    def send(
        self,
        text: str,
        *,
        conversation: str | None = None,
        assistant: str | None = None,
        anyway: bool = False,
        on_reply: Callable[[str], object] | None = None,
    ) -> api.Sent:
        """Run a whole turn. `on_reply` gets the reply's text as it arrives, on any thread."""

        def on_event(event: Event) -> None:
            if (
                on_reply
                and isinstance(event, api.ReplyGrew)
                and event.part.kind in _REPLY_TEXT_KINDS
            ):
                on_reply(event.part.text)

        return self._service.call(
            api.Send(text, conversation, anyway, assistant=assistant, check=True), on_event
        )

    @contextmanager
    def turn(self, text: str, *, conversation: str | None = None) -> Iterator[Turn]:
        """Wrap a turn of your own agent: a checkpoint before the block, and a record after it."""
        begin = api.BeginTurn(text, _SCRIPT, conversation=conversation, pid=os.getpid())
        begun = self._service.call(begin)
        failure = None
        turn = Turn(begun.id, begun.conversation, begun.briefing, mentions=list(begun.mentions))
        try:
            yield turn
        except BaseException as error:
            failure = repr(error)
            raise
        finally:
            end = api.EndTurn(_SCRIPT, id=begun.id, reply=turn.reply, error=failure)
            turn.mentions += self._service.call(end).mentions

    def log(self, *, conversation: str | None = None, search: str = "") -> list[Message]:
        """Return the user's messages with their flags, oldest first."""
        page = self._service.call(api.Log(conversation, flags=True, search=search))
        return [message for message in page.messages if message.kind in USER_KINDS]

    @overload
    def diff(self, old: str, new: str | None = None) -> list[Change]: ...

    @overload
    def diff(
        self,
        old: str,
        new: str | None = None,
        *,
        objects: bool = False,
        paths: Sequence[str] = (),
        turn: bool = False,
    ) -> list[api.DetailedChange]: ...

    def diff(
        self,
        old: str,
        new: str | None = None,
        *,
        objects: bool | None = None,
        paths: Sequence[str] | None = None,
        turn: bool | None = None,
    ) -> Sequence[Change]:
        """Return the changes from one checkpoint to another, or to now.

        Given any keyword, each change has an `origin`. `objects` adds what changed in each scene,
        and `turn` compares a message's checkpoint with its result.
        """
        if objects is None and paths is None and turn is None:
            return self._service.call(api.Diff(old, new)).changes
        if turn and new is not None:
            raise FlagpostError("A turn is compared with its own result, so give only one ID.")
        span, chosen = api.Span(old, new, bool(turn)), self._project_paths(paths or ())
        return self._service.call(api.DetailedDiff(span, chosen, bool(objects))).changes

    def versions(self, path: str) -> list[api.FileVersion]:
        """Return each change to a file, oldest first, through its moves."""
        return self._service.call(api.Versions(project_path(self.root, path))).versions

    def check(
        self, id: str | None = None, *, turn: bool = False, load: bool = False
    ) -> api.Checked:
        """Find the broken references of a checkpoint, or of the disk now.

        With `turn`, find those that a message's turn brought. With `load`, add Godot's errors.
        """
        if not turn:
            return self._service.call(api.CheckLoad(id) if load else api.Check(id))
        if id is None:
            raise FlagpostError("Give the ID of the message whose turn is to be checked.")
        return self._service.call(api.TurnProblems(id, load))

    def bisect(
        self, *, good: str | None = None, run: str | None = None, conversation: str | None = None
    ) -> api.Bisected:
        """Find the turn that broke the project, by a shell command or else by the checks."""
        environment = dict(os.environ) if run else None
        return self._service.call(api.Bisect(conversation, good, run, environment=environment))

    def restore(
        self,
        id: str,
        mode: Mode = "both",
        *,
        paths: Sequence[str] = (),
        keep_my_edits: bool = False,
        dry_run: bool = False,
        skip_damaged: bool = False,
    ) -> api.Restored:
        """Go back to just before a message, without asking."""
        if mode not in get_args(Mode):
            raise FlagpostError(f"The mode must be both, files or conversation, not {mode!r}.")
        request = api.Restore(
            id,
            mode,
            dry_run,
            paths=self._project_paths(paths),
            keep_my_edits=keep_my_edits,
            skip_damaged=skip_damaged,
            read_all=dry_run,
        )
        restored = self._service.call(request)
        if not dry_run:
            _refuse_conflicts(restored, "Your edits conflict with a turn's")
        return restored

    def undo_turn(
        self,
        id: str,
        *,
        paths: Sequence[str] = (),
        dry_run: bool = False,
        skip_damaged: bool = False,
    ) -> api.Restored:
        """Undo one message's turn, without asking. Later turns and your own edits stay."""
        request = api.UndoTurn(
            id, self._project_paths(paths), dry_run, skip_damaged=skip_damaged, read_all=dry_run
        )
        restored = self._service.call(request)
        if not dry_run:
            _refuse_conflicts(restored, "Later changes conflict with undoing that turn")
        return restored

    def undo_restore(
        self, *, conversation: str | None = None, dry_run: bool = False, skip_damaged: bool = False
    ) -> api.Restored:
        """Undo the conversation's newest restore, without asking."""
        return self._service.call(
            api.UndoRestore(conversation, dry_run, skip_damaged=skip_damaged, read_all=dry_run)
        )

    def conversations(self) -> list[Conversation]:
        """Return the conversations, the latest first."""
        return self._service.call(api.Conversations()).conversations

    def fork(self, id: str) -> str:
        """Start a conversation with the messages before this one, and return its ID."""
        return self._service.call(api.Fork(id)).conversation

    def history(self) -> list[api.SnapshotInfo]:
        """Return the safety snapshots, pinned checkpoints and newest snapshot, newest first."""
        return self._service.call(api.History()).snapshots

    def export(self, id: str, folder: str | os.PathLike[str]) -> None:
        """Write a snapshot into a new or empty folder. Damage raises, after the rest is out."""
        if damaged := self._service.call(api.Export(id, os.path.abspath(folder))).damaged:
            raise Damaged(
                f"The stored copy of {name_list(damaged, 10)} is damaged. The rest was exported."
            )

    def relink(self, old_root: str | os.PathLike[str]) -> None:
        """Take over the history of the folder that this one was renamed or moved from."""
        self._service.call(api.Relink(os.path.abspath(old_root)))

    def status(self) -> api.ProjectStatus:
        """Return the project's coverage, open editors, engines and disk use."""
        return self._service.call(api.Status())

    def verify(self) -> api.Verified:
        """Read back every stored byte and check it."""
        return self._service.call(api.Verify())

    def cleanup(self, *, dry_run: bool = False) -> api.Cleaned:
        """Remove expired checkpoints and free their space."""
        return self._service.call(api.Cleanup(dry_run, copies=True))

    def _project_paths(self, typed: Sequence[str]) -> list[ProjectPath]:
        paths = [typed] if isinstance(typed, str) else typed
        return [project_path(self.root, path) for path in paths]


def _refuse_conflicts(restored: api.Restored, cause: str) -> None:
    if restored.conflicts:
        names = ", ".join(_name_conflict(restored, each.path) for each in restored.conflicts)
        raise MergeConflict(f"{cause}, so nothing changed: {names}.")


def _name_conflict(restored: api.Restored, path: ProjectPath) -> str:
    """Name a file that is in conflict, and its first clashes."""
    titles = [clash.title() for clash in restored.clashes.get(path, ())]
    if len(titles) > _MAX_CLASHES_NAMED:
        titles[_MAX_CLASHES_NAMED:] = [f"and {len(titles) - _MAX_CLASHES_NAMED:,} more"]
    return printable(f"{path} ({'; '.join(titles)})" if titles else path)
