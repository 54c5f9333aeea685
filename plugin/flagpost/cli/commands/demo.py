"""`flagpost demo`."""

import click

from flagpost.cli import window
from flagpost.cli.invocation import Exit, Invocation, shared_options
from flagpost.setup import demo


@click.command("demo")
@shared_options()
@click.pass_obj
def command(invocation: Invocation) -> int:
    """Try Flagpost on a fresh copy of the sample game.

    With no display, the same steps run in the terminal.
    """
    console = invocation.console
    root = demo.fresh_copy()
    console.say(f"Your copy of the sample game is in {root}")
    if obstacle := window.why_unavailable():
        from flagpost.cli.demo_tour import tour

        console.say(obstacle, "The demo will take its steps here in the terminal.")
        tour(console, root)
        console.data(root=str(root))
        return Exit.DONE
    console.data(root=str(root))
    return window.show(root, "--demo")
