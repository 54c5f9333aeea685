"""The main job with no `!` turn, so that it runs on every system, and under Wine."""

import ui_driver as ui
from projects import tree, write


def test_panel_checkpoints_restores_and_undoes(panel, root):
    earlier = tree(root)
    row = ui.send(panel, "make the player faster")
    write(root, {"player.gd": "speed = 350\n", "enemies/boss.gd": "boo\n"})
    (root / "cave.tscn").unlink()
    later = tree(root)

    confirmation = ui.click_flag(panel, row)
    marked = {f"{path} — your edits" for path in ("player.gd", "enemies/boss.gd", "cave.tscn")}
    assert marked <= set(ui.plan_lines(confirmation))
    ui.click(confirmation, "Restore")
    ui.until(lambda: not panel.busy and not ui.rows(panel))
    assert tree(root) == earlier

    ui.click(panel, "Undo restore")
    ui.click(ui.dialog(panel), "Undo restore")
    ui.until(lambda: not panel.busy and ui.rows(panel))
    assert tree(root) == later
