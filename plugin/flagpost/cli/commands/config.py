"""`flagpost config`."""

import click

from flagpost.api import Losses, PreviewPreferences, Projects, SetPreferences
from flagpost.base.values import Value
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options
from flagpost.machine import preferences


@click.group("config", no_args_is_help=False)
@shared_options()
def command() -> None:
    """Read and change preferences."""


@command.command("get")
@click.argument("key", required=False)
@click.option("--project", is_flag=True, help="Apply this project's overrides, as -C does.")
@shared_options()
@click.pass_obj
def get(invocation: Invocation, key: str | None, project: bool) -> None:
    """Print a preference, or all of them. With -C, that project's overrides apply."""
    console = invocation.console
    values = preferences.load(invocation.root() if project or invocation.folder else None).as_dict()
    if key is None:
        console.say(*(f"{name} = {_format_value(value)}" for name, value in values.items()))
        console.data(values=values)
    else:
        preferences.check_key(key)
        console.say(_format_value(values[key]))
        console.data(key=key, value=values[key])


# A VALUE of -1 is a bad value, not an unknown option.
@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("text", metavar="VALUE")
@click.option("--project", is_flag=True, help="Override it for this project only.")
@shared_options()
@click.pass_obj
def set_(invocation: Invocation, key: str, text: str, project: bool) -> None:
    """Change a preference, for every project. A new store.location moves the histories."""
    _change(invocation, key, preferences.parse(key, text), project=project)


@command.command("unset")
@click.argument("key")
@click.option("--project", is_flag=True, help="Remove this project's override only.")
@shared_options()
@click.pass_obj
def unset(invocation: Invocation, key: str, project: bool) -> None:
    """Put a preference back to its default."""
    _change(invocation, key, None, project=project)


def _change(invocation: Invocation, key: str, value: Value | None, *, project: bool) -> None:
    root = invocation.root() if project else None
    change = SetPreferences(overrides={key: value}) if project else SetPreferences({key: value})
    losses = Losses()
    if key in preferences.LIMITS:
        losses = call(root, PreviewPreferences(change.values, change.overrides))
    if project:
        now = call(root, change).values[key]
        invocation.console.say(f"{key} = {_format_value(now)} in {root}")
    else:
        now = call(None, change).machine[key]
        invocation.console.say(f"{key} = {_format_value(now)}")
    if key == "store.location":
        roots = [known.root for known in call(None, Projects()).projects]
        invocation.console.note(*wording.section("Histories there", roots))
    if losses.projects:
        invocation.console.note(_describe(losses))
    invocation.console.data(key=key, value=now)


def _describe(losses: Losses) -> str:
    counts = (
        (losses.checkpoints, "checkpoint"),
        (losses.safety_snapshots, "safety snapshot"),
        (losses.conversations, "idle conversation"),
    )
    lost = " and ".join(wording.count(number, noun) for number, noun in counts if number)
    return (
        f"With this, cleanup will remove {lost} in {wording.count(losses.projects, 'project')}, "
        "for good. Nothing has gone yet: change it back, or keep some with `flagpost pin`."
    )


def _format_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
