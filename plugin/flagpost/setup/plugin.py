"""Prompt hooks for an assistant that has none, as a plugin that runs Flagpost's hook."""

import contextlib
import json
import re
import shlex
from pathlib import Path
from typing import Any

from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.setup.hooks import Hooks, hook_words
from flagpost.setup.target import Files

# A formatter may have spread the list over lines, and put a comma after the last word.
_COMMAND = re.compile(r"const command = \[(.*?),?\s*\];", re.DOTALL)


class Plugin(Hooks):
    """The setup target for a plugin, whose file is Flagpost's alone."""

    def is_installed(self, folder: Path) -> bool:
        return self.is_mentioned(folder)

    def _commands(self, root: Path) -> list[list[str]] | None:
        with contextlib.suppress(OSError, ValueError, TypeError):  # it is gone, or was rewritten
            if found := _COMMAND.search((root / self.settings).read_text(encoding="utf-8")):
                return [[shlex.join(json.loads(f"[{found[1]}]"))] for _ in self._timeouts]
        return None

    def install(self, folder: Path) -> Files:
        file = folder / self.settings
        if file.exists() and not self.is_mentioned(folder):
            raise FlagpostError(f"{file} is not Flagpost's plugin, so it was left as it is.")
        source = (home.resource(self._name) / file.name).read_text(encoding="utf-8")
        line = f"const command = {json.dumps(hook_words(self._name))};"
        return {file: _COMMAND.sub(lambda _: line, source).encode()}

    def remove(self, folder: Path) -> Files:
        return {folder / self.settings: None} if self.is_mentioned(folder) else {}

    def strip(self, settings: dict[str, Any]) -> None:
        """Do nothing, as the assistant's settings hold no hooks."""
