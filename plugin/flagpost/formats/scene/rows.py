"""A scene's changes as a flat list, with one row for each edit."""

from collections.abc import Iterator, Sequence

from flagpost.base.values import ObjectChange, ObjectRow


def flatten(objects: Sequence[ObjectChange], above: str = "") -> Iterator[ObjectRow]:
    """Yield the rows of a tree of changes, from the top down. Implied objects get none."""
    for each in objects:
        path = above + each.name
        if not each.implied:
            yield from _own_rows(each, path)
        yield from flatten(each.children, f"{path}/")


def _own_rows(change: ObjectChange, path: str) -> Iterator[ObjectRow]:
    if change.kind == "added":
        yield ObjectRow(path, "added", None, None, _one_line(change))
    elif change.kind == "removed":
        yield ObjectRow(path, "removed", None, _one_line(change), None)
    elif change.kind != "unchanged":
        if change.kind == "moved":
            yield ObjectRow(path, "moved", None, change.moved_from, path)
        elif not change.fields:  # it says that a limit was reached
            yield ObjectRow(path, "changed", None, None, None)
        for each in change.fields:
            yield ObjectRow(
                path, "changed", each.name, each.old, each.new, each.old_color, each.new_color
            )


def _one_line(change: ObjectChange) -> str:
    """Return an added or removed object's type and fields, and those of what came or went too."""
    own = _type_and_fields(change)
    parts = (_type_and_fields(each) for each in _implied_by(change))
    # A field that refers to a resource may have spelled it out already.
    return "; ".join([own, *(part for part in parts if f"= {part}" not in own)])


def _implied_by(change: ObjectChange) -> Iterator[ObjectChange]:
    for child in change.children:
        if child.implied and child.kind == change.kind:
            yield child
            yield from _implied_by(child)


def _type_and_fields(change: ObjectChange) -> str:
    fields = []
    for field in change.fields:
        value = field.old if field.new is None else field.new
        fields.append(field.name if value is None else f"{field.name} = {value}")
    title = change.type or change.name
    return f"{title} ({', '.join(fields)})" if fields else title
