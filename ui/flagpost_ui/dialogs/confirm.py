"""The confirmation before a restore or an undo."""

from functools import partial
from typing import TypeAlias

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QHBoxLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from flagpost.api import Restore, Restored, Span, UndoRestore, UndoTurn
from flagpost.base.values import Mode
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.latest import Latest
from flagpost_ui.dialogs.conflicts import ConflictChooser
from flagpost_ui.dialogs.keep_edits import KeepEdits, part_side_words, side_words, turn_side_words
from flagpost_ui.dialogs.plan import PlanView
from flagpost_ui.dialogs.thumbnails import Thumbnails
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.controls import Card, Remark, discard
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import row_height
from flagpost_ui.widgets.tab_order import follow_reading_order
from flagpost_ui.widgets.text import tooltip

_WIDTH = 500
_LEAST_ROWS, _MOST_ROWS = 3, 12
# With conflicts it has two columns, since a low screen still has width to spare.
_WIDE, _PLAN_WIDTH, _CHOOSER_HEIGHT = 920, 310, 420

RestoreRequest: TypeAlias = Restore | UndoTurn | UndoRestore


class ConfirmDialog(QDialog):
    """Shows a restore's plan and asks whether to go on.

    `again` says that the plan has grown since it was agreed to. `quote` names where it goes.
    """

    confirmed = Signal(object, bool)  # the request with its consent, and whether to stop asking
    review_requested = Signal(object)  # a Span

    def __init__(
        self,
        bridge: Bridge,
        request: RestoreRequest,
        plan: Restored,
        quote: str,
        parent: QWidget,
        *,
        again: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bridge, self._request, self._again = bridge, request, again
        self._latest = Latest(self)
        restore = request if isinstance(request, Restore) else None
        turn = request if isinstance(request, UndoTurn) else None
        back = restore or turn  # None for Undo restore
        self._one_turn = turn is not None
        self._parts = parts = restore.parts if restore else None
        mode: Mode | None = restore.mode if restore else None
        verb = self.tr("&Restore") if mode else self.tr("&Undo restore")
        if turn:
            mode, verb = "files" if turn.paths else "both", self.tr("&Undo turn")
        self._mode = mode
        self.setWindowTitle(forms.accessible_name(verb))
        self._layout = forms.column(self, _WIDTH)
        self._summary = layout = QVBoxLayout()
        layout.addWidget(forms.heading(self._question(restore), 1.15))
        if mode:
            layout.addWidget(self._make_quotation(quote))
        self._effect = Label(tone="muted", wrap=True)
        self._warning_card = QWidget()
        self._files = PlanView(self.tr("Files"))
        self._keep = KeepEdits()
        self._thumbnails = Thumbnails(bridge, back.id if back else "")
        self._edits = Label(tone="accent", wrap=True)
        listed = (self._files, self._thumbnails)
        for widget in (self._effect, self._warning_card, *listed, self._edits):
            layout.addWidget(widget, 1 if widget is self._files else 0)
        layout.addStretch()
        self._chooser: ConflictChooser | None = None  # until there is a conflict
        self._add_columns()
        touches_files = restore is not None and bool(plan.changes or plan.conflicts)
        self._keep.setVisible(touches_files and not (restore and restore.paths) and not parts)
        if restore:
            self._keep.box.setChecked(restore.keep_my_edits)
        self._first_choices = (back.sides, back.picks) if back else ({}, {})
        self._keep.changed.connect(self._plan_again)
        reviewed = Span(back.id, turn=self._one_turn) if back and (turn or touches_files) else None
        self._add_footer(verb, parts.span if parts else reviewed)
        self._show(plan)
        if request.dry_run and request.quick:
            self._request = replace(request, quick=False)
            begin = partial(bridge.call, self._request)
            self._latest.start(begin, self._on_walked, self._on_plan_failed)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        follow_reading_order(self)  # the conflicts are made after the buttons
        return super().focusNextPrevChild(forwards)

    def _on_walked(self, plan: Restored) -> None:
        """Show what the walk found, if the quick plan lacked it."""
        if plan != self._plan:
            self._again = True
            self._show(plan)

    def _add_columns(self) -> None:
        """Put the plan, which scrolls if it must, beside the conflicts."""
        self._summary.setContentsMargins(0, 0, 0, 0)
        self._summary.setSpacing(self._layout.spacing())
        page = QWidget()
        page.setLayout(self._summary)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        scroll.setMinimumHeight(_LEAST_ROWS * row_height(self))
        scroll.setWidget(page)
        column = QWidget()
        left = QVBoxLayout(column)
        left.setContentsMargins(0, 0, 0, 0)
        left.setSpacing(self._layout.spacing())
        left.addWidget(scroll, 1)
        left.addWidget(self._keep)
        self._columns = columns = QHBoxLayout()
        columns.setSpacing(forms.MARGIN)
        self._layout.addLayout(columns, 1)
        columns.addWidget(column, _PLAN_WIDTH)

    def _add_chooser(self) -> ConflictChooser:
        """Add the column of conflicts. It takes as long to make as all the rest."""
        words = part_side_words() if self._parts else side_words()
        chooser = ConflictChooser(turn_side_words() if self._one_turn else words)
        chooser.set_choices(*self._first_choices)
        chooser.changed.connect(self._plan_again)
        self._columns.addWidget(chooser, _WIDE - _PLAN_WIDTH - 3 * forms.MARGIN)
        chooser.hide()
        return chooser

    def _show(self, plan: Restored) -> None:
        self._plan = plan
        self._effect.setText(" ".join(self._describe_effects(plan, self._mode)))
        grown = self.tr("The project has changed meanwhile. Check the list again.")
        self._warn(([grown] if self._again and not plan.damaged else []) + plan.warnings)
        self._files.show_plan(plan, keeps_later=self._one_turn or bool(self._parts))
        self._files.setVisible(bool(plan.changes or plan.unsaved or plan.left_alone))
        self._thumbnails.show_changes(
            plan.changes if self._mode else [], narrow=bool(plan.conflicts)
        )
        self._edits.setText(self._describe_edits(plan))
        self._edits.setVisible(bool(plan.edited or plan.maybe_edited))
        if plan.conflicts and not self._chooser:
            self._chooser = self._add_chooser()
        if self._chooser:
            self._chooser.show_conflicts(plan.conflicts, plan.clashes)
        undecided = self._chooser and self._chooser.undecided()
        forms.enable_unless(self._go, self.tr("Pick a side for each conflict") if undecided else "")
        self._keep.show_working(False)
        self._fit()

    def _fit(self) -> None:
        """Size the dialog for its text and lists. It keeps still while sides are being picked."""
        was_wide = self._chooser is not None and not self._chooser.isHidden()
        wide = bool(self._plan.conflicts)
        if was_wide and wide:
            return
        if self._chooser:
            self._chooser.setVisible(wide)
        row = row_height(self._files)
        rows = self._files.model().rowCount()
        rows = _MOST_ROWS if len(self._plan.changes) > rows else min(rows, _MOST_ROWS)
        self._files.setMinimumHeight(_LEAST_ROWS * row + 2 * self._files.frameWidth())
        width = self.width() if self.isVisible() and not was_wide else _WIDTH
        inner = _PLAN_WIDTH if wide else width - 2 * forms.MARGIN
        self._summary.activate()
        height = self._summary.heightForWidth(inner) + max(rows - _LEAST_ROWS, 0) * row
        if not self._keep.isHidden():
            keep = max(self._keep.heightForWidth(inner), self._keep.minimumSizeHint().height())
            height += self._layout.spacing() + keep
        if wide:
            width, height = _WIDE, max(height, _CHOOSER_HEIGHT)
        margins = self._layout.contentsMargins()
        footer = self._layout.spacing() + self._footer.sizeHint().height()
        self._layout.activate()
        forms.resize(self, width, height + footer + margins.top() + margins.bottom())
        if self._chooser and wide and self.isVisible():
            self._chooser.setFocus()

    def _warn(self, warnings: list[str]) -> None:
        card = self._make_warnings(warnings)
        self._summary.replaceWidget(self._warning_card, card)
        discard(self._warning_card)
        self._warning_card = card
        card.setVisible(bool(warnings))

    def _plan_again(self) -> None:
        merges = True
        if isinstance(self._request, Restore) and not self._parts:
            merges = self._keep.box.isChecked()
            self._request = replace(self._request, keep_my_edits=merges)
        sides, picks = self._first_choices if merges else ({}, {})
        if merges and self._chooser:
            sides, picks = self._chooser.sides(), self._chooser.picks()
        self._request = replace(self._request, sides=sides, picks=picks, dry_run=True)
        forms.enable_unless(self._go, self.tr("The list is being worked out"))
        begin = partial(self._bridge.call, self._request)
        self._latest.start(begin, self._show, self._on_plan_failed)
        self._keep.show_working(True)

    def _on_plan_failed(self, error: FlagpostError) -> None:
        self._keep.show_working(False)
        self._warn([str(error)])
        forms.enable_unless(self._go, str(error))
        self._fit()

    def _confirm(self, stop_asking: bool) -> None:
        agreed = replace(self._request, dry_run=False, consent=self._plan.consent())
        self.confirmed.emit(agreed, stop_asking)

    def _question(self, restore: Restore | None) -> str:
        if self._one_turn:
            return self.tr("Undo only this turn?")
        if self._parts:
            return self.tr("Revert the picked changes to how they were here?")
        if restore and restore.paths:
            return self.tr("Revert these files to how they were here?")
        if restore and restore.conversation is not None:
            return self.tr("Restore the files to this snapshot?")
        return {
            "both": self.tr("Restore the project to before this message?"),
            "files": self.tr("Restore only the files to before this message?"),
            "conversation": self.tr("Restore only the conversation to before this message?"),
            None: self.tr("Undo the restore?"),
        }[self._mode]

    def _make_quotation(self, text: str) -> Card:
        card = Card(fill=0.07)
        layout = QVBoxLayout(card)
        layout.setContentsMargins(9, 7, 9, 7)
        layout.addWidget(Label(" ".join(text[:300].split()) or self.tr("Checkpoint")))
        card.setToolTip(tooltip(text[:300]))
        return card

    def _describe_effects(self, plan: Restored, mode: Mode | None) -> list[str]:
        count = plan.messages
        sentences = [self.tr("Later turns and your own edits stay.")] if self._one_turn else []
        if self._parts:
            sentences.append(self.tr("All other changes stay."))
        if mode == "files":
            sentences.append(self.tr("The conversation stays as it is."))
        elif mode:
            many = self.tr("%Ln messages will be archived.", "", count)
            sentences.append(self.tr("1 message will be archived.") if count == 1 else many)
        elif count:
            many = self.tr("%Ln messages will come back.", "", count)
            sentences.append(self.tr("1 message will come back.") if count == 1 else many)
        if plan.changes or plan.unsaved:
            sentences.append(self.tr("The files as they are now go into a safety snapshot."))
        elif not plan.conflicts:
            sentences.append(self.tr("No file will change."))
        if mode:
            sentences.append(self.tr("You can undo this until the next turn."))
        return sentences

    def _describe_edits(self, plan: Restored) -> str:
        """Count the files that hold the user's edits, and point to the way to keep them."""
        certain, possible = len(plan.edited), len(plan.maybe_edited)
        sentences = []
        if certain:
            many = self.tr("%Ln of these files hold your own edits.", "", certain)
            one = self.tr("1 of these files holds your own edits.")
            sentences.append(one if certain == 1 else many)
        if possible:
            more = self.tr("%Ln more may hold some.", "", possible)
            only = self.tr("%Ln of these files may hold your own edits.", "", possible)
            sentences.append(more if certain else only)
        if not (self._keep.isHidden() or self._keep.box.isChecked()):
            sentences.append(self.tr("Tick Keep my edits to spare them."))
        return " ".join(sentences)

    def _make_warnings(self, warnings: list[str]) -> Card:
        card = Card("warning", fill=0.1, edge=0.4)
        layout = QVBoxLayout(card)
        layout.setContentsMargins(3, 7, 9, 7)
        for warning in warnings:
            layout.addWidget(Remark("warning", warning, "text"))
        return card

    def _add_footer(self, verb: str, reviewed: Span | None) -> None:
        self._footer = footer = QHBoxLayout()
        self._layout.addLayout(footer)
        silence = forms.CheckBox(self.tr("&Don't ask again"))
        footer.addWidget(silence)
        rule = self.tr(
            "Every warning still brings this question. Your own edits do not, nor do the "
            "reminders to rewind a terminal assistant and to reload an engine that is not seen "
            "to be open. Preferences turns this back on."
        )
        silence.setToolTip(tooltip(rule))
        silence.setVisible(self._mode is not None and not self._one_turn)
        footer.addStretch(1)
        if reviewed:
            review = partial(self.review_requested.emit, reviewed)
            footer.addWidget(forms.push_button(self.tr("Re&view…"), review))
        self._go = forms.push_button(verb, self.accept)
        cancel = forms.push_button(self.tr("Cancel"), self.reject)
        footer.addWidget(forms.button_box(self._go, cancel))
        cancel.setDefault(True)
        cancel.setFocus()
        self.accepted.connect(lambda: self._confirm(silence.isChecked()))
        self.finished.connect(lambda: self._latest.stop())
