"""The user as the judge: the game starts in a copy, and runs until they answer."""

import contextlib

from flagpost import api
from flagpost.base.task import Task
from flagpost.bisect.judges import Finding, Judge, last_lines
from flagpost.errors import Cancelled, FlagpostError
from flagpost.runtime.tree_reader import TreeReader
from flagpost.timeline import ids
from flagpost.trials import copies, godot, running

_POLL = 0.05


class _Question(Task):
    """Waiting for one answer. As a task it is cancelled by that answer, or with its search."""

    def __init__(self, search: Task) -> None:
        super().__init__()
        self.id = ids.new_id()
        self.answer: api.GiveVerdict | None = None
        self._search = search

    def check(self) -> None:
        self._search.check()
        super().check()


_open: dict[str, _Question] = {}


def answer(given: api.GiveVerdict) -> None:
    """Pass an answer to the search that waits for it."""
    question = _open.pop(given.question, None)
    if question is None:
        raise FlagpostError("The search no longer waits for that answer.")
    question.answer = given
    question.cancel.set()


def by_asking(game: str | None, task: Task) -> Judge:
    """Return a judge that asks the task's listener. With no game, the copy is theirs to open."""

    def judge(reader: TreeReader) -> Finding:
        folder = game if game in godot.folders(reader.view) else None
        command = [] if folder is None else godot.command(reader.project)
        with copies.lend(reader.project, reader.view, task, "search") as copy:
            if folder is not None:
                godot.import_assets(command, copy, folder, task, low_priority=False)
                command = [*command, "--path", str(copy.folder / folder)]
            while True:
                verdict = _ask(command, copy, task).verdict
                if verdict != "again":
                    return Finding(verdict)

    return judge


def _ask(game: list[str], copy: copies.Copy, task: Task) -> api.GiveVerdict:
    """Start the game, if there is a command for it, and return the answer."""
    question = _Question(task)
    _open[question.id] = question
    folder = str(copy.folder)
    try:
        task.emit(api.VerdictWanted(question.id, folder, "running" if game else "none"))
        if game:
            with contextlib.suppress(Cancelled):  # by the answer, or else it is raised again below
                status, output, _ = running.run(game, copy, question, low_priority=False)
                failure = last_lines(output) if status else ""
                task.emit(api.VerdictWanted(question.id, folder, "ended", failure))
        while question.answer is None:
            task.check()
            question.cancel.wait(_POLL)
        return question.answer
    finally:
        _open.pop(question.id, None)
