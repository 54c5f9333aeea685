"""`flagpost versions`."""

import click

from flagpost.api import DeletedFiles, FileVersion, Versions
from flagpost.base.paths import printable, shell_quote
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.workspace.roots import project_path

_PROMPT_WIDTH = 60


@click.command("versions")
@click.argument("path", metavar="PATH", type=non_empty, required=False)
@click.option(
    "--deleted", is_flag=True, help="List deleted files, or those with PATH in their name."
)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, path: str | None, deleted: bool) -> None:
    """List each change to a file, oldest first, through its moves.

    diff, export and restore --path take their IDs.
    """
    console, root = invocation.console, invocation.root()
    if deleted:
        versions = call(root, DeletedFiles(path or "")).versions
    elif path:
        versions = call(root, Versions(project_path(root, path))).versions
    else:
        raise click.UsageError("Name a file, or list the deleted ones with --deleted.")
    console.say(*map(_line, versions))
    console.data(versions=list(map(_object, versions)))
    if not console.json:
        console.note(*_advice(versions, deleted))


def _line(version: FileVersion) -> str:
    created = wording.local_time(version.created)
    start = f"{wording.short_id(version.id)}  {created}  {version.kind:8}  {version.origin:7}"
    name = " -> ".join(filter(None, [version.moved_from, version.path]))
    prompt = " ".join(version.prompt.split())[:_PROMPT_WIDTH]
    return f"{start}  {printable(name)}  {prompt}".rstrip()


def _advice(versions: list[FileVersion], deleted: bool) -> list[str]:
    """Say how to bring a deleted file back, since its own row's snapshot does not have it."""
    if not versions:
        return ["No deleted file was found."]
    last = versions[-1]
    if deleted and len(versions) > 1:
        return ["`flagpost versions PATH` says how to bring one back."]
    if last.kind != "deleted" or not last.previous:
        return []
    arguments = f"{wording.short_id(last.previous)} --path {shell_quote(last.path)}"
    return [f"To bring it back: flagpost restore {arguments}"]


def _object(version: FileVersion) -> dict[str, object]:
    return {
        "id": version.id,
        "path": version.path,
        "kind": version.kind,
        "origin": version.origin,
        "created": wording.timestamp(version.created),
    }
