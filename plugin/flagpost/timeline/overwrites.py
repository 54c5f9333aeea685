"""The mentions of files that an editor's save overwrote, which lead to their earlier versions."""

import re
from collections.abc import Iterable

from flagpost.base.values import EarlierVersion
from flagpost.store.catalog import Catalog

UNLISTED = "was changed by a save in {editor}, which had not listed it as unsaved"
CHANGED_ON_DISK = "was changed on disk, and then saved over by {editor}"

# A mention is stored as a sentence, so the sentence is also the record.
_SENTENCE = re.compile(r"(.+?) was changed .+\. The earlier version is in snapshot ([0-9a-f]{8})\.")


def sentence(names: str, how: str, editor: str, safety: str) -> str:
    """Return the mention of an overwrite. `how` is UNLISTED or CHANGED_ON_DISK."""
    return f"{names} {how.format(editor=editor)}. The earlier version is in snapshot {safety[:8]}."


def earlier_versions(catalog: Catalog, mentions: Iterable[str]) -> list[EarlierVersion]:
    """Return the versions that these mentions lead to, where the snapshots have not expired."""
    sql = "select id from snapshots where id >= ?1 and id < ?1 || '~' and kind = 'safety'"
    return [
        EarlierVersion(mention, safety, match[1])
        for mention in mentions
        if (match := _SENTENCE.fullmatch(mention))
        for safety in catalog.column(sql, match[2])
    ]
