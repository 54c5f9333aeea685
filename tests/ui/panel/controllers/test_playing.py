from flagpost import api
from flagpost.base.processes import is_alive
from projects import posix_only, write
from ui_driver import choose, click, dialog, named, send, texts, until

ENGINE = """#!/bin/sh
case "$*" in *--editor* | --version) exit;; esac
echo $$ > "$(dirname "$0")/$(cat level)"
exec sleep 99
"""


@posix_only
def test_a_checkpoint_is_played_after_consent_and_the_next_replaces_it(
    root, tmp_path, open_panel, service
):
    def process_of(level):
        return int(until(lambda: (tmp_path / level).exists() and (tmp_path / level).read_text()))

    write(tmp_path, {"engine": ENGINE})
    (tmp_path / "engine").chmod(0o755)
    write(root, {"project.godot": "config_version=5\n", "level": "one"})
    panel = open_panel()
    first, second = send(panel, "!echo two > level"), send(panel, "a note")
    choose(first, "Play this checkpoint")
    named(dialog(panel), "Godot")[0].setText(str(tmp_path / "engine"))
    assert not service.call(api.GetGodot()).consent
    click(dialog(panel), "Allow")
    one = process_of("one")
    choose(second, "Play this checkpoint")
    two = process_of("two")
    assert not is_alive(one, if_denied=True)
    until(lambda: "Playing a copy from before “a note”." in texts(panel))
    click(panel, "Stop game")
    until(lambda: not is_alive(two, if_denied=True))

    panel.show_preferences()
    preferences = dialog(panel)
    until(named(preferences, "Pages")[0].isEnabled)
    named(preferences, "Pages")[0].setCurrentIndex(4)
    click(preferences, "Let Godot run copies of this project")
    click(preferences, "Save")
    until(lambda: not service.call(api.GetGodot()).consent)
