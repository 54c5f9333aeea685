"""The text that the user has typed and not yet sent."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from flagpost import api
from flagpost_ui.panel.composer.composer import Composer
from flagpost_ui.saved_state import DraftStore

_SAVE_MILLISECONDS = 1000  # of no typing


class Drafts(QObject):
    """Keeps a draft for each conversation, and saves them all whenever typing pauses."""

    def __init__(self, root: Path, composer: Composer, parent: QObject) -> None:
        super().__init__(parent)
        self._composer = composer
        self._store = DraftStore(root)
        self._hidden: dict[str, str] = {}  # by conversation, for those that are not shown
        self._restored_prompt = ""
        self._closed = False
        self._pause = QTimer(self, singleShot=True, interval=_SAVE_MILLISECONDS)
        self._pause.timeout.connect(self._save)
        composer.edited.connect(self._pause.start)

    def recover(self) -> None:
        """Show what earlier panels on this project left unsent."""
        self._composer.show_draft(self._store.recover())

    def switch(self, former: str, conversation: str) -> None:
        """Put the former conversation's draft away, and show this one's."""
        self._hidden[former] = self._composer.text()
        self._composer.show_draft(self._hidden.pop(conversation, ""))

    def rescue(self, deleted: str) -> None:
        """Add a deleted conversation's draft to what is typed."""
        self._composer.append_text(self._hidden.pop(deleted, ""))

    def return_prompt(self, restored: api.Restored) -> None:
        """Put the prompt that a restore undid back into the composer."""
        # Text that an earlier restore returned, and nobody has touched, is not the user's typing.
        if self._composer.text() == self._restored_prompt and restored.messages:
            self._composer.remove_sent(self._restored_prompt)
        self._composer.append_text(restored.text)
        self._restored_prompt = restored.text or self._restored_prompt

    def close(self) -> None:
        """Leave the drafts for the next panel, and save no more."""
        if not self._closed:
            self._closed = True
            self._store.close(self._texts())

    def _texts(self) -> list[str]:
        return [self._composer.text(), *self._hidden.values()]

    def _save(self) -> None:
        if not self._closed:
            self._store.save(self._texts())
