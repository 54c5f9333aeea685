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
from scripted_agent import use_scripted_agent

# Qt would only print what a slot or a paint event raises.
sys.excepthook = lambda *error: (traceback.print_exception(*error), os._exit(1))
assert "site-packages" in flagpost.__file__
assert resource("blender/flagpost_blender/__init__.py").is_file()
application, game = QApplication([]), Path(sys.argv[1])
sprite, prompt = game / "sprites/player.png", "!echo spoilt >sprites/player.png"
before = sprite.read_bytes()
if sys.platform == "win32":  # Wine has no PowerShell
    use_scripted_agent()
    prompt = "write sprites/player.png spoilt"
window = Workbench(game)
window.show()
ui.until(lambda: ui.rows(window.panel))  # the demo's own
row = ui.send(window.panel, prompt)
assert sprite.read_bytes().strip() == b"spoilt"
ui.click(ui.click_flag(window.panel, row), "Restore")
ui.until(lambda: not window.panel.busy and sprite.read_bytes() == before)
assert not window.grab().isNull()
window.shutdown()
