"""Listing, renaming, deleting, forking and saving conversations."""

from pathlib import Path

from flagpost import api
from flagpost.base.task import Task
from flagpost.errors import Busy, FlagpostError
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import conversations, ids, markdown, messages, transcript

_ACTIVITY = "a conversation is being changed"


def _existing(project: OpenProject, typed: str | None) -> str:
    if conversation := ids.conversation(project.catalog, typed):
        return conversation
    raise FlagpostError("That conversation has no messages yet.")


@operation
def list_conversations(
    request: api.Conversations, project: OpenProject, task: Task
) -> api.ConversationList:
    return api.ConversationList(conversations.list_all(project.catalog))


@operation
def rename(request: api.RenameConversation, project: OpenProject, task: Task) -> api.Done:
    conversation = _existing(project, request.conversation)
    if not request.title.strip():
        raise FlagpostError("A conversation's title cannot be empty.")
    with writing(project, _ACTIVITY, task) as writer:
        conversations.rename(writer.catalog, conversation, request.title, project.clock())
    return api.Done()


@operation
def delete(request: api.DeleteConversation, project: OpenProject, task: Task) -> api.Done:
    conversation = _existing(project, request.conversation)
    with writing(project, _ACTIVITY, task) as writer:
        if any(row.conversation == conversation for row in messages.running(writer.catalog)):
            raise Busy("A turn is running in that conversation; stop it first.")
        conversations.delete(writer.catalog, [conversation])
    return api.Done()


@operation
def fork(request: api.Fork, project: OpenProject, task: Task) -> api.Forked:
    point = ids.point(project.catalog, request.id)
    with writing(project, _ACTIVITY, task) as writer:
        at = messages.get(writer.catalog, point.id)
        if at is None or at.archived_by:
            what = "is archived" if at else "is a snapshot and not a message"
            raise FlagpostError(f"{point.id[:8]} {what}, so there is nothing to fork at.")
        if any(
            r.conversation == at.conversation and r < at for r in messages.running(writer.catalog)
        ):
            raise Busy("An earlier turn of that conversation is still running; let it end first.")
        return api.Forked(conversations.fork(writer.catalog, at, project.clock()), at.text)


@operation
def as_markdown(request: api.Markdown, project: OpenProject, task: Task) -> api.Text:
    catalog, conversation = project.catalog, _existing(project, request.conversation)
    rows = transcript.window(catalog, conversation, None, None, None).rows
    text = markdown.document(
        conversations.title(catalog, conversation),
        ((transcript.message(catalog, row), messages.changes(catalog, row.id)) for row in rows),
    )
    if request.file is None:
        return api.Text(text)
    Path(request.file).write_text(text, "utf-8", "backslashreplace")
    return api.Text("")
