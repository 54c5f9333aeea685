"""The mention, on a restore's marker, of the user's own edits that it or its undoing took."""

from collections.abc import Sequence

from flagpost.base.paths import ProjectPath, name_list
from flagpost.store.catalog import Catalog
from flagpost.timeline import messages

# A mention is stored as a sentence, so its opening is what marks it.
_RESTORE, _UNDO = "This restore took ", "Undo replaced "
_KEPT = "Only the turns were undone. "


def note_restore(
    catalog: Catalog, marker: str, certain: Sequence[ProjectPath], possible: Sequence[ProjectPath]
) -> None:
    """Say on a marker that its restore took files with the user's edits, if it did."""
    if certain or possible:
        way_out = "Undo restore brings them back, and History keeps them."
        messages.mention(catalog, marker, [f"{_RESTORE}{_files(certain, possible)}. {way_out}"])


def note_kept(catalog: Catalog, marker: str, kept: Sequence[ProjectPath]) -> None:
    """Say on a marker which files Keep my edits left different from the checkpoint, if any."""
    if kept:
        messages.mention(catalog, marker, [f"{_KEPT}Your edits were kept in {name_list(kept)}."])


def note_undo(
    catalog: Catalog, marker: str, certain: Sequence[ProjectPath], possible: Sequence[ProjectPath]
) -> None:
    """Replace that mention, as those edits are back, with one of the edits that Undo took."""
    if row := messages.get(catalog, marker):
        mentions = [m for m in row.decode_mentions() if not m.startswith((_RESTORE, _KEPT))]
        if certain or possible:
            mentions.insert(0, f"{_UNDO}{_files(certain, possible)}. History keeps those edits.")
        messages.set_mentions(catalog, marker, mentions)


def is_about_edits(mention: str) -> bool:
    """Return whether a marker's mention is one of these."""
    return mention.startswith((_RESTORE, _UNDO, _KEPT))


def _files(certain: Sequence[ProjectPath], possible: Sequence[ProjectPath]) -> str:
    groups = ((certain, "with your edits"), (possible, "that may hold your edits"))
    return ", and ".join(
        f"{len(paths):,} {'file' if len(paths) == 1 else 'files'} {which} ({name_list(paths)})"
        for paths, which in groups
        if paths
    )
