"""What a process keeps of a project between requests."""

import contextlib
import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from flagpost.agents import TERMINAL_AGENTS
from flagpost.assistants.reply import Reply
from flagpost.base.paths import ProjectPath
from flagpost.base.processes import is_alive
from flagpost.base.task import Task
from flagpost.editors.client import STATUS_TIMEOUT, open_editors
from flagpost.editors.protocol import Unsaved
from flagpost.errors import Busy, EditorError
from flagpost.machine import home, preferences, registry
from flagpost.machine.registry import Record
from flagpost.runtime.load_check import LoadCheck
from flagpost.runtime.locks import Lock
from flagpost.store.catalog import Catalog
from flagpost.store.store import Store
from flagpost.store.trees import View
from flagpost.timeline import leases
from flagpost.timeline.flags import Witness
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.dirty_paths import DirtyPaths
from flagpost.workspace.scanner import Scanner

if TYPE_CHECKING:
    from flagpost.assistants.acp_agent import AcpAgent


class Turn(NamedTuple):
    """The turn that this process is running."""

    reply: Reply
    stop: threading.Event


class Locks(NamedTuple):
    """A project's two locks."""

    writer: Lock  # held for each write to the store or the project
    activity: Lock  # held for the whole of a turn or a restore, and taken before the other

    @staticmethod
    @functools.cache
    def _named(folder: Path, project_id: str) -> "Locks":
        return Locks(Lock(project_id), Lock(f"{project_id}-activity"))

    @staticmethod
    def of(project_id: str) -> "Locks":
        """Return a project's locks: the same objects for all in this process."""
        return Locks._named(home.data_folder(), project_id)


def _catalog_of(record: Record | None) -> tuple[str, int] | None:
    return (record.store, record.catalog) if record else None


class OpenProject:
    """A project's store, scanner and running assistant.

    Until its first write a project has an empty store, and leaves no trace on the machine.
    """

    def __init__(self, root: Path, clock: Callable[[], float]) -> None:
        self.root = root
        self.clock = clock
        self.is_resident = False  # in a service, which can go on working after it has answered
        self.trash_waits = False  # a restore has left its removed files for the service to trash
        self.turn: Turn | None = None
        self.load_check = LoadCheck()
        self.agent: AcpAgent | None = None
        self.agent_lock = threading.Lock()
        self.record: Record | None = None
        self._guard = threading.RLock()
        self.dirty_paths = DirtyPaths()
        self.guids: dict[bytes, str] = {}  # by the digest of their .meta file
        self.summaries: dict[tuple[ProjectPath, bytes, bytes], str] = {}  # by a scene's two digests
        self.flag_witnesses: dict[bytes, Witness] = {}  # by manifest
        self.store = Store(None)
        self.scanner = Scanner(root, self.store, self.preferences, self.dirty_paths)

    @property
    def catalog(self) -> Catalog:
        return self.store.catalog

    def attach(self) -> None:
        """Open the store that the registry names now. Another process may have made or moved it."""
        with self._guard:
            record = self.record and registry.read(self.record.id)
            if not (record and self.record and record.root == self.record.root):
                record = registry.find(self.root)
            if _catalog_of(record) == _catalog_of(self.record):
                self.record = record
                self.catalog.share_if_room()
                self.catalog.recheck_format()
                return
            store = Store(Path(record.store), record.catalog) if record else Store(None)
            try:
                if record and store.catalog.needs_migration:
                    with Locks.of(record.id).writer.held("setting up", Task(), 30):
                        store.migrate()
            except BaseException:
                store.close()
                raise
            self._close_store()
            scanner = Scanner(self.root, store, self.preferences, self.dirty_paths)
            self.record, self.store, self.scanner = record, store, scanner

    def close(self) -> None:
        self.end_agent()
        self._close_store()

    def end_agent(self) -> None:
        agent, self.agent = self.agent, None
        if agent:
            agent.close()

    def _close_store(self) -> None:
        if self.store.exists:  # requests that began on the empty store may still be reading it
            self.store.close()

    def locks(self) -> Locks:
        """Return the project's locks, and register it if it is new."""
        with self._guard:
            record = self.record or registry.add(self.root)
            self.attach()
            return Locks.of(record.id)

    def is_activity_locked(self) -> bool:
        return self.record is not None and Locks.of(self.record.id).activity.is_held()

    def is_busy(self) -> bool:
        """Return whether a turn or a restore is running, in any process."""
        return bool(self.live_leases()) or self.is_activity_locked()

    def live_leases(self) -> list[leases.Lease]:
        """Return the leases of the turns that hooks or scripts began, and that may still run."""

        def is_live(lease: leases.Lease) -> bool:
            if lease.pid is not None:
                return is_alive(lease.pid, if_denied=True)
            return abs(self.clock() - lease.began) < leases.LEASE_SECONDS

        return list(filter(is_live, leases.held(self.catalog)))

    def working_outside(self) -> str | None:
        """Return the name of an assistant that is working outside Flagpost, if any."""
        names = (lease.assistant for lease in self.live_leases())
        return next(
            (TERMINAL_AGENTS[name].title if name in TERMINAL_AGENTS else name for name in names),
            None,
        )

    def refuse_while_working_outside(self) -> None:
        if name := self.working_outside():
            raise Busy(
                f"{name} is working in this project. If you have stopped it, "
                "say so with `flagpost stop`, or on a flag in the panel."
            )

    def preferences(self) -> preferences.Preferences:
        return preferences.load(self.root)

    def check_preferences(self) -> None:
        """Raise if the preferences cannot be read, so that work fails before it has begun."""
        self.preferences()

    def current_view(self, task: Task, *, thorough: bool = False) -> View:
        """Hash the disk as it is now, and store nothing. `thorough` trusts no watcher."""
        return self.scanner.current_view(task, thorough=thorough)

    def sidecars(
        self, first: Snapshot, last: Snapshot | View, *, in_turn: bool = False
    ) -> Sidecars:
        return Sidecars(self.store, self.root, first, last, in_turn=in_turn)

    def editor_states(self, task: Task, *, thorough: bool = False) -> list[Unsaved]:
        """Ask each editor about its documents, for display. One that fails is skipped."""
        states = []
        for editor in open_editors(self.root):
            with contextlib.suppress(EditorError):  # it is busy or closing; `status` says so
                states.append(
                    editor.unsaved(task, None if thorough else STATUS_TIMEOUT, thorough=thorough)
                )
        return states

    def unsaved(self, task: Task, *, thorough: bool = False) -> list[ProjectPath]:
        """Return the paths that have unsaved edits in any editor."""
        states = self.editor_states(task, thorough=thorough)
        return sorted({path for state in states for path in state.unsaved})
