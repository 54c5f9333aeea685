"""The log for bug reports: what failed, where in the code, and what the error said.

Prompts, file contents, paths and tokens stay out. So Flagpost's own errors keep only their fixed
words, Python's lose whatever they quote and any path, and what an assistant or another library says
is left out altogether.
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
from flagpost.errors import AssistantError, FlagpostError, cause
from flagpost.machine import home

_SIZE, _KEPT = 2**20, 2
_LONGEST_TEXT = 400
_QUOTED = re.compile(r"""(?<!\w)b?['"“].*['"”]""", re.DOTALL)  # from the first quote to the last
_FROM_PATH_ON = re.compile(r"(?<!\S)\S*[\\/].*")  # to the end, since a path may hold spaces
_QUOTE_ONLY_CODE = (AttributeError, ImportError, NameError, TypeError)
_SHORTEST_PHRASE = 6  # a shorter one could match inside a name


def _text(error: BaseException) -> str:
    """Return what an error said, as far as that is safe to log."""
    if isinstance(error, AssistantError):
        return ""
    if isinstance(error, FlagpostError):
        return _fixed_phrases(error)[:_LONGEST_TEXT]
    if type(error).__module__.partition(".")[0] not in sys.stdlib_module_names:
        return ""
    text = cause(error)
    if not isinstance(error, _QUOTE_ONLY_CODE):
        text = _QUOTED.sub("…", text)
    return _FROM_PATH_ON.sub("…", text.partition("\n")[0][:_LONGEST_TEXT])


def _fixed_phrases(error: FlagpostError) -> str:
    """Return an error's sentence with "…" for each part that was filled in.

    No pattern can tell where a name with spaces begins or ends. So only those phrases are kept
    that are string constants of the functions in the traceback.
    """
    sentence = str(error)
    phrases = {
        constant
        for frame, _ in traceback.walk_tb(error.__traceback__)
        for constant in frame.f_code.co_consts
        if isinstance(constant, str)
        and len(constant) >= _SHORTEST_PHRASE
        and " " in constant
        and constant in sentence
    }
    if not phrases:
        return ""
    pattern = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    pieces = filter(None, re.split(f"({pattern})", sentence))
    return "".join(piece if piece in phrases else "…" for piece in pieces)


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
