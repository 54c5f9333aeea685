"""Telling whether another process still runs."""

import psutil


def is_alive(process: psutil.Process | int, *, if_denied: bool) -> bool:
    """Return whether a process still runs, or `if_denied` if the system will not say.

    A zombie does not run, though `pid_exists` is true of it. Given a `Process` and not an id, a
    later process with the same id does not count.
    """
    try:
        if isinstance(process, int):
            process = psutil.Process(process)
        elif not process.is_running():
            return False
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.AccessDenied:
        return if_denied
    except psutil.Error:
        return False
