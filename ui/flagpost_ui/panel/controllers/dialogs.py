"""The dialogs that the panel opens.

Each is kept once made, since answers to its requests may arrive after it is closed.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from flagpost.api import Span
from flagpost.base.values import EarlierVersion, Message, Problem
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.bisect import BisectDialog
from flagpost_ui.dialogs.conversations import ConversationsDialog
from flagpost_ui.dialogs.coverage import CoverageDialog
from flagpost_ui.dialogs.history import HistoryDialog
from flagpost_ui.dialogs.preferences import PreferencesDialog
from flagpost_ui.dialogs.rewind import RewindDialog
from flagpost_ui.panel.transcript.feed import NEW, Feed
from flagpost_ui.versions.deleted import DeletedFilesDialog

if TYPE_CHECKING:
    from flagpost_ui.review.culprit import CulpritReview
    from flagpost_ui.review.window import ReviewDialog
    from flagpost_ui.versions.window import VersionsDialog


class DialogOpener(QObject):
    """Makes each dialog when it is first needed, and passes on what the user picks there."""

    picked = Signal(str)  # a conversation
    conversations_changed = Signal()
    message_picked = Signal(object)  # a MessageLink
    rewound = Signal(object, str)  # a Restore, and its message's text
    undo_requested = Signal(object, str)  # an UndoTurn, and its message's text
    snapshot_picked = Signal(str, str)  # its ID and its label
    _version_picked = Signal()  # closes the dialog that the versions were opened from

    def __init__(self, bridge: Bridge, feed: Feed, panel: QWidget) -> None:
        super().__init__(panel)
        self._bridge, self._feed, self._panel = bridge, feed, panel

    def show_conversations(self) -> None:
        self._conversations.current = self._feed.conversation
        self._conversations.open()

    def show_rewind(self, message: Message | None) -> None:
        shown = self._feed.conversation
        self._rewind.open_for(None if shown == NEW else shown, message)

    def show_review(self, subject: Span | EarlierVersion) -> None:
        if isinstance(subject, EarlierVersion):
            self._review.open_on(Span(subject.snapshot), front=subject.names)
        else:
            self._review.open_on(subject)

    def show_problem(self, message_id: str, problem: Problem) -> None:
        self._review.open_on(Span(message_id, turn=True), front=problem)

    def show_review_of_file(self, span: Span, path: str) -> None:
        self._review.open_on(span, front=path)

    def show_review_to_confirm(self, span: Span) -> None:
        self._review.open_on(span, may_revert=False)

    @cached_property
    def _review(self) -> "ReviewDialog":
        from flagpost_ui.review.window import ReviewDialog  # Pillow and Pygments are slow to import

        dialog = ReviewDialog(self._bridge, self._panel)
        self._connect_review(dialog)
        return dialog

    def _connect_review(self, dialog: "ReviewDialog") -> None:
        dialog.message_requested.connect(self.message_picked)
        dialog.revert_requested.connect(self.rewound)
        dialog.versions_requested.connect(self.show_versions)
        self._version_picked.connect(dialog.close)

    def show_bisect(self, good: Message | None = None) -> None:
        self._bisect.open_for(self._feed.conversation, good)

    @cached_property
    def _bisect(self) -> BisectDialog:
        dialog = BisectDialog(self._bridge, self._panel)
        dialog.found.connect(lambda culprit, found: self._culprit.open_at(culprit, found))
        return dialog

    @cached_property
    def _culprit(self) -> "CulpritReview":
        from flagpost_ui.review.culprit import CulpritReview  # as slow to import as the review

        dialog = CulpritReview(self._bridge, self._panel)
        self._connect_review(dialog)
        dialog.accepted.connect(self._bisect.close)
        dialog.undo_requested.connect(self.undo_requested)
        return dialog

    def show_versions(self, path: str) -> None:
        self._versions.open_on(path)

    @cached_property
    def _versions(self) -> "VersionsDialog":
        from flagpost_ui.versions.window import VersionsDialog  # as slow to import as the review

        dialog = VersionsDialog(self._bridge, self._panel)
        dialog.accepted.connect(self._version_picked)
        dialog.message_requested.connect(self.message_picked)
        dialog.restore_requested.connect(self.rewound)
        return dialog

    @cached_property
    def deleted_files(self) -> DeletedFilesDialog:
        dialog = DeletedFilesDialog(self._bridge, self._panel)
        dialog.restore_requested.connect(self.rewound)
        dialog.versions_requested.connect(self.show_versions)
        self._version_picked.connect(dialog.close)
        return dialog

    @cached_property
    def preferences(self) -> PreferencesDialog:
        return PreferencesDialog(self._bridge, self._panel)

    @cached_property
    def coverage(self) -> CoverageDialog:
        return CoverageDialog(self._bridge, self._panel)

    @cached_property
    def history(self) -> HistoryDialog:
        dialog = HistoryDialog(self._bridge, self._panel)
        dialog.restore_requested.connect(lambda: dialog.close())
        dialog.restore_requested.connect(self.snapshot_picked)
        dialog.review_requested.connect(self.show_review)
        self.message_picked.connect(lambda: dialog.close())
        return dialog

    @cached_property
    def _conversations(self) -> ConversationsDialog:
        dialog = ConversationsDialog(self._bridge, self._panel)
        dialog.picked.connect(self.picked)
        dialog.changed.connect(self.conversations_changed)
        return dialog

    @cached_property
    def _rewind(self) -> RewindDialog:
        dialog = RewindDialog(self._bridge, self._panel)
        dialog.chosen.connect(self.rewound)
        return dialog
