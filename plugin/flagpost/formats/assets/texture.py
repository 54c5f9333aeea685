"""Photoshop, TIFF and DDS pictures."""

from flagpost.base.decoded import Decoded
from flagpost.formats import text
from flagpost.formats.assets.picture import check_size, save
from flagpost.formats.format import Format, Source


def decode(source: Source) -> Decoded:
    """Decode a PSD's flattened picture, a TIFF's first page or a DDS's largest level."""
    import numpy as np
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # `check_size` is stricter, and names the size
    with Image.open(source.file, formats=("PSD", "TIFF", "DDS")) as image:
        check_size(*image.size)
        facts = {"Colours": image.mode}
        if compression := getattr(image, "pixel_format", None):
            facts["Compression"] = compression
        if not image.mode.startswith(("I", "F")):
            return Decoded(facts=facts, files=[save(image)])
        # A height map. Pillow would clip it to white.
        values = np.nan_to_num(np.asarray(image, np.float64), posinf=0, neginf=0)
        low, high = values.min(), values.max()
        black, white = min(low, 0), max(high, 1 if image.mode == "F" else 65535)
        grey = np.rint((values - black) / (white - black) * 255).astype(np.uint8)
        facts = {"Colours": "Grey", "Values": f"{low:g} to {high:g}"}
        return Decoded(facts=facts, files=[save(Image.fromarray(grey))])


FORMAT = Format(
    endings=(".psd", ".tif", ".tiff", ".dds"),
    compare="picture",
    merge=text.FORMAT.merge,
    decode=decode,
)
