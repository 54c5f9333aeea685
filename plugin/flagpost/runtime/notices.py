"""What a recovery did, kept until a request has passed it on to the user.

A recovery in the background, as when the service starts, has nobody to tell.
"""

from flagpost import api
from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.errors import StoreError
from flagpost.runtime.writer import Writer
from flagpost.store.catalog import Catalog

_KEY = "untold recoveries"


def untold(catalog: Catalog) -> list[str]:
    """Return the notices that no client has had yet."""
    return codec.loads_or(stored, list[str], []) if (stored := catalog.get(_KEY)) else []


def add(writer: Writer, text: str) -> None:
    """Keep a notice for the next request that has a listener."""
    add_to(writer.catalog, text)


def add_to(catalog: Catalog, text: str) -> None:
    """Keep a notice in a catalog that has no Writer yet, as it is being rebuilt."""
    catalog.set(_KEY, codec.dumps([*untold(catalog), text]))


def tell(writer: Writer, task: Task) -> None:
    """Pass the notices on, if the task has a listener, and forget them."""
    if task.has_listener and (texts := untold(writer.catalog)):
        for text in dict.fromkeys(texts):
            task.emit(api.Recovered(text))
        with log_and_continue("A recovery's notice will be repeated", StoreError):
            writer.catalog.run("delete from state where key = ?", _KEY)
