"""Sounds, shown as waveforms that can be played."""

import math

from flagpost.base.decoded import Decoded, Waveform
from flagpost.formats import text
from flagpost.formats.format import CannotDecode, Format, Source

_MAX_MINUTES = 15
_MAX_RATE = 48_000
_COLUMNS = 1200
_FULL_SCALE = 2**15
_SAMPLES = "samples.pcm"


def decode(source: Source) -> Decoded:
    """Decode a sound to 16-bit samples in one or two channels, and outline its waveform."""
    import miniaudio
    import numpy as np

    data = source.file.read_bytes()
    if data.startswith(b"OggS") and b"OpusHead" in data[:64]:
        raise CannotDecode("This is Opus, and Flagpost reads only Vorbis in an Ogg file.")
    readers = {
        b"RIFF": miniaudio.wav_get_info,
        b"RF64": miniaudio.wav_get_info,
        b"OggS": miniaudio.vorbis_get_info,
        b"fLaC": miniaudio.flac_get_info,
    }
    info = readers.get(data[:4], miniaudio.mp3_get_info)(data)  # a name often lies
    if info.duration > _MAX_MINUTES * 60:
        raise CannotDecode(f"At over {_MAX_MINUTES} minutes, this is too long to show.")
    channels, rate = min(info.nchannels, 2), min(info.sample_rate, _MAX_RATE)
    sound = miniaudio.decode(data, nchannels=channels, sample_rate=rate)
    samples = np.frombuffer(sound.samples, np.int16)
    if not (frames := len(samples) // channels):
        raise CannotDecode("This sound has no samples.")
    samples.tofile(_SAMPLES)

    starts = np.linspace(0, frames, min(frames, _COLUMNS), endpoint=False).astype(int) * channels
    lows, highs = (
        each.reduceat(samples, starts) / _FULL_SCALE for each in (np.minimum, np.maximum)
    )
    peak = max(-lows.min(), highs.max())
    minutes, seconds = divmod(round(frames / rate, 3), 60)
    facts = {
        "Length": f"{minutes:.0f}:{seconds:06.3f}",
        "Channels": {1: "Mono", 2: "Stereo"}.get(info.nchannels, str(info.nchannels)),
        "Sample rate": f"{info.sample_rate:,} Hz",
        "Peak": f"{20 * math.log10(peak):z.1f} dB" if peak else "Silence",
    }
    outline = list(zip(lows.round(4).tolist(), highs.round(4).tolist(), strict=True))
    return Decoded(
        facts=facts, files=[_SAMPLES], waveform=Waveform(frames / rate, rate, channels, outline)
    )


FORMAT = Format(
    endings=(".wav", ".ogg", ".mp3", ".flac"),
    compare="sound",
    merge=text.FORMAT.merge,
    decode=decode,
)
