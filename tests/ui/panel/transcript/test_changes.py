"""The files that a turn changed."""

import ui_driver as ui
from flagpost_ui.review.files import FileList
from projects import posix_only


@posix_only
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
