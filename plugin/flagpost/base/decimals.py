"""Shortening the numbers in values that have little room."""

import re
from collections.abc import Sequence

_LONG = re.compile(r"(?<![\w./])(?!0\.00)\d{1,9}\.\d{4,}(?![\w./])")


def rounded(values: Sequence[str]) -> list[str]:
    """Round to three decimals, as an inspector does, unless that makes two values the same.

    Quoted text and tiny numbers stay as they are.
    """
    short = [value if '"' in value else _LONG.sub(_round, value) for value in values]
    return short if len(set(short)) == len(set(values)) else list(values)


def _round(number: re.Match[str]) -> str:
    return f"{float(number[0]):.3f}".rstrip("0").removesuffix(".")
