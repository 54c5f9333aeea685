import pytest

import flagpost
from flagpost.api import History
from ui_driver import click, composer, dialog, rows, submit, texts, until


def test_a_large_project_asks_before_its_first_snapshot_and_again_on_send(
    root, open_panel, service
):
    (root / "player.gd").write_text("speed = 200\n")
    (root / "video").mkdir()
    with (root / "video/intro.ogv").open("wb") as sparse:
        sparse.truncate(3 << 30)
    panel = open_panel()
    assert "covers 3.0 GB" in texts(dialog(panel))
    click(dialog(panel), "Not now")
    submit(panel, "first")
    click(dialog(panel), "Not now")
    assert composer(panel).toPlainText() == "first"
    assert service.call(History()).snapshots == []

    submit(panel, "first")
    notice = dialog(panel)
    click(notice, "Exclude video/")
    until(lambda: "covers 3.0 GB" not in texts(notice))
    click(notice, "Take snapshot")
    until(lambda: [row.message.text for row in rows(panel)] == ["first"])
    assert service.call(History()).snapshots[0].size < 1000


@pytest.mark.parametrize(
    ("answer", "messages"),
    [("Use this history", ["before", "after"]), ("Start a new history", ["after"])],
)
def test_a_renamed_folder_is_offered_its_history(root, open_panel, answer, messages):
    old = root.rename(root.with_name("prototype"))
    (old / "player.gd").write_text("speed = 200\n")
    with flagpost.open(old) as project:
        project.checkpoint("before")
    old.rename(root)
    panel = open_panel()
    click(dialog(panel), "Not now")
    submit(panel, "after")
    click(dialog(panel), answer)
    until(lambda: [row.message.text for row in rows(panel)] == messages)
