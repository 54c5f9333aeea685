"""One changed file, shown in the way that suits it."""

from functools import partial

from PySide6.QtCore import Qt, QUrl, Signal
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
from flagpost.base.values import GODOT_SCENES, Preview
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Call
from flagpost_ui.client.latest import Latest
from flagpost_ui.review.blame_bar import BlameBar
from flagpost_ui.review.picks import Picks
from flagpost_ui.review.previews.base import Comparison, PreviewWidget, Side, path_on
from flagpost_ui.review.previews.picking import Picker
from flagpost_ui.review.previews.registry import PREVIEWS
from flagpost_ui.review.scene_pictures import ScenePictures
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.controls import Card
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import data_size, tooltip


def _load(
    span: api.Span, item: api.ReviewItem, as_text: bool, call: Call
) -> tuple[api.Compared, object]:
    """Compare a file, and load what its preview needs. It runs on a worker."""
    compared = call(api.Compare(span, item.path, item.moved_from, as_text, item.kind == "added"))
    return compared, PREVIEWS[compared.kind].load(Comparison(span, item, compared), call)


class Detail(QWidget):
    """The review's right side: one file's name, sizes and notes, above its preview."""

    picks_changed = Signal()

    def __init__(self, activities: Activities) -> None:
        super().__init__()
        self.picks: Picks | None = None  # None where nothing can be reverted
        self._activities = activities
        self._latest = Latest(self)
        self._span = api.Span(None)
        self._items: list[api.ReviewItem] = []
        self._title = forms.heading()
        self._summary = Label(tone="muted")
        self._notes = forms.Outcome()
        self._file_picker = QComboBox()
        self._file_picker.setAccessibleName(self.tr("The asset or a sidecar"))
        self._file_picker.activated.connect(lambda: self._ask())
        self._previews: dict[Preview, PreviewWidget] = {}
        self._options: list[QWidget] = []
        self._as_text = forms.CheckBox(self.tr("As te&xt"))
        self._as_text.clicked.connect(lambda: self._ask())
        titles: dict[Side, str] = {"old": self.tr("Open &before"), "new": self.tr("Open &after")}
        self._open = {
            side: forms.push_button(title, partial(self._extract, side))
            for side, title in titles.items()
        }
        self.blame = BlameBar(activities)
        self._pictures = ScenePictures(activities)
        self._pages = QStackedWidget()
        self._blank = Card(fill=0.03, edge=0.15)
        self._reason = forms.Outcome()
        self._reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        forms.column(self._blank).addWidget(self._reason)
        self._pages.addWidget(self._blank)
        self._tools = tools = QHBoxLayout()
        tools.addStrut(self._open["old"].sizeHint().height())  # so that the page does not jump
        tools.addWidget(self._summary, 1)
        tools.addWidget(self._file_picker)
        tools.addWidget(self._as_text)
        for button in self._open.values():
            button.setToolTip(self.tr("Open a read-only copy in the system's application"))
            tools.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 0, 0, 0)
        layout.addWidget(self._title)
        layout.addLayout(tools)
        layout.addWidget(self._notes)
        layout.addWidget(self._pictures, 2)
        layout.addWidget(self._pages, 1)
        layout.addWidget(self.blame)
        self.show_nothing("")

    def _preview(self, kind: Preview) -> PreviewWidget:
        """Return the widget for a kind of comparison, which is made at its first use."""
        if kind not in self._previews:
            self._previews[kind] = preview = PREVIEWS[kind]()
            preview.spot_changed.connect(self._look_up)
            if picker := preview.picker:
                picker.changed.connect(partial(self._on_picked, picker, kind == "text"))
            self._pages.addWidget(preview)
            for option in preview.options:
                self._tools.insertWidget(self._tools.indexOf(self._open["old"]), option)
                option.hide()
            self._options += preview.options
        return self._previews[kind]

    def show_nothing(self, reason: str) -> None:
        self._clear(reason)
        for control in (self._file_picker, self._as_text, *self._options, *self._open.values()):
            control.hide()

    def _clear(self, reason: str) -> None:
        self._latest.stop()
        self._title.setText("")
        self._summary.setText("")
        self._notes.say("")
        self._reason.say(reason)
        self._pages.setCurrentWidget(self._blank)
        self._pictures.show_scene(None)
        self.blame.look_up(None)
        self.blame.hide()

    def show_item(self, span: api.Span, item: api.ReviewItem) -> None:
        self.show_nothing("")
        self._span = span
        self._items = [item, *item.sidecars]
        self._file_picker.clear()
        self._file_picker.addItems([printable(split(each.path)[1]) for each in self._items])
        self._as_text.setChecked(False)
        self._ask()

    def focus_content(self) -> None:
        if (page := self._pages.currentWidget()) and page is not self._blank:
            page.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _item(self) -> api.ReviewItem:
        return self._items[self._file_picker.currentIndex()]

    def _ask(self) -> None:
        # The controls stay until the answer comes, or the one just used would lose the focus.
        self._clear("")
        item = self._item()
        as_text = self._as_text.isChecked()
        self._title.setText(printable(" → ".join(filter(None, [item.moved_from, item.path]))))
        self._title.setToolTip(tooltip(self._title.text()))
        self._file_picker.setVisible(len(self._items) > 1)
        work = partial(_load, self._span, item, as_text)
        self._latest.start(
            partial(self._activities.work, self.tr("Comparing"), work),
            self._show,
            self._reason.fail,
        )

    def _show(self, answer: tuple[api.Compared, object]) -> None:
        compared, loaded = answer
        preview = self._preview(compared.kind)
        sizes: dict[Side, int | None] = {"old": compared.old_size, "new": compared.new_size}
        size_text = " → ".join(dict.fromkeys(data_size(n) for n in sizes.values() if n is not None))
        self._summary.setText(" · ".join(filter(None, [printable(compared.what), size_text])))
        notes = " ".join(compared.notes)
        is_text = self._item().path.lower().endswith((".svg", ".obj", ".gltf"))
        self._as_text.setVisible(preview.offers_text or is_text or self._as_text.isChecked())
        for side, button in self._open.items():
            button.setVisible(preview.offers_copies and sizes[side] is not None)
        item = self._item()
        if item.path.lower().endswith(GODOT_SCENES) and not self._as_text.isChecked():
            self._pictures.show_scene(api.DrawScene(self._span, item.path, item.moved_from))
        has_content = preview.has_content(compared)
        for option in self._options:
            if not has_content or option not in preview.options:
                option.hide()
        if has_content:
            self._pages.setCurrentWidget(preview)
            preview.show_comparison(compared, loaded)
            if preview.picker:
                self._offer_picking(preview.picker, compared)
            self._notes.say(notes)
            self.blame.setVisible(preview.offers_blame)
        else:
            self._reason.say(notes or preview.explain_empty(compared))
            self._notes.say("")

    def _look_up(self, spot: api.Spot | None) -> None:
        item = self._item()
        request = api.Blame(self._span, item.path, spot, item.moved_from) if spot else None
        self.blame.look_up(request)

    def _offer_picking(self, picker: Picker, compared: api.Compared) -> None:
        """Let parts be picked, unless the file came or went whole."""
        if self.picks and compared.old_size is not None and compared.new_size is not None:
            picked = self.picks.of(self._item().path, as_text=compared.kind == "text")
            picker.begin(picked, offered=True)
        else:
            picker.begin(set(), offered=False)

    def _on_picked(self, picker: Picker, as_text: bool) -> None:
        if self.picks:
            self.picks.put(self._item(), picker.picked, as_text=as_text)
            self.picks_changed.emit()

    def drop_picks(self) -> None:
        self.picks = Picks()
        for preview in self._previews.values():
            if preview.picker:
                preview.picker.clear()
        self.picks_changed.emit()

    def _extract(self, side: Side) -> None:
        request = api.Extract(self._span, side, path_on(side, self._item()))
        self._activities.run(self.tr("Making a copy"), request, self._launch, self._notes.fail)

    def _launch(self, copy: api.Extracted) -> None:
        if not copy.may_open:
            text = self.tr("Flagpost does not open what might run as a program. The copy is {0}")
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(copy.file)):
            text = self.tr("No application would open it. The copy is {0}")
        else:
            return
        self._notes.say(text.format(printable(copy.file)), "warning")
