"""OpenEXR pictures, such as skies and light maps."""

from flagpost.base.decoded import Decoded
from flagpost.formats import text
from flagpost.formats.assets.picture import check_size, save
from flagpost.formats.format import Format, Source


def decode(source: Source) -> Decoded:
    """Tone-map the first part's colours. The curve is fixed, so that two versions compare."""
    import numpy as np
    import OpenEXR
    from PIL import Image

    first, last = OpenEXR.File(str(source.file), header_only=True).header()["dataWindow"]
    check_size(int(last[0]) - int(first[0]) + 1, int(last[1]) - int(first[1]) + 1)
    channels = OpenEXR.File(str(source.file), separate_channels=True).channels()
    planes, brightest = [], 0.0
    for name in _colour_channels(sorted(channels)):
        light = np.nan_to_num(channels[name].pixels.astype(np.float32)).clip(0)
        brightest = max(brightest, float(light.max()))
        shown = (light / (1 + light)) ** (1 / 2.2)  # Reinhard's curve, then a screen's gamma
        planes.append(Image.fromarray(np.rint(shown * 255).astype(np.uint8)))
    image = Image.merge("RGB", planes)
    if "A" in channels:
        alpha = np.nan_to_num(channels["A"].pixels.astype(np.float32)).clip(0, 1)
        image.putalpha(Image.fromarray(np.rint(alpha * 255).astype(np.uint8)))
    facts = {"Channels": ", ".join(sorted(channels)), "Brightest value": f"{brightest:.4g}"}
    return Decoded(facts=facts, files=[save(image)])


def _colour_channels(names: list[str]) -> list[str]:
    """Choose the channels for red, green and blue: the plain ones, a layer's, or one as grey."""
    layers = [name.removesuffix("R") for name in names if name.rpartition(".")[2] == "R"]
    for layer in sorted(layers, key=lambda layer: (layer != "", "Combined" not in layer)):
        if layer + "G" in names and layer + "B" in names:
            return [layer + colour for colour in "RGB"]
    return [next((name for name in ("Y", "R") if name in names), names[0])] * 3


FORMAT = Format(endings=(".exr",), compare="picture", merge=text.FORMAT.merge, decode=decode)
