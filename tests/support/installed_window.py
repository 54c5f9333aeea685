"""`installed_window.py GAME`: a turn and a restore by its flag, in an installed copy's window."""

import os
import sys
import traceback
from pathlib import Path

from PySide6.QtWidgets import QApplication

import flagpost
from flagpost.machine.home import resource
from flagpost_ui.workbench.window import Workbench

sys.path.append(os.path.dirname(__file__))
import ui_driver as ui

# Qt would only print what a slot or a paint event raises.
sys.excepthook = lambda *error: (traceback.print_exception(*error), os._exit(1))
assert "site-packages" in flagpost.__file__
assert resource("blender/flagpost_blender/__init__.py").is_file()
application, game = QApplication([]), Path(sys.argv[1])
window = Workbench(game)
window.show()
ui.until(lambda: ui.rows(window.panel))  # the demo's own
row = ui.send(window.panel, "!rm sprites/player.png")
assert not (game / "sprites/player.png").exists()
ui.click(ui.click_flag(window.panel, row), "Restore")
ui.until(lambda: (game / "sprites/player.png").exists() and not window.panel.busy)
assert not window.grab().isNull()
window.shutdown()
