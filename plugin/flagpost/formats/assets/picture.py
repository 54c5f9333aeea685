"""What the decoders of pictures share."""

from typing import TYPE_CHECKING

from flagpost.base.decoded import MAX_PIXELS
from flagpost.formats.format import CannotDecode

if TYPE_CHECKING:
    from PIL.Image import Image


def check_size(width: int, height: int) -> None:
    """Refuse a picture that is too large, before its pixels are read."""
    if width * height > MAX_PIXELS:
        raise CannotDecode(f"At {width} × {height}, this is too large to show.")


def save(image: "Image", name: str = "picture.png") -> str:
    """Write a picture's pixels as a PNG, and return the file's name."""
    pixels = image.convert("RGBA")
    pixels.info.clear()
    pixels.save(name, compress_level=1)
    return name
