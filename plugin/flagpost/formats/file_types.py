"""What a file's type is called, and whether the system may be asked to open it."""

import mimetypes
import posixpath

from flagpost.base.paths import ProjectPath
from flagpost.base.values import IMAGE_ENDINGS

# Only these are handed to the system. A list of what runs code could never be complete.
_SAFE_TO_OPEN = set(IMAGE_ENDINGS) - {".svg"} | {
    f".{suffix}"
    for group in (
        "bmp dds exr gif hdr ico ktx ktx2 psd psb tif tiff xcf kra ase aseprite",
        "aac aif aiff flac it m4a mid mod mp3 ogg opus s3m wav xm",
        "avi mkv mov mp4 ogv webm",
        "3ds abc blend dae fbx glb gltf mtl obj ply stl usd usdz vox",
        "json md otf pdf ttf txt woff woff2",
    )
    for suffix in group.split()
}
_NAMES = {
    ".blend": "Blender file",
    ".cs": "C# script",
    ".gd": "Godot script",
    ".prefab": "Unity prefab",
    ".tres": "Godot resource",
    ".tscn": "Godot scene",
    ".uasset": "Unreal asset",
    ".umap": "Unreal level",
    ".unity": "Unity scene",
}
_PROGRAMS = (b"#!", b"MZ", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"[Desktop Entry]")


def ending(path: ProjectPath) -> str:
    """Return a file's ending in lower case, with its dot."""
    return posixpath.splitext(path)[1].lower()


def may_open(path: ProjectPath, beginning: bytes) -> bool:
    """Return whether a file, by its name and first bytes, is one that cannot run code."""
    return ending(path) in _SAFE_TO_OPEN and not beginning.startswith(_PROGRAMS)


def describe(path: ProjectPath) -> str:
    """Name a file's type, such as "Godot scene" or "WAV audio"."""
    suffix = ending(path)
    if suffix in _NAMES:
        return _NAMES[suffix]
    media = mimetypes.types_map.get(suffix, "").partition("/")[0]
    noun = media if media in ("audio", "image", "video", "font") else "file"
    return f"{suffix[1:].upper()} {noun}".strip()
