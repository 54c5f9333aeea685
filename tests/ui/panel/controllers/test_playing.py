from flagpost import api
from flagpost.base.processes import is_alive
from programs import python_program
from projects import write
from ui_driver import choose, click, dialog, named, send, texts, until

ENGINE = """
import os, pathlib, sys, time
if not {"--editor", "--version"} & set(sys.argv):
    level = pathlib.Path("level").read_text().strip()
    pathlib.Path(sys.argv[0]).with_name(level).write_text(str(os.getpid()))
    time.sleep(99)
"""


def test_a_checkpoint_is_played_after_consent_and_the_next_replaces_it(
    root, tmp_path, open_panel, service
):
    def process_of(level):
        return int(until(lambda: (tmp_path / level).exists() and (tmp_path / level).read_text()))

    engine = python_program(tmp_path / "engine", ENGINE)
    write(root, {"project.godot": "config_version=5\n", "level": "one"})
    panel = open_panel()
    first, second = send(panel, "!echo two > level"), send(panel, "a note")
    choose(first, "Play this checkpoint")
    named(dialog(panel), "Godot")[0].setText(str(engine))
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
