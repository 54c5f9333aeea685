"""Reading a conversation, and its flags."""

from collections.abc import Sequence

import msgspec

from flagpost import api
from flagpost.base.task import Task
from flagpost.base.values import Flag
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import flags, ids, messages, transcript
from flagpost.timeline.messages import Brief, Row


def _flags(rows: Sequence[Row | Brief], project: OpenProject, task: Task) -> dict[str, Flag]:
    return flags.decide(
        project.store,
        project.root,
        rows,
        busy=project.is_busy(),
        scan=lambda: project.current_view(task),
        unsaved=lambda: project.unsaved(task),
        witnesses=project.flag_witnesses,
    )


@operation
def log(request: api.Log, project: OpenProject, task: Task) -> api.Page:
    """Return a page of a conversation, with the running turn's reply so far."""
    catalog, turn = project.catalog, project.turn
    conversation = ids.conversation(catalog, request.conversation)
    window = transcript.window(
        catalog, conversation, request.before, request.after, request.limit, request.search
    )
    states = _flags(window.rows, project, task) if request.flags else {}
    page = [transcript.message(catalog, row, states.get(row.id)) for row in window.rows]
    for index, message in enumerate(page):
        if turn and message.id == turn.reply.id:
            page[index] = msgspec.structs.replace(message, reply=turn.reply.parts())
    return api.Page(conversation, page, window.earlier, window.later)


@operation
def flag_states(request: api.Flags, project: OpenProject, task: Task) -> api.FlagStates:
    """Return the flags of some messages, as the disk and the editors are now."""
    rows = messages.briefs(project.catalog, request.ids)
    return api.FlagStates(_flags(rows, project, task))


@operation
def changes_of(request: api.ChangesOf, project: OpenProject, task: Task) -> api.Changes:
    """Return all that a turn or a restore changed."""
    return api.Changes(messages.changes(project.catalog, request.id))
