import contextlib

from dialog_driver import cells, lines
from flagpost import api
from flagpost.service.local import Local
from ui_driver import click, dialog, texts, until


def test_a_folder_is_excluded_and_brought_back(root, open_panel):
    for name in ("builds/game.pck", "art/hero.png", "node_modules/x.js"):
        (root / name).parent.mkdir()
        (root / name).write_bytes(b"x" * 5000)
    (root / ".gitignore").write_text("builds/\n")
    panel = open_panel()
    panel.show_coverage()
    coverage = dialog(panel)
    until(lambda: "covers 3 files" in texts(coverage))
    marks = {row[0]: row[1] for row in cells(coverage, "Biggest folders")}
    assert marks == {"builds/": "Ignored by Git", "art/": ""}
    assert any(line.startswith("node_modules — ") for line in lines(coverage, "Not covered"))

    def left_out():
        return any(line.startswith("builds — ") for line in lines(coverage, "Not covered"))

    click(coverage, "Exclude builds/")
    until(left_out)
    assert "builds" in (root / ".flagpostignore").read_text()
    click(coverage, "Exclude builds/")
    until(lambda: not left_out())


def test_hooks_that_are_switched_off_are_named(root, open_panel):
    (root / ".claude").mkdir()
    (root / ".claude/settings.local.json").write_text('{"disableAllHooks": true}')
    with contextlib.closing(Local(root)) as local:
        local.call(api.Setup("claude"))
    panel = open_panel()
    panel.show_coverage()
    until(lambda: "disableAllHooks is true" in texts(dialog(panel)))
