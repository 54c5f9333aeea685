"""`flagpost projects`."""

import click
from msgspec.structs import asdict

from flagpost.api import Projects
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options


@click.command("projects")
@shared_options()
@click.pass_obj
def command(invocation: Invocation) -> None:
    """List every project that has a history, the largest first."""
    console = invocation.console
    projects = call(None, Projects()).projects
    for known in projects:
        missing = "  (missing)" if known.missing else ""
        console.say(f"{wording.size(known.size):>9}  {known.root}{missing}")
        if known.copies:
            console.say(f"{'':9}  and {wording.size(known.copies)} of scratch copies")
        if known.problem:
            console.say(f"{'':9}  The last cleanup failed: {known.problem}")
    if any(known.missing for known in projects) and not console.json:
        console.note("For a missing one, `flagpost status -C DIR` says how to get its files back.")
    if not projects and not console.json:
        console.note("No project has a history yet. `flagpost checkpoint` starts one.")
    console.data(projects=list(map(asdict, projects)))
