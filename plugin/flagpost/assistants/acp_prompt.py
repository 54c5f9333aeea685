"""A prompt's texts and attachments as ACP's content blocks."""

import base64
import contextlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from acp import schema
from PIL import Image

from flagpost.machine.home import PASTED, data_folder

# Models refuse a whole request for one picture that is larger, or of another format.
MAX_IMAGE_BYTES = 3_500_000
MAX_IMAGE_SIDE = 8000
MAX_IMAGES = 5
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def blocks(texts: Sequence[str], attachments: Sequence[Path], *, with_images: bool) -> list[Any]:
    """Return the texts, a link to each attachment and, `with_images`, the pictures among them.

    Pasted pictures that come alone have no links, since Gemini CLI asks before it follows one out
    of the project. Beside any link it drops a picture that has none.
    """
    found: list[Any] = [schema.TextContentBlock(type="text", text=text) for text in texts]
    room = MAX_IMAGES if with_images else 0
    for file in attachments:
        found.append(
            schema.ResourceContentBlock(type="resource_link", name=file.name, uri=file.as_uri())
        )
        if room and (image := _image(file)):
            found.append(image)
            room -= 1
    pasted = all(file.parent == data_folder() / PASTED for file in attachments)
    if pasted and sum(each.type == "image" for each in found) == len(attachments):
        return [each for each in found if each.type != "resource_link"]
    return found


def _image(file: Path) -> schema.ImageContentBlock | None:
    # What cannot be read as a picture still has its link.
    with contextlib.suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        if not file.is_file() or file.stat().st_size > MAX_IMAGE_BYTES:
            return None
        data = file.read_bytes()
        with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
            if max(picture.size) > MAX_IMAGE_SIDE:
                return None
            picture.verify()
            kind = "jpeg" if picture.format == "MPO" else str(picture.format).lower()
        encoded = base64.b64encode(data).decode()
        return schema.ImageContentBlock(type="image", data=encoded, mime_type=f"image/{kind}")
    return None
