"""Splits Markdown into prose, code and tables, since only prose may wrap."""

import re
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


class Block(NamedTuple):
    """A stretch of Markdown. Code comes without its fence."""

    kind: Literal["prose", "code", "table"]
    text: str
    language: str = ""


def split_blocks(markdown: str) -> list[Block]:
    """Return the blocks in order. Each can be rendered by itself."""
    lines = re.split(r"\r\n|\r|\n", markdown)
    found: dict[str, Any] = {}
    special: dict[int, Block] = {}  # by first line
    cuts = {0, len(lines)}
    item_ends: list[int] = []
    for token in _PARSER.parse(markdown, found):
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            item_ends.append(end)
        elif token.type == "list_item_close":
            item_ends.pop()
        elif token.type in ("fence", "code_block", "table_open"):
            # The rest of a list's item is cut off too, or it would swallow the next item.
            cuts.update((start, end, *item_ends))
            if token.type == "table_open":
                special[start] = Block(
                    "table", "\n".join(s.lstrip("> \t") for s in lines[start:end])
                )
            else:
                language = token.info.strip().partition(" ")[0]
                special[start] = Block("code", token.content.removesuffix("\n"), language)
    links = "".join(
        f"\n\n[{label}]: <{link['href']}>" for label, link in found.get("references", {}).items()
    )
    blocks = []
    for start, end in pairwise(sorted(cuts)):
        block = special.get(start) or Block("prose", _dedent(lines[start:end]))
        if block.kind == "code":
            blocks.append(block)
        elif block.text.strip("> \t\n"):
            blocks.append(block._replace(text=block.text + links))
    return blocks


def _dedent(lines: list[str]) -> str:
    """Remove the first line's indent from each line."""
    first = next((line for line in lines if line.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    return "\n".join(line.removeprefix(indent) for line in lines).strip("\n")
