import shutil
import sys

import pytest
from PySide6.QtCore import Qt

import flagpost
from dialog_driver import cells, pick_folder, select
from flagpost.api import Cleaned, GetPreferences, Projects
from flagpost.machine import home
from flagpost_ui.dialogs.cleanup import CleanupSection
from ui_driver import click, dialog, named, press, send, texts, until, wait_for_flag


def preferences(panel):
    panel.show_preferences()
    opened = dialog(panel)
    until(named(opened, "Save")[0].isEnabled)
    return opened


def test_changes_are_kept_by_save_and_dropped_by_cancel(panel, service):
    opened = preferences(panel)
    click(opened, "Ask before restoring")
    click(opened, "Cancel")
    opened = preferences(panel)
    click(opened, "Take a checkpoint before each message")
    named(opened, "Keep checkpoints for")[0].setCurrentText("A number of days")
    named(opened, "Number of days")[0].setValue(45)
    click(opened, "Save")
    until(lambda: "Checkpoints are off" in texts(panel))
    values = service.call(GetPreferences()).values
    assert (values["retention.days"], values["restore.confirm"]) == (45, True)
    wait_for_flag(send(panel, "!echo x > boss.gd"), "none")


def test_clean_up_now_asks_before_it_expires_checkpoints(panel, root):
    oldest = send(panel, "!echo 1 > player.gd")
    send(panel, "!echo 2 > player.gd")
    opened = preferences(panel)
    named(opened, "Most checkpoints in a conversation")[0].setValue(1)
    click(opened, "Clean up now")
    assert "Checkpoints: 1" in texts(dialog(opened))
    click(dialog(opened), "Cancel")
    click(opened, "Clean up now")
    assert "Checkpoints: 1" in texts(dialog(opened))
    click(dialog(opened), "Remove")
    wait_for_flag(oldest, "expired")
    until(lambda: "Cleaned up" in texts(opened))


def test_lower_limit_says_its_cost_and_no_cancel_saves_it(panel, service):
    def limit():
        return service.call(GetPreferences()).values["retention.max_checkpoints"]

    send(panel, "one")
    send(panel, "two")
    for button in ("Clean up now", "Save"):
        opened = preferences(panel)
        named(opened, "Most checkpoints in a conversation")[0].setValue(1)
        click(opened, button)
        assert "Checkpoints: 1" in texts(dialog(opened))
        click(dialog(opened), "Cancel")
        click(opened, "Cancel")
        assert limit() == 0
    named(preferences(panel), "Most checkpoints in a conversation")[0].setValue(1)
    click(opened, "Save")
    click(dialog(opened), "Save limits")
    until(opened.isHidden)
    assert limit() == 1


def test_enter_on_cancel_does_not_save(panel, service):
    opened = preferences(panel)
    click(opened, "Ask before restoring")
    (cancel,) = named(opened, "Cancel")
    until(lambda: cancel.hasFocus() or press(Qt.Key.Key_Tab))
    press(Qt.Key.Key_Return)
    until(opened.isHidden)
    assert service.call(GetPreferences()).values["restore.confirm"] is True


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no mnemonics")
def test_a_label_leads_to_its_control(panel):
    opened = preferences(panel)
    until(opened.isActiveWindow)
    press(Qt.Key.Key_K, modifier=Qt.KeyboardModifier.AltModifier)
    assert named(opened, "Keep checkpoints for")[0].hasFocus()


def test_clean_up_now_names_the_conversations_that_would_go(panel):
    opened = preferences(panel)
    opened.findChild(CleanupSection)._ask(Cleaned(0, 0, 0, conversations=2))
    question = texts(dialog(opened))
    assert "with their messages: 2" in question and "your messages" not in question


def test_a_broken_file_is_named_and_cannot_be_saved_over(panel):
    home.preferences_file().parent.mkdir(parents=True, exist_ok=True)
    home.preferences_file().write_text("[retention\n")
    panel.show_preferences()
    until(lambda: "preferences.toml" in texts(dialog(panel)))
    assert not named(dialog(panel), "Save")[0].isEnabled()


def test_an_override_leaves_the_machine_alone_and_can_be_taken_back(panel, service):
    opened = preferences(panel)
    named(opened, "Keep checkpoints for")[0].setCurrentText("1 week")
    click(opened, "This project only: Keep checkpoints for")
    click(opened, "Leave out the files that Git ignores")
    named(opened, "Tell me when history exceeds")[0].setValue(2.5)
    named(opened, "Pages")[0].setCurrentIndex(1)
    click(opened, "Delete old conversations")
    named(opened, "Keep them for")[0].setCurrentText("2 weeks")
    click(opened, "Save")
    until(opened.isHidden)
    saved = service.call(GetPreferences())
    assert saved.overrides == {"retention.days": 7}
    machine = {
        "retention.days": 30,
        "retention.warn_gb": 2.5,
        "coverage.respect_gitignore": True,
        "conversations.cleanup": True,
        "conversations.days": 14,
    }
    assert machine.items() <= saved.machine.items()

    named(preferences(panel), "Pages")[0].setCurrentIndex(0)
    click(opened, "This project only: Keep checkpoints for")
    assert named(opened, "Keep checkpoints for")[0].currentText() == "30 days"
    click(opened, "Save")
    until(opened.isHidden)
    assert service.call(GetPreferences()).overrides == {}


def test_storage_forgets_a_missing_project_and_moves_the_rest(panel, service, root):
    old, disk = root.with_name("old"), root.with_name("disk")
    for folder in (old, disk):
        folder.mkdir()
    with flagpost.open(old) as project:
        project.checkpoint("long ago")
    shutil.rmtree(old)
    row = send(panel, "!echo 1 > player.gd")
    opened = preferences(panel)
    named(opened, "Pages")[0].setCurrentIndex(2)
    select(opened, "Projects", "Folder missing")
    click(opened, "Forget")
    assert str(old) in texts(dialog(opened))
    click(dialog(opened), "Cancel")
    assert len(service.call(Projects()).projects) == 2
    click(opened, "Forget")
    click(dialog(opened), "Forget")
    until(lambda: [line[0] for line in cells(opened, "Projects")] == [str(root)])

    click(opened, "Move")
    pick_folder(opened, disk)
    click(dialog(opened), "Move")
    until(lambda: "Moved." in texts(opened) and str(disk) in texts(opened))
    assert service.call(Projects()).projects[0].store.startswith(str(disk))
    wait_for_flag(row, "available")
