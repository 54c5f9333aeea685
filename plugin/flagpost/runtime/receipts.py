"""The receipt of the latest request that changed the project's files.

A client whose service dies gets no answer. Its call had a ticket, by which it asks the next service
how that call ended. With no receipt for the ticket, the call changed no file.
"""

from msgspec import Struct
from msgspec.structs import replace

from flagpost import api
from flagpost.base import codec
from flagpost.store.catalog import Catalog
from flagpost.timeline import messages

_KEY = "receipt"


class _Receipt(Struct, frozen=True):
    ticket: str
    result: api.Restored | api.Sent | None = None
    text_of: str | None = None  # a message's text is kept only in the message, and goes with it


def write(
    catalog: Catalog,
    ticket: str,
    result: api.Restored | api.Sent | None,
    marker: str | None = None,
) -> None:
    """Record that a restore is done or a turn begins, or with None that files were left changed."""
    if not ticket:
        return
    text_of = None
    if isinstance(result, api.Restored) and result.text:
        result, text_of = replace(result, text=""), marker
    with catalog.transaction(durable=False):  # a power cut ends the client too
        catalog.set(_KEY, codec.dumps(_Receipt(ticket, result, text_of)))


def outcome(catalog: Catalog, ticket: str) -> api.CallOutcome:
    """Return how the call with this ticket ended. Any crash must have been recovered from."""
    receipt = codec.loads_or(catalog.get(_KEY), _Receipt, _Receipt(""))
    if not ticket or receipt.ticket != ticket:
        return api.CallOutcome(changed=False)
    result = receipt.result
    if isinstance(result, api.Sent):
        row = messages.get(catalog, result.id)
        if row and row.outcome in ("finished", "stopped"):
            changes, mentions = messages.changes(catalog, row.id), row.decode_mentions()
            result = replace(result, outcome=row.outcome, changes=changes, mentions=mentions)
        else:
            result = None
    elif result and receipt.text_of and (marker := messages.get(catalog, receipt.text_of)):
        result = replace(result, text=marker.text)
    return api.CallOutcome(changed=True, result=result)
