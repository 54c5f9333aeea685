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


def _line(kept: SnapshotInfo) -> str:
    bulk = "damaged" if kept.files is None else wording.bulk(kept.files, kept.size or 0)
    start = f"{wording.short(kept.id)}  {wording.when(kept.created)}  {kept.kind:6}"
    return f"{start}  {bulk:22}  {' '.join(kept.label.split())}".rstrip()


def _object(kept: SnapshotInfo) -> dict[str, object]:
    return {
        "id": kept.id,
        "kind": kept.kind,
        "label": kept.label,
        "created": wording.timestamp(kept.created),
        "files": kept.files,
        "size": kept.size,
    }
