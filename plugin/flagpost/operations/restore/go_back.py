"""Going back to just before a message, or to a snapshot of History."""

from flagpost import api
from flagpost.agents import AGENTS, Agent
from flagpost.base.task import Task
from flagpost.base.values import Mode, Skipped
from flagpost.changes.moves import is_within, with_related_paths
from flagpost.errors import FlagpostError
from flagpost.restore import runner
from flagpost.restore.keep_my_edits import keeping_edits
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store.catalog import Catalog
from flagpost.store.files import Put
from flagpost.store.trees import View
from flagpost.timeline import archive, briefing, ids, leases, messages
from flagpost.timeline.messages import Row
from flagpost.workspace.plan import Plan, encode_steps, plan


def _from_history(request: api.Restore, point: ids.Point) -> bool:
    """A pinned checkpoint stands on its own, also when its message is archived or elsewhere."""
    if not (point.message and point.snapshot and point.snapshot.pinned and request.mode == "files"):
        return False
    return bool(point.message.archived_by or request.conversation)


def _own_rewind(agent: Agent, catalog: Catalog, archived: Row) -> str:
    """An agent in a terminal cannot be made to forget."""
    clause = "where conversation = ? and position >= ? and kind = 'prompt' and archived_by is null"
    prompts = messages.select(
        catalog, f"{clause} order by position limit 1", archived.conversation, archived.position
    )
    return (
        f"{agent.title} still remembers the undone turns. To make it forget, {agent.rewind} there, "
        f"pick “{messages.summary((prompts or [archived])[0].text)}”, "
        "and rewind only the conversation."
    )


class _Restore(runner.Rewind):
    def __init__(self, request: api.Restore, project: OpenProject) -> None:
        catalog = project.catalog
        point = ids.point(catalog, request.id)
        self._target = target = None if _from_history(request, point) else point.message
        self._mode: Mode = request.mode if target and not request.paths else "files"
        self._request = request
        if request.paths and request.keep_my_edits:
            raise FlagpostError("Either revert chosen files or keep your edits, one at a time.")
        if request.mode == "conversation" and (request.paths or request.keep_my_edits):
            raise FlagpostError(
                "Rewinding only the conversation changes no file, so none can be chosen."
            )
        if target and target.archived_by:
            raise FlagpostError(
                f"Message {point.id[:8]} is archived, so it cannot be restored; "
                "use Undo restore, or a safety snapshot from History."
            )
        if not target and request.mode == "conversation":
            raise FlagpostError(f"{point.id[:8]} is a snapshot, and has no conversation to rewind.")
        self._name = target.text if target else point.required_snapshot().label
        archived = target if self._mode != "files" else None
        conversation = (
            target.conversation if target else ids.conversation(catalog, request.conversation)
        )
        super().__init__(
            source=None if self._mode == "conversation" else point.required_snapshot(),
            label=f"Before restoring: {self._name or point.id[:8]}",
            conversation=conversation or ids.new_id(),
            messages=archive.count_from(catalog, archived) if archived else 0,
            text=archived.text if archived else "",
        )
        agent = AGENTS.get(leases.terminal_of(catalog, self.conversation) or "")
        self._advice = [_own_rewind(agent, catalog, archived)] if agent and archived else []

    def plan(self, project: OpenProject, now: View, then: View, put: Put, task: Task) -> Plan:
        request = self._request
        assert self.source, "only a restore of files is planned"
        # The engine would only make these sidecars again, perhaps with other ids, so they stay.
        sidecars = project.sidecars(self.source, now)
        whole = sidecars.without_regenerated(plan(now, then), unless=set(request.paths))
        if request.paths:
            chosen, asked = with_related_paths(whole.steps, request.paths), set(request.paths)
            left_alone = [each for each in whole.left_alone if is_within(each.path, asked)]
            return Plan([step for step in whole.steps if step.path in chosen], left_alone)
        if not request.keep_my_edits:
            return whole
        target, keeping = keeping_edits(project, self.source, now, request.sides, put, task)
        self.conflicts = [Skipped(*each) for each in sorted(keeping.conflicts.items())]
        self.merged = sorted(keeping.merged)
        self.undecided = any(each.path not in request.sides for each in self.conflicts)
        return Plan(sidecars.without_regenerated(plan(now, target)).steps, whole.left_alone)

    def reminders(self) -> list[str]:
        return self._advice

    def commit(self, writer: Writer, plan: Plan, safety: str | None) -> str:
        marker, catalog, now = ids.new_id(), writer.catalog, writer.project.clock()
        messages.add(catalog, marker, self.conversation, "restore", self._name, now)
        messages.set_changes(catalog, marker, plan.changes())
        steps = encode_steps(plan.steps)
        archive.record_restore(
            catalog, marker, self.conversation, self._target, self._mode, safety, steps
        )
        self._tell_assistant(catalog, plan)
        messages.mention(catalog, marker, self._advice)
        super().commit(writer, plan, safety)
        return marker

    def _tell_assistant(self, catalog: Catalog, plan: Plan) -> None:
        """One that Flagpost drives forgets archived turns, so for it `both` needs no telling."""
        told = []
        if self._advice:
            told.append(
                f"The user took back their last {self.messages} message(s); disregard them."
            )
        if plan.steps and (self._advice or self._mode == "files" or self._request.keep_my_edits):
            told.append(f"The user restored earlier files: {briefing.change_list(plan.changes())}.")
        elif self._mode == "conversation":
            told.append("The conversation was rewound, but the files were kept as they were.")
        if told:
            briefing.add(catalog, self.conversation, " ".join(told))


@operation
def restore(request: api.Restore, project: OpenProject, task: Task) -> api.Restored:
    checked = _Restore(request, project)
    if request.dry_run:
        return runner.preview(checked, project, task)
    activity = "a restore is running"
    with marking_busy(project, activity, task), writing(project, activity, task) as writer:
        return runner.perform(_Restore(request, project), request.consent, writer)
