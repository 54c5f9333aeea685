"""Writing one merged section. A line that says what one side's does is that side's, to the byte."""

from collections.abc import Mapping

from flagpost.formats.scene.godot.document import Attribute, Heading
from flagpost.formats.scene.godot.ids import with_references
from flagpost.formats.scene.godot.model import (
    COMMENTS,
    LAST_COMMENTS,
    LISTS,
    NODE_PATH,
    GodotObject,
    NodeExport,
)
from flagpost.formats.scene.godot.properties import properties_of
from flagpost.formats.scene.godot.variant import Translate
from flagpost.formats.scene.merged import MergedValue, Source, Taken
from flagpost.formats.scene.order import interleave

_LIST_FORMS = {"groups": "[{}]", "node_paths": "PackedStringArray({})"}
_PLACES = {  # the attributes that are the writer's to spell
    "gd_scene": ("load_steps",),
    "gd_resource": ("load_steps",),
    "ext_resource": ("id",),
    "sub_resource": ("id",),
    "node": ("name", "parent"),
    "connection": ("from", "to"),
    "editable": ("path",),
}


class Splice:
    """The pieces of one section of the result."""

    def __init__(
        self,
        versions: Mapping[Source, GodotObject],
        fields: Mapping[str, MergedValue] | None,
        translate: Translate,
    ) -> None:
        """`versions` has ours first. With no `fields`, the section stays as the first one is."""
        self._versions, self._fields, self._translate = versions, fields, translate
        self.source, self.own = next(iter(versions.items()))

    def attribute(self, name: str) -> tuple[Source, str] | None:
        """Return an attribute's merged text, with the references of the side that it is from."""
        if self._fields is None:
            text = self.own.attributes.get(name)
            return None if text is None else (self.source, text)
        found = self._fields.get(f"@{name}")
        return (found.source, found.value.text) if isinstance(found, Taken) else None

    def commented(self, key: str) -> Source:
        """Return the side whose comments it has."""
        if self._fields is None:
            return self.source
        if isinstance(found := self._fields.get(key), Taken):
            return found.source
        return next(
            (s for s, each in self._versions.items() if key not in each.fields), self.source
        )

    def text(self, place: dict[str, str | None]) -> str:
        """Return the section without the blank lines above it. `place` overrides attributes."""
        if self._fields is not None:
            comments, body = self._body(self._fields)
            return comments + self._heading(self._fields).with_values(place).text() + body
        heading, section = self.own.heading, self.own.section
        if self.source == Source.OURS:
            return section.comments + heading.with_values(place).text() + section.body
        values = {name: self._final(self.source, a.value) for name, a in heading.attributes.items()}
        body = self._final(self.source, section.body)
        return section.comments + heading.with_values(values | place).text() + body

    def _heading(self, fields: Mapping[str, MergedValue]) -> Heading:
        own = self.own.heading
        orders = [list(each.heading.attributes) for each in self._versions.values()]
        attributes = {}
        for name in interleave(orders[0], orders[-1], {*orders[0], *orders[-1]}):
            if name in LISTS:
                found = self._list(name, fields)
            elif name in _PLACES.get(self.own.tag, ()):
                found = own.attributes.get(name)
            else:
                found = self._attribute(name)
            if found:
                attributes[name] = found
        closing = self._versions[self.commented(COMMENTS)].heading.closing
        return Heading(own.opening, attributes, closing)

    def _attribute(self, name: str) -> Attribute | None:
        if (merged := self.attribute(name)) is None:
            return None
        written = self._versions[merged[0]].heading.attributes[name]
        return written if merged[0] == Source.OURS else _holding(written, self._translate(*merged))

    def _list(self, name: str, fields: Mapping[str, MergedValue]) -> Attribute | None:
        items = []
        for key, each in fields.items():
            if key.startswith(LISTS[name]):
                items.append(key.removeprefix(LISTS[name]))
            elif LISTS[name] == NODE_PATH and _exported_path(each):
                items.append(key if key.startswith('"') else f'"{key}"')
        for version in self._versions.values():
            if set(version.listed(name)) == set(items):
                return version.heading.attributes.get(name)
        value = _LIST_FORMS[name].format(", ".join(items))
        return Attribute(f" {name}={value}", value) if items else None

    def _body(self, fields: Mapping[str, MergedValue]) -> tuple[str, str]:
        """Return the comments above the heading, and the statements below it."""
        properties = properties_of(
            {
                key: _exported_path(each) or each
                for key, each in fields.items()
                if not self._is_of_heading(key)
            },
            self._translate,
        )
        lines = {}
        for source, version in reversed(list(self._versions.items())):
            for each in version.statements:
                if properties.get(each.name) == self._final(source, each.value):
                    is_ours = source == Source.OURS
                    lines[each.name] = each.line if is_ours else self._final(source, each.line)
        commented = self._versions[self.commented(COMMENTS)]
        leads: dict[str, str] = {}
        for each in commented.statements:
            leads[each.name] = leads.get(each.name, "") + each.lead
        line_end = "\r\n" if self.own.section.heading.endswith("\r\n") else "\n"
        body = "".join(
            leads.pop(name, "") + lines.get(name, f"{name} = {text}{line_end}")
            for name, text in properties.items()
        )
        left_over = "".join(lead for lead in leads.values() if lead.strip())
        return commented.section.comments + left_over, body

    def _is_of_heading(self, key: str) -> bool:
        if key in (COMMENTS, LAST_COMMENTS) or key.startswith(tuple(LISTS.values())):
            return True
        attributes = (each.attributes for each in self._versions.values())
        return key.startswith("@") and any(key[1:] in each for each in attributes)

    def _final(self, source: Source, written: str) -> str:
        """Return a text of one side's file with the ids of the result."""
        return self._translate(source, with_references(written))


def _holding(attribute: Attribute, value: str) -> Attribute:
    return Attribute(attribute.text.removesuffix(attribute.value) + value, value)


def _exported_path(merged: MergedValue) -> Taken | None:
    if isinstance(merged, Taken) and isinstance(merged.value, NodeExport):
        return Taken(merged.source, merged.value.path)
    return None
