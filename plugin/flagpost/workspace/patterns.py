"""Matching gitignore patterns the way that Git's own walk does.

pathspec also matches whatever lies inside a matching folder, so that `!art/` would bring back all
below it, and `raw/**` would exclude `raw` itself. Here a pattern is held against one entry only.
"""

import functools
import re
import sys
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_CASE = re.IGNORECASE if sys.platform in ("win32", "darwin") else re.NOFLAG


class _Pattern(NamedTuple):
    """One compiled line. `excludes` is False for a line that begins with "!"."""

    regex: re.Pattern[str]
    folders_only: bool
    excludes: bool


@functools.lru_cache(maxsize=4096)
def _compile(line: str) -> _Pattern | None:
    """Compile one line, or return None if it is not a valid pattern."""
    line = re.sub(r"(?<!\\) +$", "", line)
    body = line.removeprefix("!").removesuffix("/")
    # pathspec gives a closing star a regular expression that stops short of the name.
    body = re.sub(r"(^|/)\*\*$", r"\1**/?*", re.sub(r"(^|/)\*$", r"\1?*", body))
    if body.startswith(("!", "#")):
        body = "\\" + body
    try:
        regex = GitIgnoreSpecPattern(body).regex
    except (ValueError, re.error):
        return None
    if regex is None:
        return None
    # Without its last part, which is what would let it run on past a slash.
    source = regex.pattern.removesuffix("(?:(?P<ps_d>/)|$)")
    source = re.sub(r"(?<!\\)\[\^(?!/\])", "(?!/)[^", source)  # and [!a] is never a slash
    return _Pattern(re.compile(source, re.DOTALL | _CASE), line.endswith("/"), line[0] != "!")


def is_valid(line: str) -> bool:
    """Return whether a line can be used as a pattern."""
    return _compile(line) is not None


@functools.lru_cache(maxsize=256)
def _compile_reversed(lines: tuple[str, ...]) -> list[_Pattern]:
    return [pattern for line in reversed(lines) if (pattern := _compile(line))]


def verdict(lines: tuple[str, ...], path: str, is_folder: bool) -> bool | None:
    """Return what the last matching pattern says of a path.

    True excludes it, False brings it back, and None means that no pattern matches.
    """
    for regex, folders_only, excludes in _compile_reversed(lines):
        if (is_folder or not folders_only) and regex.fullmatch(path):
            return excludes
    return None
