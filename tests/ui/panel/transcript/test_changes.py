"""The files that a turn changed."""

from unittest.mock import Mock

import ui_driver as ui
from flagpost import api
from flagpost_ui.panel.transcript.rows import MarkerRow
from flagpost_ui.review.files import FileList


def test_a_renamed_file_is_moved_here_as_in_the_review(panel):
    row = ui.send(panel, "!mv player.gd hero.gd; rm cave.tscn")
    ui.until(lambda: ui.named(row, "1 moved"))
    lines = set(ui.texts(row).splitlines())
    assert {"2 files", "1 deleted", "player.gd → hero.gd"} <= lines and "1 added" not in lines
    for name, kind in (("player.gd → hero.gd", "moved"), ("cave.tscn", "deleted")):
        ui.click(row, name)
        files = (review := ui.dialog(panel)).findChild(FileList)
        ui.until(lambda: files.current() and files.current().kind == kind)  # noqa: B023
        review.close()
    ui.click(ui.click_flag(panel, row), "Restore")
    (marker,) = ui.until(lambda: ui.visible(panel, MarkerRow))
    ui.until(lambda: ui.named(marker, "1 moved"))
    ui.click(marker, "2 files")
    assert ui.named(marker, "hero.gd → player.gd") and not ui.named(marker, "1 deleted")


def test_a_marker_asks_for_its_moves_only_once_the_restore_has_ended(game, qtbot):
    game.write({"player.gd": "speed = 200\n"})
    message = game.checkpoint()
    (game.root / "player.gd").rename(game.root / "hero.gd")
    game.restore(message)
    (message,) = [each for each in game.log() if each.marker]
    qtbot.addWidget(row := MarkerRow(message, message.marker, actions := Mock()))
    row.show_busy(True)
    row.grab()
    assert not actions.send_quietly.called
    row.show_busy(False)
    row.grab()
    assert actions.send_quietly.call_args.args[0].span.restore


def test_a_file_renamed_while_away_is_moved(root, service, open_panel):
    (root / "player.gd").write_text("speed = 200\n")
    service.call(api.Checkpoint("before the weekend"))
    (root / "player.gd").rename(root / "hero.gd")
    panel = open_panel()
    ui.until(lambda: ui.named(panel, "1 moved"))
    ui.click(panel, "1 file")
    assert ui.named(panel, "player.gd → hero.gd")
