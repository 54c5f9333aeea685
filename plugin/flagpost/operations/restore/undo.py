"""Undoing a restore: its messages come back, and just the paths that it changed."""

from flagpost import api
from flagpost.base.paths import ProjectPath, name_list
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.restore import runner
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store.files import Put
from flagpost.store.trees import View
from flagpost.timeline import archive, briefing, ids, snapshots
from flagpost.workspace.plan import Plan, Step, decode_steps


class _Undo(runner.Rewind):
    def __init__(self, request: api.UndoRestore, project: OpenProject) -> None:
        catalog = project.catalog
        restore = archive.newest_undoable(catalog, ids.conversation(catalog, request.conversation))
        if restore is None:
            raise FlagpostError(
                "This conversation has no restore to undo; Undo lasts until its next turn, "
                "and History keeps the files after that."
            )
        self._restore = restore
        self._regenerated: set[ProjectPath] = set()  # as of the last plan
        self._left = {step.path: step.after for step in decode_steps(restore.steps)}
        source = snapshots.get(catalog, restore.safety) if self._left else None
        if self._left and not source:
            raise FlagpostError(
                "The safety snapshot of that restore is lost, so it cannot be undone."
            )
        label = "Before undoing a restore"
        super().__init__(source, label, self._left.keys(), restore.conversation, restore.messages)

    def plan(self, project: OpenProject, now: View, then: View, put: Put, task: Task) -> Plan:
        self._regenerated = {
            path
            for result in self._results(project)
            for path in project.sidecars(result, now).regenerated(self._left)
        }
        return super().plan(project, now, then, put, task)

    def _results(self, project: OpenProject) -> list[snapshots.Snapshot]:
        """The snapshot that followed the restore, if one was taken."""
        clause = "where kind = 'restored' and predecessor = ?"
        return snapshots.select(project.catalog, clause, self._restore.safety)

    def warnings(self, project: OpenProject, plan: Plan, unsaved: list[ProjectPath]) -> list[str]:
        edited = {path for path in unsaved if path in self._left}
        # What Flagpost set up or the engine made again after the restore is no edit of the user's.
        results = self._results(project)
        for step in plan.steps:
            if step.path in self._regenerated:
                continue
            if any(project.store.view(r.manifest).entry(step.path) == step.before for r in results):
                continue
            left = Step(step.path, step.before, self._left.get(step.path))
            if (left.displaces or left.places) and left.before != left.after:
                edited.add(step.path)
        found = super().warnings(project, plan, unsaved)
        if not edited:
            return found
        return [
            *found,
            f"Edited since the restore: {name_list(edited, 10)}. "
            "Undo replaces those edits, and keeps them in History.",
        ]

    def commit(self, writer: Writer, plan: Plan, safety: str | None) -> None:
        archive.record_undo(writer.catalog, self._restore, writer.project.clock())
        files = f" Changed again: {briefing.change_list(plan.changes())}." if plan.steps else ""
        told = f"The user undid their last restore, so the earlier messages count again.{files}"
        briefing.add(writer.catalog, self.conversation, told)
        super().commit(writer, plan, safety)


@operation
def undo_restore(request: api.UndoRestore, project: OpenProject, task: Task) -> api.Restored:
    checked = _Undo(request, project)
    if request.dry_run:
        return runner.preview(checked, project, task)
    activity = "a restore is being undone"
    with marking_busy(project, activity, task), writing(project, activity, task) as writer:
        return runner.perform(_Undo(request, project), request.consent, writer)
