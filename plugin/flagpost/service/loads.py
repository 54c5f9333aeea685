"""Having Godot load the result of each turn, in the background."""

import threading

from flagpost.base.logged import log
from flagpost.base.task import Task
from flagpost.errors import Cancelled, FlagpostError
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import messages, snapshots
from flagpost.trials import godot, loading

_MOST_TURNS = 10  # of a longer queue, the oldest are passed over
_RECENT = 3600  # seconds; giving consent checks the turns that ended within them
_ENDED = (
    f"where kind in {messages.USER_KINDS_SQL} and added + modified + deleted > 0"
    " and (select created from snapshots where id = messages.result) > ?"
    " order by position desc limit ?"
)


class Loads:
    """Finds the turns that were not loaded yet, and loads them. It takes no lock of the project."""

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self._state = project.load_check
        self._tried: set[tuple[str | None, str | None]] = set()  # checkpoints with their results
        self._settings: object = None

    def claim(self) -> threading.Event | None:
        """Return the event that cancels a `run` which is due now, if one is.

        Withdrawn consent stops a run, and another Godot is given the turns that got no verdict.
        """
        settings = self._project.preferences().godot
        if not settings.consent:
            self._state.stop()
        if self._state.cancel:
            return None
        if settings != self._settings:
            self._settings = settings
            self._tried.clear()
            self._state.failure = ""
        if settings.consent and self._waiting():
            self._state.cancel = threading.Event()
        return self._state.cancel

    def run(self, cancel: threading.Event) -> None:
        """Load the waiting turns, the oldest first. Cancelling passes over all of them."""
        try:
            for turn in self._waiting():
                self._tried.add((turn.checkpoint, turn.result))
                if not cancel.is_set():
                    self._load(turn, Task(cancel=cancel))
        finally:
            self._state.cancel = None

    def _waiting(self) -> list[messages.Row]:
        project = self._project
        turns = messages.select(project.catalog, _ENDED, project.clock() - _RECENT, _MOST_TURNS)
        return [turn for turn in turns[::-1] if (turn.checkpoint, turn.result) not in self._tried]

    def _load(self, turn: messages.Row, task: Task) -> None:
        project = self._project
        try:
            first = snapshots.get(project.catalog, turn.checkpoint)
            last = snapshots.get(project.catalog, turn.result)
            if first and last:
                before, after = (project.store.view(each.manifest) for each in (first, last))
                if godot.folders(after) and loading.of_turn(project, before, after) is None:
                    loading.check_turn(project, before, after, task)
            self._state.failure = ""
        except Cancelled:
            pass  # the user asked for it, or the service is stopping
        except (FlagpostError, OSError) as error:
            log.warning("A turn was not loaded", exc_info=error)
            self._state.failure = str(error)
        self._state.turns += 1
