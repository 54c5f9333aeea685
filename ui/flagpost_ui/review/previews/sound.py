"""A sound before and after: two waveforms on one time scale, each of which can be played."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from flagpost import api
from flagpost.base.decoded import Decoded
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Call
from flagpost_ui.client.playback import Playback
from flagpost_ui.review.previews.base import Comparison, PreviewWidget
from flagpost_ui.review.previews.facts import Facts, load_versions
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.waveform import WaveformView


class SoundView(PreviewWidget):
    """Shows two waveforms above their facts, and plays one at a time."""

    offers_copies = True

    def __init__(self) -> None:
        super().__init__()
        self._versions: list[Decoded] = []
        self._playing: tuple[int, Playback] | None = None
        self._titles = [self.tr("Before"), self.tr("After")]
        self._verbs = [self.tr("Play before"), self.tr("Play after")]
        self._captions = [Label(tone="muted", wrap=True) for _ in self._titles]
        self.waveforms = [WaveformView() for _ in self._titles]
        self._buttons = [
            forms.push_button(verb, partial(self._toggle, side))
            for side, verb in enumerate(self._verbs)
        ]
        self._outcome = forms.Outcome()
        self._facts = Facts()
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._follow)
        self.setFocusProxy(self._buttons[1])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        width = max(button.sizeHint().width() for button in self._buttons)
        for side, waveform in enumerate(self.waveforms):
            self._buttons[side].setMinimumWidth(width)
            waveform.setAccessibleName(self._titles[side])
            waveform.setToolTip(self.tr("Click to play from here"))
            waveform.clicked.connect(partial(self._play, side))
            heading = QHBoxLayout()
            heading.addWidget(self._buttons[side])
            heading.addWidget(self._captions[side], 1)
            layout.addLayout(heading)
            layout.addWidget(waveform, 1)
        layout.addWidget(self._outcome)
        layout.addWidget(self._facts)

    @staticmethod
    def load(comparison: Comparison, call: Call) -> list[Decoded]:
        return load_versions(comparison, call)

    def show_comparison(self, compared: api.Compared, loaded: list[Decoded]) -> None:
        self._stop()
        self._versions = loaded
        longest = max(each.waveform.seconds if each.waveform else 0 for each in loaded)
        for side, version in enumerate(loaded):
            problem = version.problem and f"{self._titles[side]}: {version.problem}"
            self._captions[side].setText(problem)
            self._buttons[side].setVisible(not problem)
            self.waveforms[side].show_waveform(version.waveform, longest)
        self._outcome.say("")
        self._facts.show_versions(loaded)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
        super().hideEvent(event)

    def _toggle(self, side: int) -> None:
        if self._playing and self._playing[0] == side:
            self._stop()
        else:
            self._play(side, 0)

    def _play(self, side: int, start: float) -> None:
        self._stop()
        version = self._versions[side]
        if not version.waveform:
            return
        try:
            self._playing = side, Playback(version.files[0], version.waveform, start)
        except FlagpostError as error:
            self._outcome.fail(error)
            return
        self._outcome.say("")
        self._name_button(side, self.tr("Stop"))
        self._timer.start()

    def _follow(self) -> None:
        if self._playing and not self._playing[1].has_ended():
            side, playback = self._playing
            self.waveforms[side].show_position(playback.position())
        else:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        if self._playing:
            (side, playback), self._playing = self._playing, None
            playback.close()
            self.waveforms[side].show_position(None)
            self._name_button(side, self._verbs[side])

    def _name_button(self, side: int, title: str) -> None:
        self._buttons[side].setText(title)
        self._buttons[side].setAccessibleName(title)
