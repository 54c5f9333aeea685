"""Storing much at once: other threads store batches of objects, while more are read."""

import os
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from flagpost.store.packer import NORMAL, Batch, Packer
from flagpost.store.packs import digest_of

_BATCH_SIZE = 2 * 2**20
_BATCH_OBJECTS = 500  # each is a variable of one query
_WORKERS = min(os.cpu_count() or 1, 4)


@contextmanager
def batching(packer: Packer) -> Iterator["Batches"]:
    """Yield batches, all of which the packer has taken once the block has succeeded."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        batches = Batches(packer, pool)
        yield batches
        batches.finish()


class Batches:
    """Takes objects like a Packer, from any thread. A failed write is raised by a later call."""

    def __init__(self, packer: Packer, pool: ThreadPoolExecutor) -> None:
        self._packer, self._pool = packer, pool
        self._lock = threading.Lock()
        self._batch: Batch = {}
        self._size = 0
        self._running: deque[Future[None]] = deque()

    def put(self, data: bytes | memoryview, *, level: int = NORMAL) -> bytes:
        """Store an object unless the store has it, and return its digest."""
        digest = digest_of(data)
        with self._lock:
            self._batch[digest] = (bytes(data), level)  # the chunker reuses its buffer
            self._size += len(data)
            if self._size >= _BATCH_SIZE or len(self._batch) >= _BATCH_OBJECTS:
                self._submit(most_running=_WORKERS)
        return digest

    def finish(self) -> None:
        """Wait until the packer has every object."""
        self._submit(most_running=0)

    def _submit(self, most_running: int) -> None:
        self._running.append(self._pool.submit(self._packer.put_all, self._batch))
        self._batch, self._size = {}, 0
        while len(self._running) > most_running:
            self._running.popleft().result()
