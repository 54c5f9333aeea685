"""Reporting what the user saves, so that a running turn is not taken for its author."""

from collections import deque

from flagpost.api import RecordSave
from flagpost.base.logged import log
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge


class OwnSaves:
    """Sends saves one at a time, since each follows from the one before."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._waiting: deque[RecordSave] = deque()

    def report(self, save: RecordSave) -> None:
        self._waiting.append(save)
        if len(self._waiting) == 1:
            self._bridge.call(save, self._send_next, self._on_failed)

    def _send_next(self, _answer: object) -> None:
        self._waiting.popleft()
        if self._waiting:
            self._bridge.call(self._waiting[0], self._send_next, self._on_failed)

    def _on_failed(self, error: FlagpostError) -> None:
        # The file is saved all the same, and counts as the turn's, as another editor's would.
        log.warning("A save was not recorded as the user's: %s", error)
        self._send_next(error)
