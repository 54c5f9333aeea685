"""Going on past an error, with a record of it in the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from flagpost.errors import Busy, Cancelled

log = logging.getLogger("flagpost")
log.addHandler(logging.NullHandler())  # or a host that keeps no log would have it printed


@contextmanager
def log_and_continue(failure: str, *errors: type[Exception]) -> Iterator[None]:
    """Swallow these errors and log them. `failure` is a fixed sentence, with no user's text.

    A busy project and a cancelled request are no faults, so they are not logged.
    """
    try:
        yield
    except errors as error:
        if not isinstance(error, Busy | Cancelled):
            log.warning(failure, exc_info=error)
