"""`flagpost checkpoint`."""

import click

from flagpost.api import Checkpoint
from flagpost.cli import opening, wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, shared_options


@click.command("checkpoint")
@click.option("-m", "--message", "text", metavar="TEXT", default="", help="The note's text.")
@click.option("--pin", is_flag=True, help="Keep it in History, so that it never expires.")
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation, text: str, pin: bool) -> Exit:
    """Save open editors, snapshot the project and add a note."""
    console = invocation.console
    root = invocation.root()
    opening.prepare_first_snapshot(invocation, root)
    sent = call(root, Checkpoint(text, invocation.conversation, pin))
    console.note(*sent.mentions, *wording.section("Skipped", wording.skipped_lines(sent.skipped)))
    kind = "Pinned checkpoint" if pin else "Checkpoint"
    console.say(f"{kind} {wording.short_id(sent.id)} taken of {root}")
    console.data(
        id=sent.id,
        conversation=sent.conversation,
        skipped=wording.skipped_objects(sent.skipped),
        mentions=sent.mentions,
    )
    return Exit.SKIPPED if sent.skipped else Exit.DONE
