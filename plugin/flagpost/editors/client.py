"""Finding the editors that have a project open, and calling them."""

import contextlib
import os
import socket
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import psutil
from msgspec import Struct, structs

from flagpost.base import codec, dial
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.processes import is_alive
from flagpost.base.task import Task
from flagpost.editors.protocol import MAX_LINE, PROTOCOL, Announcement, Reloaded, Saved, Unsaved
from flagpost.errors import EditorError, cause
from flagpost.machine import home

T = TypeVar("T")

# Seconds. Saving a large scene and reimporting are slow; answering a question is not.
STATUS_TIMEOUT = 1.0  # for a status display, which must not wait
ANSWER_TIMEOUT = 10.0
WORK_TIMEOUT = 120.0
_RECONNECT_FACTOR = 6  # times ANSWER_TIMEOUT, for an editor that has stopped listening
_POLL = 0.1


class _Answer(Struct):
    """The fields that every answer has."""

    ok: bool
    error: str = "it gave no reason"
    notes: list[str] = []


class _EditorExited(Exception):
    """The editor ended before it could be called."""


class Editor:
    """An open editor, and the calls that can be made on it.

    Paths here are the project's. On the wire they are relative to the editor's own root.
    """

    def __init__(self, file: Path, announcement: Announcement, project: Path) -> None:
        self.id = file.stem
        self.name = printable(announcement.name)
        self.engine = announcement.engine
        self.pid = announcement.pid
        self.notes: list[str] = []  # what it said that it cannot do, in its answers so far
        self.root = Path(os.path.realpath(announcement.root))
        self._file = file
        self._announcement = announcement
        self._project = project
        self._never_saved: set[str] = set()  # in the editor's own spelling

    def is_running(self) -> bool:
        """Return whether the process that made the announcement still runs.

        A process that began after the announcement only has the editor's old process id. But
        setting the clock shifts a process's start, so listening on the announced port counts too.
        """
        try:
            process = psutil.Process(self._announcement.pid)
            if process.create_time() < self._file.stat().st_mtime + 5:
                return is_alive(process.pid, if_denied=True)
            return self._is_listening(process)
        except (psutil.NoSuchProcess, FileNotFoundError, ValueError, OverflowError):
            return False
        except psutil.AccessDenied:
            return True

    def _is_listening(self, process: psutil.Process) -> bool:
        try:
            sockets = process.net_connections("tcp4")
        except psutil.AccessDenied:  # another user's
            return False
        own = (psutil.CONN_LISTEN, ("127.0.0.1", self._announcement.port))
        return any((each.status, each.laddr) == own for each in sockets)

    def announced_at(self) -> float:
        return self._file.stat().st_mtime

    def started_at(self) -> float:
        try:
            return psutil.Process(self._announcement.pid).create_time()
        except psutil.Error:  # it has just ended, or is another user's
            return self.announced_at()

    def overlaps(self) -> bool:
        """Return whether the editor's root holds the project, or is inside it."""
        return self.root.is_relative_to(self._project) or self._project.is_relative_to(self.root)

    def _to_project_paths(self, paths: Iterable[str]) -> list[ProjectPath]:
        """Convert the editor's paths, leaving out those that are outside the project."""
        located = (Path(os.path.normpath(self.root / path)) for path in paths if path)
        inside = (path for path in located if self._project in path.parents)
        return [path.relative_to(self._project).as_posix() for path in inside]

    def _to_editor_paths(self, paths: Iterable[ProjectPath]) -> list[str]:
        if self.root == self._project:
            return list(paths)
        return [Path(os.path.relpath(self._project / p, self.root)).as_posix() for p in paths]

    def unsaved(
        self, task: Task, seconds: float | None = None, *, thorough: bool = False
    ) -> Unsaved:
        """Ask about the open documents.

        A `thorough` check is slow, and finds edits with no undo.
        """
        call = {"op": "unsaved", "thorough": True} if thorough else {"op": "unsaved"}
        seconds = seconds or (WORK_TIMEOUT if thorough else ANSWER_TIMEOUT)
        try:
            state = self._call(call, Unsaved, "list its documents", seconds, task)
        except _EditorExited:
            return Unsaved([])
        if thorough:  # it has the whole truth, and may have brought stale documents up to date
            self._never_saved.clear()
        self._never_saved.update(
            path for path in state.unsaved if not self._to_project_paths([path])
        )
        self._never_saved.update(state.stale)
        stale = {
            project_path: printable(reason[:500])
            for path, reason in state.stale.items()
            for project_path in self._to_project_paths([path])
        }
        return structs.replace(state, unsaved=self._to_project_paths(state.unsaved), stale=stale)

    def save_all(self, skip: Iterable[ProjectPath], task: Task) -> list[ProjectPath]:
        """Have it save, and return the files in which it replaced another program's change.

        Call `unsaved` first: what that found stale or outside the project is skipped too.
        """
        call = {
            "op": "save_all",
            "skip": sorted(self._never_saved.union(self._to_editor_paths(skip))),
        }
        try:
            return self._to_project_paths(
                self._call(call, Saved, "save", WORK_TIMEOUT, task).overwrote
            )
        except _EditorExited:
            raise EditorError(f"{self.name} closed while it was asked to save.") from None

    def hold(self, task: Task) -> None:
        """Have it neither save nor react to the disk until `reload`."""
        with contextlib.suppress(_EditorExited):  # then it has nothing to hold
            self._call({"op": "hold"}, _Answer, "get ready for the restore", ANSWER_TIMEOUT, task)

    def reload(
        self, changed: Iterable[ProjectPath], removed: Iterable[ProjectPath], task: Task
    ) -> list[ProjectPath]:
        """Have it reload and close documents, and return those it kept for their unsaved edits."""
        call = {
            "op": "reload",
            "changed": self._to_editor_paths(changed),
            "removed": self._to_editor_paths(removed),
        }
        try:
            return self._to_project_paths(
                self._call(call, Reloaded, "reload", WORK_TIMEOUT, task).conflicts
            )
        except _EditorExited:
            return []

    def _call(
        self,
        call: Mapping[str, object],
        answer_type: type[T],
        verb: str,
        seconds: float,
        task: Task,
    ) -> T:
        """Make one call and return its answer. `verb` completes "could not" in an error."""
        if self._announcement.protocol != PROTOCOL:
            raise EditorError(f"{self.name} has the add-on of a newer Flagpost; upgrade Flagpost.")
        request = codec.dumps({"token": self._announcement.token, **call}) + b"\n"
        try:
            # Only listing is safe to repeat.
            exchange = self._exchange_or_repeat if call["op"] == "unsaved" else self._exchange
            line = exchange(request, seconds, task)
            if (answer := codec.loads(line, _Answer)).ok:
                self.notes += (
                    f"{self.name}: {printable(note[:500])}" for note in answer.notes[:10]
                )
                return codec.loads(line, answer_type)
            reason = printable(answer.error[:1000]).rstrip(".")
        except TimeoutError:
            unit = "second" if seconds == 1 else "seconds"
            reason = f"it did not answer within {seconds:.0f} {unit}"
        except ValueError:
            reason = "its answer made no sense"
        except OSError as error:
            reason = cause(error)
        raise EditorError(f"{self.name} could not {verb}: {reason}.")

    def _exchange_or_repeat(self, request: bytes, seconds: float, task: Task) -> bytes:
        """Ask again if the editor drops the connection, as it does when it reloads its scripts."""
        try:
            return self._exchange(request, seconds, task)
        except (ConnectionResetError, ConnectionAbortedError, BrokenPipeError) as dropped:
            try:
                return self._exchange(request, seconds, task)
            except _EditorExited:  # it crashed in the call
                raise dropped from None

    def _exchange(self, request: bytes, seconds: float, task: Task) -> bytes:
        """Send one line, and return the line that answers it."""
        # Recompiling a large project's scripts takes far longer than answering does.
        connect_within = seconds if seconds < ANSWER_TIMEOUT else _RECONNECT_FACTOR * ANSWER_TIMEOUT
        with self._connect(connect_within, task) as connection:
            deadline = time.monotonic() + seconds
            line = bytearray()
            connection.sendall(request)
            connection.settimeout(_POLL)
            while time.monotonic() < deadline and len(line) < MAX_LINE:
                task.advance(0)
                try:
                    piece = connection.recv(2**16)
                except TimeoutError:  # only to check for a cancellation
                    continue
                line += piece
                if not piece and not line:
                    raise ConnectionResetError("it closed the connection without an answer")
                if not piece or b"\n" in piece:
                    return bytes(line.partition(b"\n")[0])
        if len(line) >= MAX_LINE:
            raise ValueError("the answer is too long")
        raise TimeoutError

    def _connect(self, seconds: float, task: Task) -> socket.socket:
        """Connect, retrying since an editor that is reloading its scripts stops listening."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                return dial.connect(self._announcement.port, seconds)
            except ConnectionRefusedError:
                if not self.is_running():
                    raise _EditorExited from None
                if time.monotonic() > deadline:
                    raise ConnectionError(
                        f"it was not listening for {seconds:.0f} seconds"
                    ) from None
            task.advance(0)
            time.sleep(_POLL)
            self._announcement = _read_announcement(self._file) or self._announcement


def _read_announcement(file: Path) -> Announcement | None:
    try:
        announcement = codec.loads(file.read_bytes(), Announcement)
    except (OSError, ValueError):  # it is being written or removed
        return None
    valid = 0 < announcement.port < 2**16 and "\0" not in announcement.root
    return announcement if valid and os.path.isabs(announcement.root) else None


def open_editors(root: Path) -> list[Editor]:
    """Return the editors that have this project open, and remove the announcements of dead ones."""
    editors = []
    for file in sorted((home.data_folder() / "editors").glob("*.json")):
        if announcement := _read_announcement(file):
            editor = Editor(file, announcement, root)
            if not editor.is_running():
                with contextlib.suppress(OSError):  # another process may be removing it too
                    file.unlink()
            elif editor.overlaps():
                editors.append(editor)
    return editors
