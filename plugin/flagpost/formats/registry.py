"""The table of formats. A new kind of file is one module and one row here."""

from flagpost.base.paths import ProjectPath
from flagpost.formats import image, scene, text
from flagpost.formats.file_types import ending
from flagpost.formats.format import Format

FORMATS = (
    image.FORMAT,
    scene.FORMAT,
)


def format_of(path: ProjectPath) -> Format:
    """Return a file's format. A file that no row claims is tried as text."""
    return next((each for each in FORMATS if ending(path) in each.endings), text.FORMAT)
