"""The table of formats. A new kind of file is one module and one row here."""

import codecs

from flagpost.base.paths import ProjectPath
from flagpost.formats import gdscript, image, scene, text
from flagpost.formats.assets import blend, exr, mesh, sound, texture
from flagpost.formats.file_types import ending
from flagpost.formats.format import Format

FORMATS = (
    gdscript.FORMAT,
    image.FORMAT,
    scene.FORMAT,
    scene.SETTINGS_FORMAT,
    blend.FORMAT,
    exr.FORMAT,
    mesh.FORMAT,
    sound.FORMAT,
    texture.FORMAT,
)


def format_of(path: ProjectPath, *beginnings: bytes) -> Format:
    """Return a file's format, by its name or how its versions begin. Text is the default."""
    starts = [data[:64].removeprefix(codecs.BOM_UTF8).replace(b"\r", b"") for data in beginnings]
    for each in FORMATS:
        if ending(path) in each.endings or any(start.startswith(each.headers) for start in starts):
            return each
    return text.FORMAT
