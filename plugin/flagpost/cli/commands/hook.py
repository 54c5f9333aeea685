"""`flagpost hook`."""

import click


@click.command("hook")
@click.argument("agent")
def command(agent: str) -> int:
    """What an assistant's prompt hook runs; `setup` installs it.

    The event on standard input names the project.
    """
    from flagpost.hook.main import run

    return run([agent])
