"""`flagpost relink`."""

import click

from flagpost.api import Relink
from flagpost.base.paths import shell_quote
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, former_root, shared_options


@click.command("relink")
@click.argument("old_root", metavar="OLD_DIR", type=former_root)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, old_root: str) -> None:
    """Give a renamed or moved project its history back."""
    root = invocation.root()
    aside = call(root, Relink(old_root)).set_aside
    invocation.console.say(f"The history of {old_root} now belongs to {root}")
    if aside:
        invocation.console.say(
            "The history that this folder had begun is kept apart. To go back to it, or delete it:",
            f"  flagpost relink {shell_quote(aside)}",
            f"  flagpost forget {shell_quote(aside)}",
        )
    invocation.console.data(root=str(root), old_root=old_root, set_aside=aside)
