"""Makes the picture in using.md: `xvfb-run .venv/bin/python docs/screenshot.py`."""

import os
import shutil
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from flagpost import api
from flagpost.machine import home
from flagpost.service import control
from flagpost.service.remote import Remote
from flagpost.setup import demo
from flagpost_ui.workbench.window import Workbench


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = os.environ["FLAGPOST_HOME"] = str(Path(folder, "home"))
        root = Path(shutil.copytree(home.resource("demo/game"), Path(folder, "Pennant Hop")))
        call = Remote(root).call
        call(api.Setup("godot"))
        call(api.Checkpoint("The first level is playable"))
        for prompt, edit in list(demo.EDITS.items())[:2]:
            begun = call(api.BeginTurn(prompt, "A script"))
            reply = edit(root)
            call(api.EndTurn("A script", id=begun.id, reply=reply))
        call(api.Checkpoint("Before the boss fight"))

        application = QApplication([])
        window = Workbench(root)
        window.resize(1100, 600)
        window.show()
        window.tabs.open("scripts/player.gd")
        for _ in range(300):
            application.processEvents()
            time.sleep(0.01)
        window.grab().save(str(Path(__file__).with_name("window.png")))
        window.shutdown()
        control.stop(root)


if __name__ == "__main__":
    main()
