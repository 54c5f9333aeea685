"""A scratch copy that goes from one tree to another, with as few of Godot's imports as it can."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from blake3 import blake3

from flagpost.base.paths import ProjectPath, printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.trees import Entry, Kind
from flagpost.trials import copies, godot

_READ_AS_THEY_ARE = (".tscn", ".tres", ".gd", ".gdshader", ".gdshaderinc")
# What an import notes about such files: a script's global name and base, and a resource's uid.
_INDEXED = re.compile(rb'\b(?:class_name|extends)\b.*|(?<=\[gd_)[^\n]*?(uid="[^"]*")')


class ImportedCopy:
    """Holds the background copy until it is closed. An import takes far longer than a picture."""

    def __init__(self, program: list[str], task: Task) -> None:
        self._program, self._task = program, task
        self._loan = ExitStack()
        self._held: tuple[copies.Copy, TreeReader, ProjectPath] | None = None

    def at(self, reader: TreeReader, game: ProjectPath) -> copies.Copy:
        """Return the copy as this tree has it, with the Godot 4 project in `game` imported."""
        if self._held:
            copy, former, former_game = self._held
            if former_game == game and _edit_in_place(copy, former, reader):
                self._held = copy, reader, game
                return copy
        self.close()
        pieces = partial(_pieces, reader)
        loan = copies.lend(reader.project, reader.view, self._task, pieces=pieces)
        copy = self._loan.enter_context(loan)
        if not godot.is_godot_3(copy.folder / game):
            ran = godot.import_assets(self._program, copy, game, self._task)
            if ran.status is None:
                raise FlagpostError("Godot took too long to import the project's assets.")
        self._held = copy, reader, game
        return copy

    def close(self) -> None:
        self._held = None
        self._loan.close()


def _edit_in_place(copy: copies.Copy, old: TreeReader, new: TreeReader) -> bool:
    """Write the new tree's edits into the copy. Returns False if they need an import."""
    before, after = (
        {path: entry for path, entry in reader.view.walk() if entry.kind in (Kind.FILE, Kind.LINK)}
        for reader in (old, new)
    )
    if before.keys() != after.keys():
        return False
    for path, entry in after.items():
        if entry == before[path]:
            continue
        file = copy.folder / path
        if not path.endswith(_READ_AS_THEY_ARE) or file.is_symlink() or not file.is_file():
            return False
        content = b"".join(_pieces(new, path, entry))
        if entry.kind != Kind.FILE or _indexed(content) != _indexed(file.read_bytes()):
            return False
        file.write_bytes(content)
    return True


def _indexed(content: bytes) -> list[bytes]:
    return [found[1] or found[0] for found in _INDEXED.finditer(content)]


def _pieces(reader: TreeReader, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
    """Yield a file's content. Copies and pictures are kept by digest, and the disk may change."""
    whole = blake3()
    for piece in reader.pieces(path, entry):
        whole.update(piece)
        yield piece
    if whole.digest() != entry.digest:
        raise FlagpostError(f"{printable(path)} changed while it was being copied.")
