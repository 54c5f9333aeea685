"""What a file is, as far as its name and first bytes tell."""

import mimetypes
import posixpath

from flagpost.base.paths import ProjectPath
from flagpost.base.values import IMAGE_ENDINGS

_IMAGES = set(IMAGE_ENDINGS)
_SCENES = {".tscn", ".tres", ".unity", ".prefab", ".asset", ".mat"}
# Only these are handed to the system. A list of what runs code could never be complete.
_SAFE_TO_OPEN = _IMAGES - {".svg"} | {
    f".{ending}"
    for group in (
        "bmp dds exr gif hdr ico ktx ktx2 psd psb tif tiff xcf kra ase aseprite",
        "aac aif aiff flac it m4a mid mod mp3 ogg opus s3m wav xm",
        "avi mkv mov mp4 ogv webm",
        "3ds abc blend dae fbx glb gltf mtl obj ply stl usd usdz vox",
        "json md otf pdf ttf txt woff woff2",
    )
    for ending in group.split()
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


def _ending(path: ProjectPath) -> str:
    return posixpath.splitext(path)[1].lower()


def is_image(path: ProjectPath) -> bool:
    return _ending(path) in _IMAGES


def is_scene(path: ProjectPath) -> bool:
    return _ending(path) in _SCENES


def may_open(path: ProjectPath, beginning: bytes) -> bool:
    return _ending(path) in _SAFE_TO_OPEN and not beginning.startswith(_PROGRAMS)


def described(path: ProjectPath) -> str:
    if (ending := _ending(path)) in _NAMES:
        return _NAMES[ending]
    media = mimetypes.types_map.get(ending, "").partition("/")[0]
    noun = media if media in ("audio", "image", "video", "font") else "file"
    return f"{ending[1:].upper()} {noun}".strip()
