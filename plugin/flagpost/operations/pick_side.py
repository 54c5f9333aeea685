"""Settling a document that has unsaved edits while its file has changed.

Either way the editor saves first, so both versions are in safety snapshots. Taking the disk's
side is then a restore of that one path.
"""

from flagpost import api
from flagpost.editors import reloads
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.operations import documents, rewind
from flagpost.operations.dispatch import operation
from flagpost.operations.open_project import OpenProject
from flagpost.operations.writer import Writer
from flagpost.operations.writing import occupying, writing
from flagpost.paths import shown
from flagpost.task import Task
from flagpost.timeline import ids, messages, snapshots
from flagpost.workspace.plan import covers


def _tell(writer: Writer, mentions: list[str]) -> None:
    """No message stands for this request, so what it has to say becomes a notice."""
    if mentions and (conversation := ids.conversation(writer.catalog, None)):
        text, now = "Settling a conflict changed more than that file.", writer.project.clock()
        messages.add(
            writer.catalog, ids.new_id(), conversation, "notice", text, now, mentions=mentions
        )


@operation
def pick_side(request: api.PickSide, project: OpenProject, task: Task) -> api.Done:
    path, activity = request.path, "a conflict is being settled"
    with occupying(project, activity, task), writing(project, activity, task) as writer:
        for editor in open_editors(project.root):
            if path not in reloads.pay(writer.catalog, project.root, editor, task):
                continue
            if not covers(project.look(task), path):
                raise FlagpostError(
                    f"No snapshot can hold {shown(path)}; save or close it in {editor.name}."
                )
            state = editor.unsaved(task, thorough=True)
            documents.refuse_stale(editor, state.stale, [path])
            others = [other for other in state.unsaved if other != path]
            _tell(writer, documents.save_in(writer, editor, [path], others))
            if request.keep == "disk" and (source := snapshots.newest(writer.catalog)):
                back = rewind.Rewind(source, f"Your edits to {shown(path)}", [path])
                rewind.restore_files(back, source, None, writer)
            break
        documents.reload(writer)
    return api.Done()
