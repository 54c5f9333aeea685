"""The log for bug reports: what failed, where in the code, and what the error said.

Prompts, file contents and tokens stay out. So an error's text loses whatever it quotes and the
folders of any path, and what an assistant or another library says is left out altogether.
"""

import io
import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler
from pathlib import Path

from flagpost.base.logged import log
from flagpost.errors import AssistantError, cause
from flagpost.machine import home

_SIZE, _KEPT = 2**20, 2
_LONGEST_TEXT = 400
_QUOTED = re.compile(r"""(?<!\w)b?['"“].*['"”]""", re.DOTALL)  # from the first quote to the last
_FOLDERS = re.compile(r"(?<!\S)\S*[\\/]")
_QUOTE_ONLY_CODE = (AttributeError, ImportError, NameError, TypeError)


def _text(error: BaseException) -> str:
    """Return what an error said, as far as that is safe to log."""
    package = type(error).__module__.partition(".")[0]
    if isinstance(error, AssistantError) or package not in {"flagpost", *sys.stdlib_module_names}:
        return ""
    text = cause(error)
    if not isinstance(error, _QUOTE_ONLY_CODE):
        text = _QUOTED.sub("…", text)
    if isinstance(error, OSError) and error.filename:
        text += f": {error.filename}"
    return _FOLDERS.sub("…/", text.partition("\n")[0][:_LONGEST_TEXT])


def _trace(error: BaseException) -> Iterator[str]:
    """Yield the lines of a traceback, with the error's cause first."""
    if error.__cause__:
        yield from _trace(error.__cause__)
    for frame, line in traceback.walk_tb(error.__traceback__):
        yield f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
    yield f"  {type(error).__name__}: {_text(error)}".rstrip(": ")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        what = record.msg if record.name == log.name else f"{record.name} in {record.module}"
        lines = [f"{self.formatTime(record)} {record.levelname} process {record.process}: {what}"]
        if record.exc_info and record.exc_info[1]:
            lines += _trace(record.exc_info[1])
        return "\n".join(lines)


class _Handler(RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        home.private_folder("logs")  # only now, so that a command that logs nothing leaves no trace
        return super()._open()


def log_file(program: str) -> Path:
    """Return where the command, the service or the window keeps its log."""
    return home.data_folder() / "logs" / f"{program}.log"


def keep_log(program: str) -> None:
    """Send this process's log to a file. Never call it in a host, whose logging is its own."""
    handler = _Handler(log_file(program), "a", _SIZE, _KEPT, "utf-8", True, "backslashreplace")
    handler.setFormatter(_Formatter())
    logging.getLogger().addHandler(handler)
    logging.raiseExceptions = False  # or a full disk would print the record whole
    threading.excepthook = lambda failed: log.error("A thread failed", exc_info=failed.exc_value)
