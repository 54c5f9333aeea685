"""What a decoder makes of a sound, a mesh or a picture."""

from typing import TypeAlias

from msgspec import Struct, field

MAX_PIXELS = 8192 * 4096

Bounds: TypeAlias = tuple[list[float], list[float]]  # a box's lowest and highest corner


class Waveform(Struct, frozen=True):
    """A sound's outline, and the layout of its 16-bit samples."""

    seconds: float
    rate: int
    channels: int
    outline: list[tuple[float, float]]  # the lowest and highest sample of each column, from -1 to 1


class Decoded(Struct, frozen=True, kw_only=True):
    """One version of an asset, in forms that are safe to read."""

    facts: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # a PNG for each view, or a sound's samples
    problem: str = ""  # a sentence, if there are no files
    waveform: Waveform | None = None
    bounds: Bounds | None = None  # a mesh's
    needs: list[str] = field(default_factory=list)  # files that it names, and is decoded with
