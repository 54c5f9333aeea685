"""The edits that an assistant asks to make, as the lines of a diff."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QCoreApplication

from flagpost.base.paths import printable
from flagpost.base.values import Part, ProposedEdit
from flagpost_ui.widgets.project_links import path_inside
from flagpost_ui.widgets.styled_text import Style, StyledLine

_CONTEXT = 2  # lines
_STYLES = {"+": Style(fill="good"), "-": Style(fill="danger")}


def without_edits(permission: Part, root: Path) -> Part:
    """Return a request less what its diff shows: each edit's path and new text."""
    text = permission.text
    for edit in permission.edits:
        told = f"{edit.path}\n{edit.new}"
        start = text.find(f"{edit.path}\n")
        if told in text:
            text = text.replace(told, "", 1)
        elif start >= 0 and told.startswith(text[start:].rpartition("\n")[0]):
            text = text[:start]  # it was cut short, and its last line says so
    title = permission.title.replace(f"{root}{os.sep}", "")
    return Part("permission", text, title=title)


def diff_lines(edit: ProposedEdit, root: Path) -> Iterator[StyledLine]:
    """Yield the file's name, and then its changed lines with some around them."""
    yield [(_heading(edit, root), Style(bold=True))]
    old, new = (re.split(r"\r\n|\r|\n", text) if text else [] for text in (edit.old, edit.new))
    old, new = (lines if lines[-1:] != [""] else lines[:-1] for lines in (old, new))
    if old == new and edit.old not in (None, edit.new):
        yield [(QCoreApplication.translate("Permission", "Only line endings change."), Style())]
    # Its first three lines are the two file names and the first hunk's place.
    for line in list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]:
        text = "  …" if line.startswith("@@") else f"{line[0]} {line[1:]}"
        yield [(text, _STYLES.get(line[0], Style()))]


def _heading(edit: ProposedEdit, root: Path) -> str:
    if (path := path_inside(root, edit.path)) is None:
        outside = QCoreApplication.translate("Permission", "{0} (outside the project)")
        return outside.format(printable(edit.path))
    # Some agents give no old text when they write a whole file, even over one that exists.
    if edit.old is not None:
        return printable(path)
    if os.path.lexists(root / path):
        heading = QCoreApplication.translate("Permission", "{0} (replaces the whole file)")
    else:
        heading = QCoreApplication.translate("Permission", "{0} (new file)")
    return heading.format(printable(path))
