"""Spreading file work over threads. Hashing, compression and the disk all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# One more than the cores, to fill the time that a thread waits for the disk.
_WORKERS = min((os.cpu_count() or 1) + 1, 8)


def for_each(items: Iterable[T], work: Callable[[T], None], *, threads: bool) -> None:
    """Call `work` on every item, on several threads if asked. The first error ends it.

    Unlike an executor's map, it makes no future for each item.
    """
    queue = deque(items)

    def drain() -> None:
        while True:
            try:
                item = queue.popleft()
            except IndexError:  # nothing is left
                return
            try:
                work(item)
            except BaseException:
                queue.clear()
                raise

    if not threads or len(queue) < 2:
        drain()
        return
    with ThreadPoolExecutor(_WORKERS - 1) as pool:
        others = [pool.submit(drain) for _ in range(_WORKERS - 1)]
        drain()
        for other in others:
            other.result()
