"""`flagpost history`."""

import click

from flagpost.api import History, SnapshotInfo
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options


@click.command("history")
@shared_options()
@click.pass_obj
def command(invocation: Invocation) -> None:
    """List safety snapshots and pinned checkpoints, newest first.

    diff, export and restore --mode files take their IDs.
    """
    console = invocation.console
    snapshots = call(invocation.root(), History()).snapshots
    console.say(*map(_line, snapshots))
    if not snapshots and not console.json:
        console.note("History is empty. `flagpost checkpoint --pin` keeps a checkpoint here.")
    console.data(snapshots=list(map(_object, snapshots)))


def _line(snapshot: SnapshotInfo) -> str:
    content = (
        "damaged"
        if snapshot.files is None
        else wording.files_and_size(snapshot.files, snapshot.size or 0)
    )
    created = wording.local_time(snapshot.created)
    start = f"{wording.short_id(snapshot.id)}  {created}  {snapshot.kind:6}"
    return f"{start}  {content:22}  {' '.join(snapshot.label.split())}".rstrip()


def _object(snapshot: SnapshotInfo) -> dict[str, object]:
    return {
        "id": snapshot.id,
        "kind": snapshot.kind,
        "label": snapshot.label,
        "created": wording.timestamp(snapshot.created),
        "files": snapshot.files,
        "size": snapshot.size,
    }
