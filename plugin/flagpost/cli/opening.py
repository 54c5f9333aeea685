"""What the user is told or asked before a project's first snapshot."""

from pathlib import Path

from flagpost.api import Covered, KnownProject, Prepare, Relink, Survey
from flagpost.base.paths import shell_quote
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.cli.invocation import Invocation
from flagpost.errors import Cancelled, FlagpostError

_FOLDERS_LISTED = 10


def prepare_first_snapshot(invocation: Invocation, root: Path) -> None:
    """Before a first snapshot, offer a moved project its history, and warn of a large one.

    Returns if the snapshot may go ahead, as it always may when there is nobody to ask.
    """
    try:
        survey = call(root, Survey())
    except Cancelled:
        raise
    except (FlagpostError, OSError):
        return  # The checkpoint reports this itself, and `send --anyway` must get past it.
    # With nobody to ask, the first write follows a rename or makes the offer itself.
    offered = survey.moved_from if invocation.console.can_ask() else []
    if _offer_to_relink(invocation, root, offered):
        return
    if survey.large:
        _announce_size(invocation.console, survey.large)
    if offered:
        call(root, Prepare(new_history=True))


def relink_offer(invocation: Invocation, root: Path, histories: list[KnownProject]) -> list[str]:
    """Return the lines that say how to bring each of these histories to this folder."""
    lines = []
    for known in histories:
        lines += [
            f"{known.root} is gone, and its history ({wording.size(known.size)}) may be this "
            "folder's. To bring it here:",
            f"  flagpost relink {shell_quote(known.root)}"
            + (f" -C {shell_quote(str(root))}" if invocation.folder else ""),
        ]
    return lines


def _offer_to_relink(invocation: Invocation, root: Path, histories: list[KnownProject]) -> bool:
    """Offer each history in turn, and return whether one was relinked."""
    console = invocation.console
    for known in histories:
        console.note(*relink_offer(invocation, root, [known]))
        if console.ask_yes_no("Relink it now?"):
            call(root, Relink(known.root))
            console.note("Relinked.")
            return True
    return False


def _announce_size(console: Console, covered: Covered) -> None:
    folders = wording.folder_lines([folder for folder in covered.biggest if not folder.excluded])
    notice = [
        f"The first snapshot covers {wording.files_and_size(covered.files, covered.size)}. "
        f"The history's disk has {wording.size(covered.free)} free.",
        *wording.section("Biggest folders", folders, _FOLDERS_LISTED),
        "To leave a folder out: flagpost coverage --exclude FOLDER",
    ]
    if console.can_ask():
        console.confirm(notice, "Take the snapshot?")
    else:
        console.note(*notice)
