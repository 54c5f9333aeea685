"""Text that one run of the hook leaves for another, in a file of the data folder."""

import contextlib
import json
import os
import time

from flagpost.machine import data_path

_KEPT_SECONDS = 24 * 3600  # for what no run came to take


def _file(key: tuple[str, ...]) -> str:
    import hashlib

    folder = os.path.join(data_path.data_path(), "handover")
    os.makedirs(folder, data_path.private_mode(), exist_ok=True)
    with contextlib.suppress(OSError):  # another run is tidying too
        for entry in list(os.scandir(folder)):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.remove(entry)
    return os.path.join(folder, hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32])


def leave(text: str, *key: str) -> None:
    """Keep this text under a key, in place of any that was there."""
    with open(_file(key), "w", encoding="utf-8", errors="replace") as file:
        file.write(text)


def take(*key: str) -> str:
    """Return the text under a key, if there is any, and forget it."""
    try:
        with open(name := _file(key), encoding="utf-8", errors="replace") as file:
            text = file.read()
        os.remove(name)
    except OSError:  # nothing was left
        return ""
    return text


def is_second(*key: str) -> bool:
    """Return whether this is the second of two runs with this key, which may be simultaneous."""
    try:
        open(_file(key), "x").close()
    except FileExistsError:
        take(*key)
        return True
    except OSError:  # two checkpoints are better than none
        pass
    return False
