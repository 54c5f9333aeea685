"""A turn for one of the sample game's suggested prompts, which needs no assistant or shell."""

import threading
from pathlib import Path

from flagpost.assistants.reply import Reply
from flagpost.base.values import Part
from flagpost.errors import FlagpostError, cause
from flagpost.setup import demo


class SampleAssistant:
    """Answers a suggested prompt with its scripted edit."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        try:
            text = demo.EDITS[prompt](self._root)
        except OSError as error:
            raise FlagpostError(f"The sample game could not be changed: {cause(error)}.") from error
        reply.write(Part("text", text))
        reply.write(Part("notice", "A scripted answer for the sample game. No assistant was used."))
