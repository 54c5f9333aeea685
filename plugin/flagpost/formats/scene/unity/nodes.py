"""Reading the YAML that Unity writes, with its repeated keys, into nodes that know their lines."""

import re
from dataclasses import dataclass

from flagpost.base.task import Task
from flagpost.formats.scene.objects import MAX_DEPTH, Unreadable
from flagpost.formats.scene.unity.document import META, QUOTED, Document, with_references

_LINE = re.compile(r"[^\n]*+\n")
_KEY = re.compile(rf"""({QUOTED}|[^\s'"{{\[#:](?:[^:\n]++|:(?!\s))*+|):(?=\s) *+|\? ++""")
_DASH = re.compile(r"-(?=\s) *+")
_CLOSING = {"'": re.compile(r"(?:[^']++|'')*+'"), '"': re.compile(r'(?:[^"\\]++|\\[\s\S])*+"')}
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "_": "\xa0", '"': '"', "\\": "\\", " ": " ", "/": "/"}


@dataclass(slots=True, eq=False)
class Node:
    """An entry of a mapping or, with no key, an item of a list."""

    lines: list[str]  # of its whole document
    start: int
    end: int
    column: int  # of its key or dash
    key: str | None
    value: str = ""  # unwrapped, with its quotes; empty where it has children
    comment: str = ""  # the comment lines that follow its own
    children: "tuple[Node, ...]" = ()

    @property
    def is_list(self) -> bool:
        return self.children[0].key is None if self.children else self.value == "[]"

    def child(self, key: str) -> "Node | None":
        return next((child for child in self.children if child.key == key), None)

    def get(self, key: str) -> str:
        """Return the value of one of its entries, or nothing."""
        child = self.child(key)
        return child.value if child else ""

    def meaning(self) -> str:
        """Return what it holds in one line, however that is indented or wrapped."""
        if self.children:
            inner = ", ".join(
                [c.meaning() if c.key is None else f"{c.key}: {c.meaning()}" for c in self.children]
            )
            text = f"[{inner}]" if self.is_list else f"{{{inner}}}"
        elif "{fileID" in self.value:
            text = with_references(self.value)
        else:
            text = self.value
        return f"{text} {self.comment}" if self.comment else text


def parse(document: Document, task: Task) -> Node:
    """Return the node whose children are a document's fields. Raises Unreadable."""
    return _Parser(document, task).run()


def unquoted(value: str) -> str:
    """Return the string that a scalar stands for."""
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "'\"":
        return value
    if value[0] == "'":
        return value[1:-1].replace("''", "'")
    text = _ESCAPE.sub(_unescape, value[1:-1])
    # Unity writes a character beyond U+FFFF as two escapes.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(match: re.Match[str]) -> str:
    if match[4]:
        return _ESCAPED.get(match[4], match[0])
    code = int(match[1] or match[2] or match[3], 16)
    return chr(code) if code else match[0]  # a NUL would read as a reference


def _fold(lines: list[str], quote: str) -> str:
    """Join a scalar's lines: a line break is a space, and an empty line is a line break."""
    pieces = [lines[0].rstrip("\r\n")]
    breaks = 0
    for line in lines[1:]:
        if not (text := line.strip(" \t\r\n")):
            breaks += 1
            continue
        last = pieces[-1]
        if quote == '"' and (len(last) - len(last.rstrip("\\"))) % 2:
            pieces[-1] = last[:-1] + "\n" * breaks
            text = text[1:] if text.startswith("\\ ") else text
        else:
            pieces[-1] = last.rstrip(" \t") + ("\n" * breaks or " ")
        pieces.append(text)
        breaks = 0
    return "".join(pieces).strip(" \t")


class _Parser:
    """Reads one document, line by line."""

    def __init__(self, document: Document, task: Task) -> None:
        self._document, self._task = document, task
        self._lines: list[str] = _LINE.findall(document.text)
        # A last indent of -1 ends whatever is open.
        self._indents = [len(line) - len(line.lstrip(" ")) for line in self._lines] + [-1]

    def run(self) -> Node:
        if self._document.class_id == META:
            fields = self._collection(0, 0, 0)
            root = Node(self._lines, 0, fields[-1].end, 0, "", children=fields)
        else:
            start, comment = self._skip(1)
            root = self._node(start, self._indents[start], 0)
            root.start, root.comment = 0, comment + root.comment
            if root.is_list or root.value not in ("", "{}"):
                raise self._error(start, "begins an object that has no fields")
        if root.end < len(self._lines):
            raise self._error(root.end, "does not fit in with the lines above it")
        return root

    def _collection(self, at: int, column: int, depth: int) -> tuple[Node, ...]:
        """Read the entries or items that begin in one column."""
        self._task.check()
        if depth > MAX_DEPTH:
            raise self._error(at, f"is nested more than {MAX_DEPTH} deep")
        nodes = [self._node(at, column, depth)]
        is_list = nodes[0].key is None
        while self._indents[at := nodes[-1].end] == column:
            if bool(_DASH.match(self._lines[at], column)) != is_list:
                break
            nodes.append(self._node(at, column, depth))
        return tuple(nodes)

    def _node(self, at: int, column: int, depth: int) -> Node:
        line = self._lines[at]
        dash = _DASH.match(line, column)
        if not (opening := dash or _KEY.match(line, column)):
            raise self._error(at, "is neither a field nor an item of a list")
        node = Node(self._lines, at, at, column, None if dash else opening[1] or "")
        rest = line[opening.end() :]
        if rest.isspace():
            below, node.comment = self._skip(at + 1)
            indent = self._indents[below]
            # A list's dashes stand in the same column as its key.
            is_own_list = indent == column and not dash and _DASH.match(self._lines[below], indent)
            if is_own_list or (indent > column and self._opens(below, indent)):
                node.children = self._collection(below, indent, depth + 1)
        elif dash and self._opens(at, dash.end()):
            node.children = self._collection(at, dash.end(), depth + 1)
        if node.children:
            node.end = node.children[-1].end
        else:
            self._scalar(node, rest)
        return node

    def _scalar(self, node: Node, first: str) -> None:
        lines, end = self._lines, node.start + 1
        if closing := _CLOSING.get(first[0]):
            is_closed = closing.match(first, 1)
            while not is_closed:
                if end == len(lines):
                    raise self._error(node.start, "opens a quote that is never closed")
                is_closed = closing.match(lines[end])
                end += 1
        while end < len(lines) and (self._indents[end] > node.column or lines[end].isspace()):
            end += 1
        node.value = _fold([first, *lines[node.start + 1 : end]], first[0])
        node.end, node.comment = self._skip(end)

    def _skip(self, at: int) -> tuple[int, str]:
        """Pass over empty lines and comments. Return the next line, and the comments."""
        start = at
        while at < len(self._lines) and self._lines[at].lstrip()[:1] in ("", "#"):
            at += 1
        return at, "" if at == start else " ".join("".join(self._lines[start:at]).split())

    def _opens(self, at: int, column: int) -> bool:
        return bool(_DASH.match(self._lines[at], column) or _KEY.match(self._lines[at], column))

    def _error(self, at: int, cause: str) -> Unreadable:
        return Unreadable(f"line {self._document.line + at} {cause}")
