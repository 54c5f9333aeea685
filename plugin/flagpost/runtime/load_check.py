"""The state of the background check that a turn's result still loads."""

import threading


class LoadCheck:
    """What the service is loading now, and how the last load went."""

    def __init__(self) -> None:
        self.cancel: threading.Event | None = None  # None while nothing is being loaded
        self.failure = ""  # why the last turn got no verdict
        self.turns = 0  # how many were tried

    def stop(self) -> None:
        if cancel := self.cancel:
            cancel.set()

    def state(self) -> tuple[bool, int, str]:
        """Return a value that differs whenever windows have something new to show."""
        return self.cancel is not None, self.turns, self.failure
