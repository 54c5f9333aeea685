"""`m_RootOrder`, in which each object holds its own place among its siblings before Unity 2022."""

import re

_ROOT_ORDER = re.compile(r"( m_RootOrder(?::|\r?\n ++value:) )(-?\d{1,9})\b")


def place(text: str) -> int | None:
    """Return the place that a transform or a prefab instance claims."""
    found = _ROOT_ORDER.search(text)
    return int(found[2]) if found else None


def with_place(text: str, index: int) -> str:
    """Return an object's text with another place, if it claims one."""
    return _ROOT_ORDER.sub(lambda match: f"{match[1]}{index}", text, count=1)


def ascend(texts: list[str]) -> bool:
    """Return whether the places that these siblings claim agree with their order."""
    places = [each for each in map(place, texts) if each is not None]
    return places == sorted(places)
