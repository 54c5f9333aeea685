"""Three-way merging of the order of a list's keys."""

from collections.abc import Container, Sequence

from flagpost.formats.scene.version import is_reordered


def orders_clash(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Return whether both sides put the keys in a new order, and not in the same one."""
    return is_reordered(base, ours) and is_reordered(base, theirs) and is_reordered(ours, theirs)


def interleave(leading: Sequence[str], other: Sequence[str], wanted: Container[str]) -> list[str]:
    """Return the wanted keys in the leading order, each other one after the key that it follows."""
    if leading == other:
        return [key for key in leading if key in wanted]
    known = set(leading)
    followers: dict[str | None, list[str]] = {}
    last = None
    for key in other:
        if key in known:
            last = key
        else:
            followers.setdefault(last, []).append(key)
    merged = list(followers.get(None, []))
    for key in leading:
        merged += [key, *followers.get(key, [])]
    return [key for key in merged if key in wanted]
