"""Cutting a Unity file into its YAML documents, which together keep every byte."""

import re
from collections.abc import Callable
from typing import NamedTuple

from flagpost.base.task import Task
from flagpost.formats.scene.objects import Unreadable, reference

HEADING = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
NO_OBJECT = "0"  # the file ID of an empty reference
META = "meta"  # the file ID and class of the one document that a .meta file is
QUOTED = r"""'(?:[^']++|'')*+'|"(?:[^"\\]++|\\[\s\S])*+\""""
LOCAL_ID = re.compile(r"\{fileID:\s++(-?\d++)\}")

_BEGINNING = re.compile(r"%YAML 1\.1\r?\n%TAG !u! |fileFormatVersion: \d")
_HEADER = re.compile(
    r"--- !u!(\d++) &(-?\d{1,20}+)( stripped)?[ \r]*+\n(?:\s*+#.*+\n)*+\s*+([\w:]+):(?=\s)"
)
_ID_OF_OBJECT = re.compile(rf"\{{fileID:\s++(?!{NO_OBJECT}\}})(-?\d++)\}}")
_ID_OR_STRING = re.compile(
    rf"""{LOCAL_ID.pattern}|^ *+(?:- )*+(?:[^\n:'"]*+: )?(?:{QUOTED})""", re.MULTILINE
)


class Document(NamedTuple):
    """The text of one object, from its `---` line to the next."""

    text: str
    line: int  # the number of its first line in the file
    file_id: str
    class_id: str
    type: str
    stripped: bool = False


def recognises(text: str) -> bool:
    """Return whether a text begins as a Unity asset or a .meta file does."""
    return _BEGINNING.match(text) is not None


def split(text: str, task: Task) -> tuple[str, list[Document]]:
    """Return a file's heading and its documents. Raises Unreadable."""
    if not text.startswith("%"):
        return "", [Document(text, 1, META, META, "Import settings")]
    heading, *pieces = _cut(text)
    documents: dict[str, Document] = {}
    line = heading.count("\n") + 1
    for piece in pieces:
        task.check()
        if not (header := _HEADER.match(piece)):
            raise Unreadable(f"line {line} does not begin an object with its class, ID and type")
        class_id, file_id, stripped, kind = header.groups()
        if file_id in documents:
            raise Unreadable(f"line {line} uses the file ID {file_id} a second time")
        documents[file_id] = Document(piece, line, file_id, class_id, kind, bool(stripped))
        line += piece.count("\n")
    return heading, list(documents.values())


def changed(text: str, heading: str, known: list[Document]) -> list[Document] | None:
    """Return the documents that differ from the known ones.

    Returns None unless the text has this heading, and the same file IDs in the same order.
    """
    first, *pieces = _cut(text)
    if first != heading or len(pieces) != len(known):
        return None
    found = []
    line, counted = heading.count("\n") + 1, 0
    for index, (piece, old) in enumerate(zip(pieces, known, strict=True)):
        if piece == old.text:
            continue
        if not (header := _HEADER.match(piece)) or header[2] != old.file_id:
            return None
        line += "".join(pieces[counted:index]).count("\n")
        counted = index
        found.append(Document(piece, line, old.file_id, header[1], header[4], bool(header[3])))
    return found


def _cut(text: str) -> list[str]:
    """Return the heading, and then each document's text. A file that has a NUL is never parsed."""
    return text.replace("\n---", "\n\0---").split("\0")


def replace_references(text: str, replacement: Callable[[str], str]) -> str:
    """Replace each reference to an object of the same file, given its ID. Strings stay whole."""

    def replace(match: re.Match[str]) -> str:
        return match[0] if match[1] in (None, NO_OBJECT) else replacement(match[1])

    has_strings = "'" in text or '"' in text
    return (_ID_OR_STRING if has_strings else LOCAL_ID).sub(replace, text)


def with_references(text: str) -> str:
    """Return a text with the model's references in place of those to objects of the same file."""
    if "'" in text or '"' in text:
        return replace_references(text, reference)
    return "\0".join(_ID_OF_OBJECT.split(text))


def local_reference(file_id: str) -> str:
    """Return a reference to an object of the same file, as Unity writes it."""
    return f"{{fileID: {file_id}}}"
