"""`flagpost check`."""

import click

from flagpost.api import Check, CheckLoad, TurnProblems
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, shared_options


@click.command("check")
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--turn", is_flag=True, help="List only what that message's turn broke.")
@click.option("--load", is_flag=True, help="Also have Godot load a copy. It needs consent.")
@shared_options()
@click.pass_obj
def command(invocation: Invocation, identifier: str | None, turn: bool, load: bool) -> Exit:
    """List broken references, in a checkpoint or on the disk now.

    It knows Godot and Unity projects. Without --load it runs none of their code.
    """
    if not turn:
        result = call(invocation.root(), CheckLoad(identifier) if load else Check(identifier))
    elif identifier is None:
        raise click.UsageError("--turn needs the ID of a message.")
    else:
        result = call(invocation.root(), TurnProblems(identifier, load))
    console = invocation.console
    console.say(*wording.problem_lines(result.problems))
    noun = "new problem" if turn else "problem"
    amount = f"no {noun}s" if result.ok else wording.count(len(result.problems), noun)
    console.say(f"Found {amount}.")
    console.data(ok=result.ok, problems=wording.problem_objects(result.problems))
    return Exit.DONE if result.ok else Exit.FAILED
