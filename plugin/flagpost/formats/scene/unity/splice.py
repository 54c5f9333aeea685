"""Writing one document from merged fields, each in the lines that its side has for it."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from flagpost.formats.scene.merged import MergedValue, Mixed, Source, Taken
from flagpost.formats.scene.objects import Value
from flagpost.formats.scene.order import interleave
from flagpost.formats.scene.unity.model import TYPE, UnityObject
from flagpost.formats.scene.unity.nodes import Node
from flagpost.formats.scene.unity.values import Group, NodeValue

# Gives a side's text with the file IDs that its objects have in the result.
Translate: TypeAlias = Callable[[Source, str], str]


def document(
    versions: Mapping[Source, UnityObject], fields: Mapping[str, MergedValue], translate: Translate
) -> str:
    """Return the text of an object with these fields."""
    kind = fields[TYPE]
    assert isinstance(kind, Taken)
    root = versions[kind.source].root
    head = root.lines[: root.children[0].start if root.children else root.end]
    column = next((v.root.children[0].column for v in versions.values() if v.root.children), 0)
    originals = [versions[s].fields for s in sorted(versions, key=lambda s: s != kind.source)]
    return "".join(head) + _children(fields, originals, column, translate)


def _children(
    merged: Mapping[str, MergedValue],
    originals: list[Mapping[str, Value]],
    column: int,
    translate: Translate,
) -> str:
    """Write entries or items. The members of a group go back to where they stood."""
    values = dict(_ungrouped(merged))
    order = list(values)
    if any(isinstance(value, Group) for each in originals for value in each.values()):
        orders = [_in_file_order(each) for each in originals]
        order = interleave(orders[0], orders[-1], values)
    return "".join(_value(values[key], column, translate) for key in order)


def _ungrouped(merged: Mapping[str, MergedValue]) -> Iterator[tuple[str, MergedValue]]:
    """Yield the values that have a node of their own."""
    for key, each in merged.items():
        if isinstance(each, Mixed):
            yield from each.parts.items() if isinstance(each.ours, Group) else [(key, each)]
        elif isinstance(each.value, Group):
            yield from ((k, Taken(each.source, v)) for k, v in each.value.members.items())
        elif isinstance(each.value, NodeValue):
            yield key, each


def _in_file_order(values: Mapping[str, Value]) -> list[str]:
    starts = {}
    for key, value in values.items():
        if isinstance(value, Group):
            starts.update({name: member.node.start for name, member in value.members.items()})
        elif isinstance(value, NodeValue):
            starts[key] = value.node.start
    return sorted(starts, key=starts.__getitem__)


def _value(merged: MergedValue, column: int, translate: Translate) -> str:
    if isinstance(merged, Taken):
        assert isinstance(merged.value, NodeValue)
        node = merged.value.node
        text = translate(merged.source, "".join(node.lines[node.start : node.end]))
        return _moved(text, node, column)
    ours, theirs = merged.ours, merged.theirs
    assert isinstance(ours, NodeValue) and isinstance(theirs, NodeValue)
    source, model = (Source.OURS, ours) if ours.content.children else (Source.THEIRS, theirs)
    node, content, lines = model.node, model.content, model.node.lines
    if not content.children:
        return _value(Taken(Source.OURS, ours), column, translate)
    first = content.children[0]
    originals = [ours.parts() or {}, theirs.parts() or {}]
    inner = _children(merged.parts, originals, first.column, translate)
    head = "".join(lines[node.start : first.start]) + lines[first.start][: first.column]
    if inner:
        inner = inner[first.column :]
    else:
        head = "".join(lines[node.start : content.start]) + lines[content.start][: content.column]
        opening = "-" if content.key is None else f"{content.key}:"
        inner = f"{opening} {'[]' if content.is_list else '{}'}\n"
    tail = "".join(lines[content.end : node.end])
    return _moved(translate(source, head) + inner + translate(source, tail), node, column)


def _moved(text: str, node: Node, column: int) -> str:
    """Return a node's text as it stands in some column, without the dashes of what holds it."""
    first, *rest = text[node.column :].split("\n")
    if column > node.column:
        rest = [line and " " * (column - node.column) + line for line in rest]
    elif column < node.column:
        rest = [line.removeprefix(" " * (node.column - column)) for line in rest]
    return "\n".join([" " * column + first, *rest])
