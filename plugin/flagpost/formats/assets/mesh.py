"""Meshes in glTF, OBJ and FBX, drawn in their materials' plain colours."""

import codecs
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from flagpost.base.decoded import Decoded
from flagpost.formats import text
from flagpost.formats.assets.picture import save
from flagpost.formats.format import CannotDecode, Format, Source

_MAX_TRIANGLES = 2_000_000
_MAX_MATERIALS = 200  # that are listed
_MATERIAL_LIBRARY = re.compile(rb"^[ \t]*mtllib\b[ \t]*([^\r\n]*)", re.MULTILINE)
_GLB_HEADER = struct.Struct("<4sIII4s")  # up to the text of its first chunk, which is JSON


def decode(source: Source) -> Decoded:
    """Count a model's parts, and draw it from the front and from behind."""
    ending = source.file.suffix
    # Assimp opens whatever path a model names, so each is replaced by that of a stored copy.
    names = _relink_obj(source) if ending == ".obj" else _relink_gltf(source)
    if names and source.companions is None:
        return Decoded(needs=names)
    missing = [name for name in names if name not in (source.companions or {})]
    if missing and ending != ".obj":
        raise CannotDecode(f"Its data is in {missing[0]}, which this checkpoint does not have.")
    return _draw(source, missing)


def _draw(source: Source, missing: list[str]) -> Decoded:
    import assimp_py
    import numpy as np

    from flagpost.formats.assets import rasterizer

    steps = assimp_py.Process_Triangulate | assimp_py.Process_SortByPType
    try:
        scene = assimp_py.import_file(str(source.file), steps)
    except RuntimeError as error:
        raise CannotDecode(
            "No mesh can be read from it. It is damaged, compressed or only an animation."
        ) from error
    placed = [
        (mesh, matrix)
        for index, matrix in _place(scene.root_node, np.identity(4))
        if (mesh := scene.meshes[index]).num_indices == 3 * mesh.num_faces > 0
    ]
    count = sum(mesh.num_faces for mesh, _ in placed)
    facts = {"Meshes": f"{len(placed):,}", "Triangles": f"{count:,}"}
    if not count:
        return Decoded(facts=facts, problem="It has no faces to draw.")
    if count > _MAX_TRIANGLES:
        return Decoded(facts=facts, problem="It has too many triangles to draw.")

    parts, colours, vertices = [], [], 0
    for mesh, matrix in placed:
        points = np.asarray(mesh.vertices).reshape(-1, 3)
        vertices += len(np.unique(np.ascontiguousarray(points + 0).view("V12")))
        points = points @ matrix[:3, :3].T + matrix[:3, 3]
        parts.append(points[np.asarray(mesh.indices)].reshape(-1, 3, 3))
        colours.append(np.tile(_colour(scene.materials[mesh.material_index]), (mesh.num_faces, 1)))
    triangles = np.concatenate(parts)
    if not np.isfinite(triangles).all():
        return Decoded(facts=facts, problem="Some of its coordinates are not numbers.")
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    bounds = low.tolist(), high.tolist()
    used = [scene.materials[n] for n in sorted({mesh.material_index for mesh, _ in placed})]
    facts["Vertices"] = f"{vertices:,}"
    facts["Size"] = " × ".join(f"{side:.4g}" for side in high - low)
    facts["Materials"] = f"{len(used):,}"
    if missing:
        facts["Missing"] = ", ".join(missing)
    views = rasterizer.draw(triangles, np.concatenate(colours), source.frame or bounds)
    files = [save(view, f"view{number}.png") for number, view in enumerate(views)]
    return Decoded(facts=facts | _list_materials(used), files=files, bounds=bounds)


def _place(node: Any, outer: Any) -> Iterator[tuple[int, Any]]:
    """Yield the index of each mesh at or below a node, with the matrix that places it."""
    matrix = outer @ node.transformation
    for index in node.mesh_indices or ():
        yield index, matrix
    for child in node.children or ():
        yield from _place(child, matrix)


def _colour(material: dict[str, Any]) -> list[float]:
    """Return a material's colour for a screen, each part from 0 to 1."""
    linear = material.get("COLOR_DIFFUSE", (0.6, 0.6, 0.6))[:3]
    return [min(max(0.0, part), 1.0) ** (1 / 2.2) for part in linear]


def _list_materials(materials: list[dict[str, Any]]) -> dict[str, str]:
    """Describe each material by its colour and its textures."""
    rows: dict[str, str] = {}
    for number, material in enumerate(materials[:_MAX_MATERIALS], 1):
        title = f"Material “{material['NAME']}”" if material.get("NAME") else f"Material {number}"
        paths = [path for kind in material.get("TEXTURES", {}).values() for path in kind]
        textures = {
            "embedded texture" if path.startswith("*") else re.split(r"[\\/]", path)[-1]
            for path in paths
        }
        colour = "#" + bytes(round(part * 255) for part in _colour(material)).hex()
        rows[f"{title} ({number})" if title in rows else title] = ", ".join(
            [colour, *sorted(textures)]
        )
    return rows


def _companion(source: Source, name: str) -> str:
    return (source.companions or {}).get(name, "missing")


def _relink_obj(source: Source) -> list[str]:
    """Point an OBJ at the copies of its material libraries, and return their names."""
    names = []

    def relink(line: re.Match[bytes]) -> bytes:
        names.append(line[1].strip().strip(b'"').decode(errors="replace"))
        return b"mtllib " + _companion(source, names[-1]).encode()

    for copy in map(Path, (source.companions or {}).values()):
        copy.write_bytes(_plain_text(copy.read_bytes()))
    source.file.write_bytes(_MATERIAL_LIBRARY.sub(relink, _plain_text(source.file.read_bytes())))
    return names


def _plain_text(data: bytes) -> bytes:
    """Return text in UTF-8, with no byte order mark and with Unix line ends."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoded = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return re.sub(r"\r\n?", "\n", decoded).encode()


def _relink_gltf(source: Source) -> list[str]:
    """Point a glTF at the copies of its buffers, and return their names. An FBX has none."""
    if source.file.suffix == ".fbx":
        return []
    data = source.file.read_bytes()
    is_binary = data.startswith(b"glTF")
    start, end = 0, len(data)
    if is_binary:
        start = _GLB_HEADER.size
        end = start + _GLB_HEADER.unpack_from(data)[3]
    document, names = json.loads(data[start:end]), []
    for buffer in document.get("buffers", ()):
        if not buffer.get("uri", "data:").startswith("data:"):
            names.append(unquote(buffer["uri"]))
            buffer["uri"] = _companion(source, names[-1])
    chunk = json.dumps(document).encode()
    if is_binary:
        chunk += b" " * (-len(chunk) % 4)
        total = start + len(chunk) + len(data) - end
        chunk = _GLB_HEADER.pack(b"glTF", 2, total, len(chunk), b"JSON") + chunk + data[end:]
    source.file.write_bytes(chunk)
    return names


FORMAT = Format(
    endings=(".gltf", ".glb", ".obj", ".fbx"),
    compare="picture",
    merge=text.FORMAT.merge,
    decode=decode,
)
