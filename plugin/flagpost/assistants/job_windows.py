"""A Windows job: it holds a process with all its descendants, and ends them if we die."""

import ctypes
import sys
from ctypes.wintypes import DWORD, HANDLE

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = _KERNEL.OpenProcess.restype = HANDLE
_SET_QUOTA_AND_TERMINATE = 0x101
_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
_PROCESS_IDS = 3
_MAX_MEMBERS = 4096


class _BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", DWORD * 2),
    )


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("basic", _BasicLimits),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _Members(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", ctypes.c_size_t * _MAX_MEMBERS))


def _raise_if_failed(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    """A job object that holds this process, and all that it starts from now on."""

    def __init__(self, pid: int) -> None:
        self._handle = HANDLE(_raise_if_failed(_KERNEL.CreateJobObjectW(None, None)))
        process = HANDLE(_KERNEL.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        try:
            self._set_limits(_KILL_ON_CLOSE)
            _raise_if_failed(_KERNEL.AssignProcessToJobObject(self._handle, process))
        except OSError:
            _KERNEL.CloseHandle(self._handle)
            raise
        finally:
            _KERNEL.CloseHandle(process)

    def _set_limits(self, flags: int) -> None:
        limits = _Limits(_BasicLimits(flags=flags))
        _raise_if_failed(
            _KERNEL.SetInformationJobObject(
                self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )

    def members(self) -> list[int]:
        found = _Members()
        _KERNEL.QueryInformationJobObject(
            self._handle, _PROCESS_IDS, ctypes.byref(found), ctypes.sizeof(found), None
        )
        return list(found.ids[: found.listed])

    def terminate(self) -> None:
        _KERNEL.TerminateJobObject(self._handle, 1)

    def release(self) -> None:
        """Let whatever still runs live on."""
        self._set_limits(0)
        _KERNEL.CloseHandle(self._handle)
