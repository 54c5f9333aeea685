"""`flagpost conversations`."""

from pathlib import Path

import click

from flagpost.api import Conversations, DeleteConversation, Log, RenameConversation
from flagpost.base.values import Conversation
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.errors import FlagpostError


@click.group("conversations", invoke_without_command=True)
@shared_options()
@click.pass_context
def command(context: click.Context) -> None:
    """List, rename or delete conversations."""
    if context.invoked_subcommand:
        return
    invocation: Invocation = context.obj
    console = invocation.console
    conversations = call(invocation.root(), Conversations()).conversations
    console.say(*map(_line, conversations))
    if not conversations and not console.json:
        console.note("There are no conversations yet. `flagpost checkpoint` starts one.")
    console.data(conversations=list(map(_object, conversations)))


@command.command()
@click.argument("identifier", metavar="ID", type=non_empty)
@click.argument("title")
@shared_options()
@click.pass_obj
def rename(invocation: Invocation, identifier: str, title: str) -> None:
    """Change a conversation's title."""
    root = invocation.root()
    call(root, RenameConversation(identifier, title))
    renamed = _find_conversation(root, identifier)
    invocation.console.say(f"Renamed {wording.short_id(renamed.id)} to: {renamed.title}")
    invocation.console.data(conversation=renamed.id, title=renamed.title)


@command.command()
@click.argument("identifier", metavar="ID", type=non_empty)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@shared_options()
@click.pass_obj
def delete(invocation: Invocation, identifier: str, yes: bool) -> None:
    """Delete a conversation. No file of the project changes."""
    console = invocation.console
    root = invocation.root()
    conversation = _find_conversation(root, identifier)
    if not yes:
        plan = [
            _line(conversation),
            "Its messages and checkpoints will go for good. "
            "Pinned checkpoints and safety snapshots stay in History.",
        ]
        console.confirm(plan, "Delete this conversation?", has_dry_run=False)
    call(root, DeleteConversation(conversation.id))
    console.say(f"Deleted {wording.short_id(conversation.id)}: {_title(conversation)}")
    console.data(conversation=conversation.id, title=conversation.title)


def _find_conversation(root: Path, identifier: str) -> Conversation:
    full_id = call(root, Log(identifier, limit=1)).conversation
    for conversation in call(root, Conversations()).conversations:
        if conversation.id == full_id:
            return conversation
    raise FlagpostError(
        f"There is no conversation {identifier!r}; `flagpost conversations` lists them."
    )


def _title(conversation: Conversation) -> str:
    return conversation.title or "Untitled"


def _line(conversation: Conversation) -> str:
    line = (
        f"{wording.short_id(conversation.id)}  {wording.local_time(conversation.updated)}  "
        f"{wording.count(conversation.messages, 'message'):14}  {_title(conversation)}"
    )
    return f"{line}  (running)" if conversation.running else line


def _object(conversation: Conversation) -> dict[str, object]:
    return {
        "id": conversation.id,
        "title": conversation.title,
        "created": wording.timestamp(conversation.created),
        "updated": wording.timestamp(conversation.updated),
        "messages": conversation.messages,
        "forked_from": conversation.forked_from,
        "running": conversation.running,
    }
