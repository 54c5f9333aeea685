"""Writing a merged settings file. A line that neither side changed stays as it was."""

from collections.abc import Mapping

from flagpost.formats.scene.godot.variant import written
from flagpost.formats.scene.godot_config.sections import (
    ABOVE_HEADING,
    AT_THE_END,
    COMMENT,
    HEADING,
    Config,
    ConfigSection,
    Lines,
)
from flagpost.formats.scene.merged import MergedObject, MergedScene, MergedValue, Taken


def write(ours: Config, theirs: Config, merged: MergedScene) -> str:
    """Return the merged text. Sections stay sorted, if they are on both sides."""
    top, *sections = sorted(merged.objects, key=lambda each: _versions(each)[0].key != "")
    if _is_sorted(ours) and _is_sorted(theirs):
        sections.sort(key=lambda each: _versions(each)[0].name)
    pieces = [_section(top)]
    for each in sections:
        if text := _section(each):
            was_first = _versions(each)[0].section.line == 1
            pieces.append("\n" + text if was_first and any(pieces) else text)
    tail = ours.sections[0].tail
    return "".join(pieces) + (tail if top.fields is None else _lines(top.fields, AT_THE_END, tail))


def _versions(merged: MergedObject) -> list[ConfigSection]:
    return [each for each in (merged.ours, merged.theirs) if isinstance(each, ConfigSection)]


def _is_sorted(config: Config) -> bool:
    names = [each.name for each in config.sections[1:]]
    return names == sorted(names)


def _section(merged: MergedObject) -> str:
    versions, fields = _versions(merged), merged.fields
    section = versions[0].section
    if fields is None:
        return section.text()
    body = "".join(_field(key, fields, versions) for key in fields)
    if not fields and (len(versions) == 1 or all(each.fields for each in versions)):
        return ""  # Godot writes no empty section
    heading = _lines(fields, HEADING, section.heading)
    if section.heading and not heading:
        heading = f"[{versions[0].name}]\n"
    opening = next((each.opening for each in versions if each.statements), "") if body else ""
    return section.gap + _lines(fields, ABOVE_HEADING, "") + heading + opening + body


def _field(key: str, fields: Mapping[str, MergedValue], versions: list[ConfigSection]) -> str:
    """Return a setting's lines with the comment above them, or a comment whose setting is gone."""
    statement = next((each.statements[key] for each in versions if key in each.statements), None)
    if statement is None:
        is_left_over = key.endswith(COMMENT) and key.removesuffix(COMMENT) not in fields
        return _lines(fields, key, "") if is_left_over else ""
    before, _, after = statement.line.rpartition(statement.value)
    value = written(fields[key], lambda _, text: text)
    return _lines(fields, key + COMMENT, statement.lead) + before + value + after


def _lines(fields: Mapping[str, MergedValue], key: str, old: str) -> str:
    """Return the merged lines with a comment, or else the old ones if they had none."""
    merged = fields.get(key)
    if isinstance(merged, Taken) and isinstance(merged.value, Lines):
        return merged.value.raw
    return "" if ";" in old else old
