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


def _find_conversation(project: OpenProject, typed: str | None) -> str:
    if conversation := ids.conversation(project.catalog, typed):
        return conversation
    raise FlagpostError("That conversation has no messages yet.")


@operation
def list_conversations(
    request: api.Conversations, project: OpenProject, task: Task
) -> api.ConversationList:
    """List the project's conversations, the latest first."""
    return api.ConversationList(conversations.list_all(project.catalog))


@operation
def rename(request: api.RenameConversation, project: OpenProject, task: Task) -> api.Done:
    """Give a conversation a new title."""
    conversation = _find_conversation(project, request.conversation)
    if not request.title.strip():
        raise FlagpostError("A conversation's title cannot be empty.")
    with writing(project, _ACTIVITY, task) as writer:
        conversations.rename(writer.catalog, conversation, request.title, project.clock())
    return api.Done()


@operation
def delete(request: api.DeleteConversation, project: OpenProject, task: Task) -> api.Done:
    """Delete a conversation, unless a turn is running in it."""
    conversation = _find_conversation(project, request.conversation)
    with writing(project, _ACTIVITY, task) as writer:
        if any(row.conversation == conversation for row in messages.running(writer.catalog)):
            raise Busy("A turn is running in that conversation; stop it first.")
        conversations.delete(writer.catalog, [conversation])
    return api.Done()


@operation
def fork(request: api.Fork, project: OpenProject, task: Task) -> api.Forked:
    """Start a conversation with the messages before one."""
    point = ids.point(project.catalog, request.id)
    with writing(project, _ACTIVITY, task) as writer:
        message = messages.get(writer.catalog, point.id)
        if message is None or message.archived_by:
            what = "is archived" if message else "is a snapshot and not a message"
            raise FlagpostError(f"{point.id[:8]} {what}, so there is nothing to fork at.")
        running = [r for r in messages.running(writer.catalog) if r.position < message.position]
        if any(row.conversation == message.conversation for row in running):
            raise Busy("An earlier turn of that conversation is still running; let it end first.")
        return api.Forked(
            conversations.fork(writer.catalog, message, project.clock()), message.text
        )


@operation
def as_markdown(request: api.Markdown, project: OpenProject, task: Task) -> api.Text:
    """Return a conversation as Markdown, or write that to a file."""
    catalog, conversation = project.catalog, _find_conversation(project, request.conversation)
    rows = transcript.window(catalog, conversation, None, None, None).rows
    text = markdown.document(
        conversations.title(catalog, conversation),
        ((transcript.message(catalog, row), messages.changes(catalog, row.id)) for row in rows),
    )
    if request.file is None:
        return api.Text(text)
    Path(request.file).write_text(text, "utf-8", "backslashreplace")
    return api.Text("")
