"""`flagpost log`."""

from pathlib import Path

import click

from flagpost.api import Log, Markdown
from flagpost.base.values import USER_KINDS, Marker, Message
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.cli.invocation import Invocation, shared_options
from flagpost.timeline.edit_mentions import is_about_edits

_TEXT_WIDTH = 100


@click.command("log")
@click.option("--search", metavar="TEXT", help="Only messages that hold each of these words.")
@click.option("--markdown", is_flag=True, help="Print the whole conversation as Markdown.")
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation, search: str | None, markdown: bool) -> None:
    """List your messages with their flags, oldest first."""
    console = invocation.console
    if not markdown:
        show_log(console, invocation.root(), invocation.conversation, search or "")
    elif search is None:
        text = call(invocation.root(), Markdown(invocation.conversation)).text
        console.document(text)
        console.data(markdown=text)
    else:
        raise click.UsageError("--markdown prints the whole conversation, so it takes no --search.")


def show_log(console: Console, root: Path, conversation: str | None, search: str = "") -> None:
    """Print a conversation's messages with their flags."""
    page = call(root, Log(conversation, flags=True, search=search))
    for message in page.messages:
        mentions = [*filter(is_about_edits, message.mentions)]
        mentions += (version.mention for version in message.earlier_versions)
        console.say(_line(message), *(f"{'':10}{mention}" for mention in mentions))
    if not page.messages and not console.json:
        console.note(
            "No message of this conversation matches."
            if search
            else "There are no messages yet. `flagpost checkpoint` takes a first checkpoint."
        )
    console.data(
        conversation=page.conversation,
        messages=[_object(message) for message in page.messages if message.kind in USER_KINDS],
        notices=[
            {"id": notice.id, "text": notice.text, "created": wording.timestamp(notice.created)}
            for notice in page.messages
            if notice.kind == "notice"
        ],
    )


def _line(message: Message) -> str:
    when = wording.local_time(message.created)
    if message.kind not in USER_KINDS:
        # No command takes these rows' IDs.
        summary = _describe_restore(message, message.marker) if message.marker else message.text
        return f"{'':8}  {when}  {message.kind:9}  {summary}"
    text = _shorten(message.text)
    if message.outcome not in (None, "finished"):
        text += f"  ({message.outcome})"
    if message.pinned:
        text += "  (pinned)"
    return f"{wording.short_id(message.id)}  {when}  {message.flag:9}  {text}"


def _shorten(text: str) -> str:
    text = " ".join(text.split()) or "(no text)"
    return text if len(text) <= _TEXT_WIDTH else text[: _TEXT_WIDTH - 3] + "..."


def _describe_restore(message: Message, marker: Marker) -> str:
    details = [f"{wording.count(message.counts.total, 'path')} put back"]
    if marker.messages:
        details.append(f"{wording.count(marker.messages, 'message')} archived")
    if marker.undo in ("available", "undone"):
        details.append("since undone" if marker.undo == "undone" else "can be undone")
    what = "Back to"
    if marker.one_turn:
        what = "Undid the turn" if marker.messages else "Undid part of the turn"
    return f"{what}: {_shorten(message.text)}  ({', '.join(details)})"


def _object(message: Message) -> dict[str, object]:
    return {
        "id": message.id,
        "text": message.text,
        "created": wording.timestamp(message.created),
        "flag": message.flag,
        "archived": message.archived,
        "kind": message.kind,
        "outcome": message.outcome,
        "pinned": message.pinned,
    }
