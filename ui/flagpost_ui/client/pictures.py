"""Decoding and comparing images. All of this runs on a worker."""

import warnings
from functools import reduce
from typing import Literal, NamedTuple

from PIL import Image, ImageChops
from PySide6.QtCore import QCoreApplication, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from flagpost.api import Extract, Span
from flagpost.base.decoded import MAX_PIXELS
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Call

MAX_BYTES = 256 * 2**20
MAX_SVG = 2 * 2**20
_SVG_SIDE = 2048
# Qt reads only uncompressed TGA with a footer, which few game textures are.
_FORMATS = ("PNG", "JPEG", "WEBP", "TGA")
_CHANGED = (255, 0, 200, 190)


class Pair(NamedTuple):
    """Two versions of an image, with a tint for the pixels that differ."""

    images: list[QImage | str]  # before and after; a sentence where there is none
    overlay: QImage | None
    changed: int  # pixels


def load(call: Call, span: Span, side: Literal["old", "new"], path: str, size: int) -> Image.Image:
    """Fetch and decode one side's image.

    Raises FlagpostError, with the reason that it cannot be shown.
    """
    is_svg = path.lower().endswith(".svg")
    if size > (MAX_SVG if is_svg else MAX_BYTES):
        raise FlagpostError(
            QCoreApplication.translate("Pictures", "This file is too large to show.")
        )
    file = call(Extract(span, side, path)).file
    try:
        if is_svg:
            return _render_svg(file)
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise FlagpostError(
                    QCoreApplication.translate(
                        "Pictures", "At {0} × {1}, this is too large to show."
                    ).format(*image.size)
                )
            return image.convert("RGBA")
    except Image.DecompressionBombError:
        raise FlagpostError(
            QCoreApplication.translate("Pictures", "This image claims a size too large to show.")
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise FlagpostError(
            QCoreApplication.translate("Pictures", "This image is damaged, or of another format.")
        ) from None


def _render_svg(file: str) -> Image.Image:
    reader = QImageReader(file, b"svg")
    if max(reader.size().width(), reader.size().height()) > _SVG_SIDE:
        limit = QSize(_SVG_SIDE, _SVG_SIDE)
        reader.setScaledSize(reader.size().scaled(limit, Qt.AspectRatioMode.KeepAspectRatio))
    if (image := reader.read().convertToFormat(QImage.Format.Format_RGBA8888)).isNull():
        raise ValueError
    return Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits()))


def to_qimage(image: Image.Image) -> QImage:
    """Convert an RGBA image to a QImage that owns its pixels."""
    data = image.tobytes()
    borrowed = QImage(data, image.width, image.height, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def thumbnail(image: Image.Image, side: int) -> QImage:
    """Scale an image to fit a square. Pixel art is enlarged by whole steps."""
    if (scale := side // max(image.size)) >= 1:
        return to_qimage(
            image.resize((image.width * scale, image.height * scale), Image.Resampling.NEAREST)
        )
    image.thumbnail((side, side))
    return to_qimage(image)


def compare(sides: list[Image.Image | str]) -> Pair:
    """Find the pixels that differ between two images. A side may be a sentence instead."""
    images = [side if isinstance(side, str) else to_qimage(side) for side in sides]
    before, after = sides
    if isinstance(before, str) or isinstance(after, str):
        return Pair(images, None, 0)
    # Premultiplied, since the colour of a clear pixel is not seen.
    box = (0, 0, *after.size)
    difference = ImageChops.difference(before.convert("RGBa").crop(box), after.convert("RGBa"))
    mask = reduce(ImageChops.lighter, difference.split()).point(lambda value: 255 if value else 0)
    overlay = Image.new("RGBA", after.size)
    overlay.paste(_CHANGED, mask=mask)
    return Pair(images, to_qimage(overlay), mask.histogram()[255])
