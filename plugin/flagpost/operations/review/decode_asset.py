"""Decoding one version of a sound, a mesh or a picture, for the review."""

import posixpath
from pathlib import Path

from blake3 import blake3

from flagpost import api
from flagpost.base.decoded import Decoded
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.formats.assets import isolated
from flagpost.formats.file_types import ending
from flagpost.formats.format import CannotDecode, Source
from flagpost.formats.registry import format_of
from flagpost.runtime import asset_cache
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader, readers_for
from flagpost.store.trees import Entry, Kind

MAX_BYTES = 256 * 2**20
_EDITION = 1  # raise it when a decoder gives other results

_File = tuple[ProjectPath, Entry]


@operation
def decode_asset(request: api.DecodeAsset, project: OpenProject, task: Task) -> api.DecodedAsset:
    """Decode an asset, with the files that it names as the same side has them."""
    old, new = readers_for(request.span, project, task)
    reader = new if request.side == "new" else old
    file = _file(reader, request.path)
    if not (file and format_of(request.path).decode and project.store.exists):
        raise FlagpostError(f"There is no asset {printable(request.path)} on that side.")
    try:
        decoded = _decode(request, reader, file, None, task)
        if decoded.needs:
            found = {name: _file(reader, _beside(request.path, name)) for name in decoded.needs}
            companions = {name: each for name, each in found.items() if each}
            decoded = _decode(request, reader, file, companions, task)
    except CannotDecode as error:
        decoded = Decoded(problem=str(error))
    return api.DecodedAsset(decoded)


def _file(reader: TreeReader, path: ProjectPath) -> _File | None:
    entry = reader.view.entry(path)
    return (path, entry) if entry and entry.kind == Kind.FILE else None


def _beside(path: ProjectPath, name: str) -> ProjectPath:
    """Return the path that a file means by a relative name."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name.replace("\\", "/")))


def _decode(
    request: api.DecodeAsset,
    reader: TreeReader,
    file: _File,
    companions: dict[str, _File] | None,
    task: Task,
) -> Decoded:
    """Run the decoder on copies of these files, unless the cache has its result."""
    name = "asset" + ending(request.path)
    copies = {each: f"companion{n}" for n, each in enumerate(companions or {})}
    files = {name: file} | {copies[each]: found for each, found in (companions or {}).items()}
    enough = format_of(name).decodes_only
    if not enough and sum(entry.size for _, entry in files.values()) > MAX_BYTES:
        raise CannotDecode("This file is too large to show.")
    source = Source(Path(name), None if companions is None else copies, request.frame)

    def make(folder: Path) -> Decoded:
        for copy, (path, entry) in files.items():
            with (folder / copy).open("wb") as output:
                for piece in reader.pieces(path, entry):
                    task.check()
                    output.write(piece)
                    if enough and output.tell() >= enough:
                        break
        return isolated.decode(folder, source, task)

    digests = [entry.digest for _, entry in files.values()]
    key = blake3(ascii((_EDITION, name, source[1:], digests)).encode()).hexdigest(16)
    return asset_cache.cached(reader.project.store.folder / "cache" / "assets", key, make)
