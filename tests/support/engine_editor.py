"""An editor with an engine's habits, on a real socket."""

import json

from flagpost.editors.protocol import Unsaved
from projects import TextEditor, write


class EngineEditor(TextEditor):
    """It imports as it reloads, may write more than it is asked to, and has edits with no undo."""

    def __init__(self, root, name="Engine"):
        self.received, self.unmarked, self.stale, self.user_only = [], set(), {}, False
        self.on_reload, self.on_save, self.overwrote = {}, {}, []
        super().__init__(root, name)
        answer = self.server.answer

        def record(line):
            self.received.append(call := json.loads(line))
            if call.get("thorough"):
                self.dirty |= self.unmarked
                self.unmarked = set()
            return answer(line)

        self.server.answer = record

    def edit_without_undo(self, path, text):
        self.buffers[path] = text
        self.unmarked.add(path)

    def skipped(self):
        return [call["skip"] for call in self.received if call["op"] == "save_all"]

    def unsaved(self):
        if "unsaved" in self.broken:
            raise OSError(0, "it is confused")
        return Unsaved(sorted(self.dirty), stale=self.stale, user_only=self.user_only)

    def save_all(self, skip):
        write(self.root, self.on_save)
        super().save_all(skip)
        return self.overwrote

    def reload(self, changed, removed):
        write(self.root, self.on_reload)
        return super().reload(changed, removed)
