"""Find what broke: choosing the judge, following the search, and answering for each state."""

import textwrap
from functools import partial
from typing import Literal

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent
from PySide6.QtWidgets import QComboBox, QDialog, QHBoxLayout, QLayout, QListWidget, QWidget

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.values import Event, Message
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.consent import with_consent
from flagpost_ui.client.latest import Latest
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.findings import list_problems, name_suspect
from flagpost_ui.widgets.labels import Label


class BisectDialog(QDialog):
    """Runs one search at a time. Closing it ends the search, and its game."""

    found = Signal(object, object)  # a Suspect with changes to show, and the Bisected

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Find what broke"))
        self._bridge = bridge
        self._latest = Latest(self)
        self._request = api.Bisect()
        self._result = api.Bisected("not_broken", 0)
        self._question = api.VerdictWanted("", "", "none")
        self._heading = forms.heading(scale=1.15)
        self._step = forms.Outcome()
        self._text = Label(wrap=True)
        self._details = forms.Outcome()
        self._activities = Activities(bridge)
        self._by_checks = forms.Radio(
            self.tr("Let the &checks judge: what is missing or fails to load")
        )
        self._by_me = forms.Radio(self.tr("Let &me judge: I try the game at each step"))
        self._by_checks.setChecked(True)
        self._games = QComboBox()
        self._games.setAccessibleName(self.tr("Game"))
        self._by_me.toggled.connect(self._games.setEnabled)
        self._games.setEnabled(False)
        self._suspects = QListWidget()
        self._suspects.setAccessibleName(self.tr("Suspects"))
        self._suspects.setFixedHeight(6 * self.fontMetrics().height())
        self._suspects.currentRowChanged.connect(lambda: self._show_review_button())
        self._suspects.itemDoubleClicked.connect(lambda: self._review_suspect())
        self._start = forms.push_button(self.tr("&Start"), self._begin)
        self._review = forms.push_button(self.tr("&Review changes"), self._review_suspect)
        self._close = forms.push_button(self.tr("Close"), self.reject)
        self._again = forms.push_button(self.tr("Play &again"), partial(self._answer, "again"))
        self._folder = forms.push_button(self.tr("&Open the copy's folder"), self._open_folder)
        self._verdicts = [
            forms.push_button(self.tr("&Works"), partial(self._answer, "good")),
            forms.push_button(self.tr("&Broken"), partial(self._answer, "bad")),
            forms.push_button(self.tr("S&kip"), partial(self._answer, "skip")),
        ]
        self._verdicts[-1].setToolTip(self.tr("Skip this step if another fault gets in the way"))
        self._lay_out()

    def _lay_out(self) -> None:
        buttons = QHBoxLayout()
        for button in (*self._verdicts, self._again, self._folder):
            button.setAutoDefault(False)  # a key meant for the game must not answer
            buttons.addWidget(button)
        buttons.addStretch()
        buttons.addWidget(forms.button_box(self._start, self._close, self._review))
        layout = forms.column(self, 540)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        words = (self._step, self._heading, self._text, self._details, self._suspects)
        for widget in (*words, self._by_checks, self._by_me, self._games, self._activities):
            layout.addWidget(widget)
        layout.addLayout(buttons)

    def open_for(self, conversation: str | None, good: Message | None = None) -> None:
        """Offer to search a conversation, from its beginning or from a message's checkpoint."""
        self._request = api.Bisect(conversation, good.id if good else None)
        since = self.tr("the conversation began")
        if good:
            since = self.tr("just before “{0}”").format(
                printable(textwrap.shorten(good.text, 80, placeholder="…"))
            )
        text = self.tr(
            "Flagpost tries a few of the states since {0}, halving the rest each time. "
            "Your project stays as it is."
        )
        self._games.clear()
        self._offer(self.tr("Which change broke the game?"), text.format(since))
        self.open()
        self._start.setEnabled(False)
        self._latest.start(partial(self._bridge.call, api.Games()), self._list_games, self._fail)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._latest.stop()

    def _list_games(self, found: api.GameList) -> None:
        for game in found.games:
            self._games.addItem(printable(game) or self.tr("The main project"), game)
        self._games.setVisible(len(found.games) > 1)
        self._start.setEnabled(True)
        self._start.setFocus()

    def _show_only(self, *shown: QWidget) -> None:
        choice = (self._by_checks, self._by_me, self._games, self._start)
        others = (self._again, self._folder, self._suspects, self._review)
        for widget in (*choice, *self._verdicts, *others):
            widget.setVisible(widget in shown)

    def _offer(self, heading: str, text: str) -> None:
        """Show the choice of judge, as at first and after a search that named nothing."""
        self._step.say("")
        self._details.say("")
        self._heading.setText(heading)
        self._text.setText(text)
        self._show_only(self._by_checks, self._by_me, self._start)
        self._games.setVisible(self._games.count() > 1)
        self._start.setEnabled(True)
        self._start.setDefault(True)

    def _begin(self) -> None:
        ask = self._by_me.isChecked()
        self._request = replace(self._request, ask=ask, game=self._games.currentData())
        if ask and self._games.count():
            with_consent(self._bridge, self, self._search, self._fail)
        else:
            self._search()

    def _search(self) -> None:
        def on_event(event: Event) -> None:
            if request is self._request and self.isVisible():
                self._follow(event)

        if self.isVisible():
            request = self._request = replace(self._request)
            self._heading.setText(self.tr("Searching"))
            self._wait()
            begin = partial(self._activities.run, self.tr("Searching"), request, on_event=on_event)
            self._latest.start(begin, self._conclude, self._fail)

    def _wait(self) -> None:
        self._text.setText(self.tr("Getting it ready…") if self._request.ask else "")
        self._details.say("")
        self._show_only()
        self._activities.setMaximumHeight(self.screen().size().height())

    def _follow(self, event: Event) -> None:
        if isinstance(event, api.Trying):
            step = self.tr("Step {0} of about {1}").format(event.run, event.run + event.left)
            self._step.say(step)
            self._heading.setText(printable(event.title))
        elif isinstance(event, api.VerdictWanted):
            self._ask(event)

    def _ask(self, question: api.VerdictWanted) -> None:
        self._question = question
        text, extra = {
            "running": (self.tr("The game is running in a copy. Does it work?"), []),
            "ended": (self.tr("The game has ended. Did it work?"), [self._again]),
            "none": (self.tr("Open the copy in your engine. Does it work?"), [self._folder]),
        }[question.game]
        self._text.setText(text)
        self._details.say("\n".join(map(printable, question.output.splitlines())))
        self._activities.setMaximumHeight(0)  # it is the user who is waited for
        self._show_only(*self._verdicts, *extra)
        self._text.setFocus(Qt.FocusReason.OtherFocusReason)

    def _answer(self, verdict: Literal["good", "bad", "skip", "again"]) -> None:
        self._wait()
        answer = api.GiveVerdict(self._question.question, verdict)
        self._bridge.call(answer, lambda _: None, self._details.fail)

    def _open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._question.folder))

    def _fail(self, error: FlagpostError) -> None:
        self._offer(self.tr("The search has stopped"), self.tr("Your project is as it was."))
        self._details.fail(error)

    def _conclude(self, result: api.Bisected) -> None:
        self._result = result
        if result.culprit and result.culprit.changes:
            self.accept()
            self.found.emit(result.culprit, result)
        elif result.culprit or result.suspects:
            self._result = replace(result, suspects=result.suspects or [result.culprit])
            self._list_suspects()
        else:
            self._offer(*self._explain(result))
            self._details.say(list_problems(result.problems) or printable(result.output))

    def _explain(self, result: api.Bisected) -> tuple[str, str]:
        """Return a heading and advice for a search that named nothing."""
        if result.outcome == "always_broken" and not self._request.ask:
            self._by_me.setChecked(True)
            advice = self.tr("These were there from the start. For another fault, be the judge.")
            return self.tr("The checks find nothing new"), advice
        if result.outcome == "always_broken":
            advice = self.tr("Search from an earlier message, or in an earlier conversation.")
            return self.tr("It was broken from the start"), advice
        if result.outcome == "all_skipped":
            return self.tr("Nothing is known"), self.tr("Every state was skipped.")
        if self._request.ask:
            advice = self.tr("If the fault is in an unsaved document, save it and search again.")
            return self.tr("The newest state works"), advice
        self._by_me.setChecked(True)
        advice = self.tr("If the game looks or plays wrong, be the judge yourself.")
        return self.tr("The checks find nothing broken"), advice

    def _list_suspects(self) -> None:
        why = self.tr("The states between them were skipped, or have expired.")
        self._offer(self.tr("It broke with one of these"), why)
        self._suspects.clear()
        names = map(name_suspect, self._result.suspects)
        self._suspects.addItems([name[:1].upper() + name[1:] for name in names])
        self._suspects.setCurrentRow(0)
        self._show_only(self._suspects, self._review)
        self._review.setDefault(True)

    def _show_review_button(self) -> None:
        row = self._suspects.currentRow()
        has_changes = row >= 0 and self._result.suspects[row].changes
        forms.enable_unless(self._review, "" if has_changes else self.tr("Its snapshot is gone"))

    def _review_suspect(self) -> None:
        if (suspect := self._result.suspects[self._suspects.currentRow()]).changes:
            self.found.emit(suspect, self._result)
