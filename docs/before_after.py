"""Makes the README's scene comparison: `xvfb-run .venv/bin/python docs/before_after.py GODOT`."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from flagpost import api
from flagpost.machine import home
from flagpost.service import control
from flagpost.service.remote import Remote
from flagpost_ui import Panel
from flagpost_ui.panel.transcript.thumbnail import SceneThumbnail
from flagpost_ui.review.previews.image import ImagePair

LEVEL = "levels/1_meadow.tscn"
LEDGE = """
[node name="Platform4" parent="Ground" instance=ExtResource("2_platform")]
position = Vector2(240, 68)
tiles = 4
"""


def wait(is_done: Callable[[], object], seconds: float = 300) -> None:
    end = time.monotonic() + seconds
    while not is_done() and time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.01)


def main(godot: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = os.environ["FLAGPOST_HOME"] = str(Path(folder, "home"))
        root = Path(shutil.copytree(home.resource("demo/game"), Path(folder, "Pennant Hop")))
        call = Remote(root).call
        begun = call(api.BeginTurn("Put the flag on a high ledge", "A script"))
        level = (root / LEVEL).read_text().replace("Vector2(296, 156)", "Vector2(288, 60)")
        (root / LEVEL).write_text(level + LEDGE)
        call(api.EndTurn("A script", id=begun.id, reply="Added a ledge, and moved the flag."))
        call(api.AllowGodot(godot))
        call(api.DrawScene(api.Span(begun.id, turn=True), LEVEL))

        application = QApplication([])
        panel = Panel(root)
        panel.resize(360, 640)
        panel.show()
        wait(lambda: any(each.isVisible() for each in panel.findChildren(SceneThumbnail)))
        panel.findChildren(SceneThumbnail)[0].click()
        wait(lambda: any(each.isVisible() for each in panel.findChildren(ImagePair)))
        review = application.activeModalWidget()
        assert review
        review.resize(1200, 720)
        wait(lambda: False, 1)
        review.grab().save(str(Path(__file__).with_name("before_after.png")))
        panel.shutdown()
        control.stop(root)


if __name__ == "__main__":
    main(sys.argv[1])
