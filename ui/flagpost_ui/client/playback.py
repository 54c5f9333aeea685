"""Playing decoded samples. No file of the project is parsed in the window's process."""

import time
from collections.abc import Generator
from typing import BinaryIO

from PySide6.QtCore import QCoreApplication

from flagpost.base.decoded import Waveform
from flagpost.errors import FlagpostError

_PERIOD = 60  # milliseconds
_TAIL = 0.4  # seconds that the device may still need for its buffers


def _feed(file: BinaryIO, frame_size: int) -> Generator[bytes, int, None]:
    """Yield as many frames as the device asks for, and nothing once they run out."""
    frames = yield b""
    while True:
        frames = yield file.read(frames * frame_size)


class Playback:
    """Plays a file of 16-bit samples from `start` seconds on, until it is closed."""

    def __init__(self, samples: str, waveform: Waveform, start: float) -> None:
        import miniaudio  # most windows never play a sound

        self._seconds = waveform.seconds
        try:
            self._file = open(samples, "rb")  # noqa: SIM115
        except OSError:
            gone = "Its preview is gone. Choose the file again."
            raise FlagpostError(QCoreApplication.translate("Playback", gone)) from None
        frame_size = 2 * waveform.channels
        self._file.seek(int(start * waveform.rate) * frame_size)
        feed = _feed(self._file, frame_size)
        next(feed)
        try:
            self._device = miniaudio.PlaybackDevice(
                nchannels=waveform.channels,
                sample_rate=waveform.rate,
                buffersize_msec=_PERIOD,
                # The null backend would play in silence, and say nothing.
                backends=[each for each in miniaudio.Backend if each != miniaudio.Backend.NULL],
                app_name="Flagpost",
            )
            self._device.start(feed)
        except miniaudio.MiniaudioError:
            self._file.close()
            silent = "There is no sound device to play it on."
            raise FlagpostError(QCoreApplication.translate("Playback", silent)) from None
        self._began = time.monotonic() - start

    def position(self) -> float:
        """Return how many seconds into the sound it is."""
        return min(time.monotonic() - self._began, self._seconds)

    def has_ended(self) -> bool:
        return time.monotonic() - self._began > self._seconds + _TAIL

    def close(self) -> None:
        self._device.close()
        self._file.close()
