"""Playing a message's checkpoint."""

import threading
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.values import Event, Message
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.consent import with_consent
from flagpost_ui.panel.banners.banner import Banner

_QUOTE_LENGTH = 60
_LAST_LINES = 4
_NAMED_PATHS = 3


class Playing(QObject):
    """Runs one game at a time, and shows it in a banner with Stop."""

    failed = Signal(object)

    def __init__(
        self, bridge: Bridge, activities: Activities, banner: Banner, panel: QWidget
    ) -> None:
        super().__init__(panel)
        self._bridge, self._activities = bridge, activities
        self._banner, self._panel = banner, panel
        self._cancel = threading.Event()  # of the latest game

    def play(self, message: Message) -> None:
        """Play the game as it was before a message, in place of any that is running."""
        self._bridge.call(api.Games(message.id), partial(self._choose, message), self.failed.emit)

    def _choose(self, message: Message, found: api.GameList) -> None:
        def ask(game: str) -> None:
            start = partial(self._start, message, game)
            with_consent(self._bridge, self._panel, start, self.failed.emit)

        if len(found.games) == 1:
            ask(found.games[0])
            return
        menu = QMenu(self._panel)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName(self.tr("Games"))
        for game in found.games:
            name = printable(game).replace("&", "&&") or self.tr("the main project")
            menu.addAction(self.tr("Play {0}").format(name), partial(ask, game))
        menu.popup(QCursor.pos())

    def _start(self, message: Message, game: str) -> None:
        def on_event(event: Event) -> None:
            if isinstance(event, api.PlayStarted) and not cancel.is_set():
                self._banner.say(
                    self._describe(message, event), [(self.tr("Stop game"), cancel.set)]
                )

        def ended(answer: api.Played | FlagpostError) -> None:
            if cancel is self._cancel:
                self._banner.hide()
                self._report(answer)

        self._cancel.set()
        self._banner.hide()
        title, request = self.tr("Preparing the game"), api.Play(message.id, game)
        cancel = self._cancel = self._activities.run(title, request, ended, ended, on_event)

    def _describe(self, message: Message, started: api.PlayStarted) -> str:
        quote = " ".join(message.text.split()) or self.tr("Checkpoint")
        if len(quote) > _QUOTE_LENGTH:
            quote = quote[:_QUOTE_LENGTH].rstrip() + "…"
        text = self.tr("Playing a copy from before “{0}”.").format(quote)
        if started.left_out:
            paths = [printable(each.path) for each in started.left_out[:_NAMED_PATHS]]
            more = ["…"] if len(started.left_out) > _NAMED_PATHS else []
            text += "\n" + self.tr("Not in the copy: {0}").format(", ".join(paths + more))
        return text

    def _report(self, answer: api.Played | FlagpostError) -> None:
        if isinstance(answer, api.Played):
            if answer.status:
                ending = self.tr("The game ended with status {0}.").format(answer.status)
                last = answer.output.strip().splitlines()[-_LAST_LINES:]
                self.failed.emit(FlagpostError("\n".join([ending, *map(printable, last)])))
        elif not isinstance(answer, Cancelled):
            self.failed.emit(answer)
