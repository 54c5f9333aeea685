"""One changed file, shown in the way that suits it."""

from functools import partial
from typing import Literal, NamedTuple

from PIL.Image import Image
from pygments.lexer import Lexer
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from flagpost import api
from flagpost.base.paths import printable, split
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client import pictures
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Call
from flagpost_ui.client.latest import Latest
from flagpost_ui.review.previews.image import ImagePair
from flagpost_ui.review.previews.scene import ObjectsView
from flagpost_ui.review.previews.text import LinesView, has_two_sides
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.controls import Card
from flagpost_ui.widgets.highlight import lexer_for
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import data_size, tooltip

Side = Literal["old", "new"]


class _Loaded(NamedTuple):
    compared: api.Compared
    lexer: Lexer | None
    pair: pictures.Pair | None


def _path_on(side: Side, item: api.ReviewItem) -> str:
    return (item.moved_from if side == "old" else None) or item.path


def _load(span: api.Span, item: api.ReviewItem, as_text: bool, absent: str, call: Call) -> _Loaded:
    """Runs on a worker."""
    compared = call(api.Compare(span, item.path, item.moved_from, as_text))

    def image(side: Side, size: int | None) -> Image | str:
        try:
            return (
                absent
                if size is None
                else pictures.load(call, span, side, _path_on(side, item), size)
            )
        except Cancelled:
            raise
        except FlagpostError as error:
            return str(error)

    if compared.kind == "image":
        sides = [image("old", compared.old_size), image("new", compared.new_size)]
        return _Loaded(compared, None, pictures.pair(sides))
    return _Loaded(compared, lexer_for(split(item.path)[1]) if compared.lines else None, None)


class Detail(QWidget):
    def __init__(self, activities: Activities) -> None:
        super().__init__()
        self._activities, self._latest = activities, Latest(self)
        self._span, self._items = api.Span(None), list[api.ReviewItem]()
        self._title, self._facts = forms.heading(), Label(tone="muted")
        self._notes = forms.Outcome()
        self._which = QComboBox()
        self._which.setAccessibleName(self.tr("The asset or a sidecar"))
        self._which.activated.connect(lambda: self._ask())
        self._lines, self._objects, self._images = LinesView(), ObjectsView(), ImagePair()
        self._as_text, self._unified = (
            forms.CheckBox(self.tr("As te&xt")),
            forms.CheckBox(self.tr("&Unified")),
        )
        self._as_text.clicked.connect(lambda: self._ask())
        self._unified.toggled.connect(self._lines.set_unified)
        titles: dict[Side, str] = {"old": self.tr("Open &before"), "new": self.tr("Open &after")}
        self._open = {
            side: forms.push(title, partial(self._extract, side)) for side, title in titles.items()
        }
        self._pages, self._blank = QStackedWidget(), Card(fill=0.03, edge=0.15)
        self._reason = forms.Outcome()
        self._reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        forms.column(self._blank).addWidget(self._reason)
        for page in (self._blank, self._lines, self._objects, self._images):
            self._pages.addWidget(page)
        tools = QHBoxLayout()
        tools.addStrut(self._open["old"].sizeHint().height())  # so that the page does not jump
        tools.addWidget(self._facts, 1)
        tools.addWidget(self._which)
        tools.addWidget(self._as_text)
        tools.addWidget(self._unified)
        for button in self._open.values():
            button.setToolTip(self.tr("Open a read-only copy in the system's application"))
            tools.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 0, 0, 0)
        layout.addWidget(self._title)
        layout.addLayout(tools)
        layout.addWidget(self._notes)
        layout.addWidget(self._pages, 1)
        self.show_nothing("")

    def show_nothing(self, reason: str) -> None:
        self._clear(reason)
        for control in (self._which, self._as_text, self._unified, *self._open.values()):
            control.hide()

    def _clear(self, reason: str) -> None:
        self._latest.stop()
        self._title.setText("")
        self._facts.setText("")
        self._notes.say("")
        self._reason.say(reason)
        self._pages.setCurrentWidget(self._blank)

    def show_item(self, span: api.Span, item: api.ReviewItem) -> None:
        self.show_nothing("")
        self._span, self._items = span, [item, *item.sidecars]
        self._which.clear()
        self._which.addItems([printable(split(each.path)[1]) for each in self._items])
        self._as_text.setChecked(False)
        self._ask()

    def focus_content(self) -> None:
        if (page := self._pages.currentWidget()) and page is not self._blank:
            page.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _item(self) -> api.ReviewItem:
        return self._items[self._which.currentIndex()]

    def _ask(self) -> None:
        # The controls stay until the answer comes, or the one just used would lose the focus.
        self._clear("")
        item, as_text = self._item(), self._as_text.isChecked()
        self._title.setText(printable(" → ".join(filter(None, [item.moved_from, item.path]))))
        self._title.setToolTip(tooltip(self._title.text()))
        self._which.setVisible(len(self._items) > 1)
        work = partial(_load, self._span, item, as_text, self.tr("no such file"))
        self._latest.start(
            partial(self._activities.work, self.tr("Comparing"), work),
            self._show,
            self._reason.fail,
        )

    def _show(self, loaded: _Loaded) -> None:
        compared = loaded.compared
        sizes: dict[Side, int | None] = {"old": compared.old_size, "new": compared.new_size}
        known = " → ".join(dict.fromkeys(data_size(n) for n in sizes.values() if n is not None))
        self._facts.setText(" · ".join(filter(None, [printable(compared.what), known])))
        notes = " ".join(compared.notes)
        is_svg = self._item().path.lower().endswith(".svg")
        self._as_text.setVisible(compared.kind == "scene" or is_svg or self._as_text.isChecked())
        self._unified.setVisible(has_two_sides(compared.lines))
        for side, button in self._open.items():
            button.setVisible(compared.kind in ("image", "other") and sizes[side] is not None)
        if loaded.pair:
            self._pages.setCurrentWidget(self._images)
            self._images.show_pair(loaded.pair)
        elif compared.objects:
            self._pages.setCurrentWidget(self._objects)
            self._objects.show_objects(compared.objects)
        elif compared.lines:
            self._pages.setCurrentWidget(self._lines)
            self._lines.show_lines(compared.lines, loaded.lexer)
        elif compared.kind == "other":
            advice = self.tr("Flagpost cannot show this file. Open a copy, above, to look at it.")
            self._reason.say(notes or (advice if known else ""))
        else:
            self._reason.say(notes or self.tr("No line differs."))
        self._notes.say("" if self._pages.currentWidget() is self._blank else notes)

    def _extract(self, side: Side) -> None:
        request = api.Extract(self._span, side, _path_on(side, self._item()))
        self._activities.run(self.tr("Making a copy"), request, self._launch, self._notes.fail)

    def _launch(self, copy: api.Extracted) -> None:
        if not copy.may_open:
            text = self.tr("Flagpost does not open what might run as a program. The copy is {0}")
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(copy.file)):
            text = self.tr("No application would open it. The copy is {0}")
        else:
            return
        self._notes.say(text.format(printable(copy.file)), "warning")
