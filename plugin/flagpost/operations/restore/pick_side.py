"""Settling a document that has unsaved edits while its file has changed.

Either way the editor saves first, so both versions are in safety snapshots. Taking the disk's
side is then a restore of that one path.
"""

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.editors import reloads
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.restore import runner
from flagpost.restore.job import Job
from flagpost.restore.targets import OneFile
from flagpost.runtime import editor_sync
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.timeline import ids, messages, snapshots
from flagpost.workspace.plan import covers


def _add_notice(writer: Writer, mentions: list[str]) -> None:
    """Add what the save had to say as a notice, since no message stands for this request."""
    if mentions and (conversation := ids.conversation(writer.catalog, None)):
        text, now = "Settling a conflict changed more than that file.", writer.project.clock()
        messages.add(
            writer.catalog, ids.new_id(), conversation, "notice", text, now, mentions=mentions
        )


@operation
def pick_side(request: api.PickSide, project: OpenProject, task: Task) -> api.Done:
    """Keep the editor's version of a file in conflict, or the disk's."""
    path, activity = request.path, "a conflict is being settled"
    with marking_busy(project, activity, task), writing(project, activity, task) as writer:
        for editor in open_editors(project.root):
            if path not in reloads.run_pending(writer.catalog, project.root, editor, task):
                continue
            if not covers(project.current_view(task), path):
                raise FlagpostError(
                    f"No snapshot can hold {printable(path)}; save or close it in {editor.name}."
                )
            state = editor.unsaved(task, thorough=True)
            editor_sync.refuse_stale(editor, state.stale, [path])
            others = [other for other in state.unsaved if other != path]
            _add_notice(writer, editor_sync.save_in(writer, editor, [path], others))
            if request.keep == "disk" and (source := snapshots.newest(writer.catalog)):
                label = f"Your edits to {printable(path)}"
                runner.restore_files(
                    Job(target=OneFile(source, path), safety_label=label), None, writer
                )
            break
        editor_sync.reload(writer)
    return api.Done()
