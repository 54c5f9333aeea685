"""The syntax of the values that Godot writes: how they are spelled, and where their parts end."""

import re
from typing import NamedTuple

_REFERENCE = r"\0[^\0]*+\0"
STRING = rf'"(?:[^"\\\0]++|\\.|{_REFERENCE})*+"'
_VERBATIM = rf"{STRING}|{_REFERENCE}|;[^\n]*+\n?"

_VERBATIM_OR_UNCLOSED = re.compile(rf'({_VERBATIM}|".*)', re.DOTALL)
_ODD_NUMBER = re.compile(
    r"(?<![\w.#])(?:-?\d++(?:\.\d*+)?e[+-]?\d++|-?\d++\.\d*+(?<=[0.])|-?0\.0000\d++|-0)(?![\w.])"
)
_PADDING = re.compile(r"(?<=[(\[{]) | (?=[)\]}])")
_OPENING = re.compile(
    rf"\s*+(?:(?:Array|Dictionary)\[(?:[^\]\0]++|{_REFERENCE})*+\]\(\s*+(?P<typed>[\[{{])"
    r"|(?P<plain>[\[{])|(?P<call>\w++)\()"
)
# The next mark of punctuation, past any strings, references and calls with plain arguments.
_MARK = re.compile(
    rf'(?:[^"\0;,:()\[\]{{}}]++|{STRING}|{_REFERENCE}|\([^"\0;()\[\]{{}}]*+\))*+(.)', re.DOTALL
)
_NESTED_MARK = re.compile(rf'(?:[^"\0;()\[\]{{}}]++|{STRING}|{_REFERENCE})*+(.)', re.DOTALL)
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Element(NamedTuple):
    """An item of a list, or an entry of a dictionary."""

    lead: str  # an entry's key, with its colon and spaces
    value: str

    @property
    def key(self) -> str:
        return self.lead.rstrip().removesuffix(":").rstrip()


class Bracketed(NamedTuple):
    """An array, a dictionary or a constructor's call, cut at its commas."""

    kind: str  # "[", "{" or the constructor's name
    head: str  # all before the first element
    elements: list[Element]
    separator: str  # between the first two elements, if there are two
    tail: str


def meaning(text: str) -> str:
    """Return a value without its spaces, and with one spelling for each number."""
    pieces = _VERBATIM_OR_UNCLOSED.split(text)
    pieces[::2] = [_ODD_NUMBER.sub(_plain_number, "".join(code.split())) for code in pieces[::2]]
    return "".join(pieces)


def tidy(text: str) -> str:
    """Return a value on one line, but for the line ends in its strings."""
    pieces = _VERBATIM_OR_UNCLOSED.split(text.strip())
    pieces[::2] = [_PADDING.sub("", re.sub(r"\s+", " ", code)) for code in pieces[::2]]
    return "".join(pieces)


def string_in(text: str) -> str | None:
    """Return what stands between a string's quotes, or None if the value is no string."""
    quoted = text.strip().removeprefix("&")
    return quoted[1:-1] if re.fullmatch(STRING, quoted, re.DOTALL) else None


def cut(text: str) -> Bracketed | None:
    """Cut a value at its commas. Return None if it has no brackets, a comment or a mistake."""
    opening = _OPENING.match(text)
    if opening is None:
        return None
    spans = _spans(text, opening.end())
    if spans is None:
        return None
    closing = _CLOSING[opening[0][-1]] + (")" if opening["typed"] else "")
    if "".join(text[spans[-1][2] :].split()) != closing:
        return None
    elements, edges = [], []
    for start, colon, end in spans:
        first = end - len(text[start:end].lstrip())
        last = start + len(text[start:end].rstrip())
        if first < last:
            middle = last - len(text[colon + 1 : last].lstrip()) if colon else first
            elements.append(Element(text[first:middle], text[middle:last]))
            edges.append((first, last))
    edges = edges or [(opening.end(), opening.end())]
    return Bracketed(
        kind=opening["typed"] or opening["plain"] or opening["call"],
        head=text[: edges[0][0]],
        elements=elements,
        separator=text[edges[0][1] : edges[1][0]] if len(edges) > 1 else "",
        tail=text[edges[-1][1] :],
    )


def _spans(text: str, start: int) -> list[tuple[int, int, int]] | None:
    """Return each element's start, colon (or 0) and end, up to the closing bracket."""
    spans = []
    position, colon, depth = start, 0, 0
    while found := (_NESTED_MARK if depth else _MARK).match(text, position):
        mark, position = found[1], found.end()
        if mark in '"\0;':
            break
        if mark in _CLOSING:
            depth += 1
        elif depth:
            depth -= 1
        elif mark == ":":
            colon = colon or position - 1
        else:
            spans.append((start, colon, position - 1))
            if mark != ",":
                return spans
            start, colon = position, 0
    return None


def _plain_number(match: re.Match[str]) -> str:
    return repr(float(match[0]) + 0.0).removesuffix(".0")  # adding zero drops the sign of -0
