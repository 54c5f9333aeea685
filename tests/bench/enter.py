"""Times Enter until the assistant has the prompt, beside Godot 4's own answers and save."""

import argparse
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, redirect_stdout
from pathlib import Path
from statistics import median

import samples

sys.path[1:1] = [str(Path(__file__).parents[1] / folder) for folder in ("support", ".")]

from peers import Flagpost
from report import Report, spread

import godot4
from flagpost import api
from godot4_game import FILES
from scripted_agent import use_scripted_agent

# Godot's own pace in the background. The tests' editor is set to a quicker one.
IN_BACKGROUND = "OS.low_processor_usage_mode_sleep_usec = 100000"
REST = 1.5  # seconds between rounds, so that each meets a Godot that is back at that pace


def make_game(root, source):
    """A copy of a game, or else the tests' small one, with the driver enabled."""
    if source:
        shutil.copytree(source, root, symlinks=True)
    for name, content in (godot4.DRIVER if source else FILES).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    if source:
        settings = (root / "project.godot").read_text("utf-8")
        driver = r'\g<0>"res://addons/driver/plugin.cfg", '
        settings, found = re.subn(r"(?m)^enabled=PackedStringArray\(", driver, settings)
        (root / "project.godot").write_text(settings + ("" if found else godot4.DRIVER_ENABLED))


def import_assets(root):
    """Has Godot import beforehand, as a large game takes longer than the editor may to open."""
    command = [godot4.godot_program(), "--headless", "--import", "--path", root]
    subprocess.run(command, env=godot4.environment(), stdout=sys.stderr, check=True)


def send(own):
    """Seconds until the first word of an agent that answers at once."""
    heard = []

    def hear(event):
        if isinstance(event, api.ReplyGrew):
            heard.append(time.perf_counter())

    began = time.perf_counter()
    own.call(api.Send("say Done"), hear)
    return heard[0] - began


def ask_directly(editor):
    """Seconds for the least that Godot must be asked, with no Flagpost in between."""
    began = time.perf_counter()
    if editor.ask("unsaved", thorough=True)["unsaved"]:
        assert editor.ask("save_all", skip=[])["ok"]
    return time.perf_counter() - began


def measure(own, editor, scene, edited, rounds):
    times = {"Flagpost": [], "Godot": []}
    for number in range(rounds):
        for name, taken in times.items():
            edit = f'driver.change(driver.node("."), "editor_description", "{name}{number}")\n'
            editor.run((edit if edited else "") + IN_BACKGROUND)
            time.sleep(REST + 0.1 * number / rounds)  # rounds begin all over Godot's frame
            taken.append(send(own) if name == "Flagpost" else ask_directly(editor))
            if edited:
                assert f'"{name}{number}"' in (own.root / scene).read_text("utf-8")
    return times.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", type=Path, help="a Godot 4 game, which is copied")
    parser.add_argument("--scene", default="level.tscn", help="the one to open and edit")
    parser.add_argument("--rounds", type=int, default=9)
    options, report = parser.parse_args(), Report()
    with samples.scratch_home() as scratch:
        make_game(root := scratch / "game", options.game)
        if options.game:
            import_assets(root)
        use_scripted_agent()
        with closing(Flagpost(root)) as own, redirect_stdout(sys.stderr):  # Godot's log
            own.call(api.Setup("godot"))
            with godot4.display("1024x640") as name, godot4.opened(root, scratch, name) as editor:
                editor.open(options.scene)
                send(own)  # starts the agent
                for edited, case in enumerate(("nothing unsaved", "one unsaved scene")):
                    whole, bare = measure(own, editor, options.scene, edited, options.rounds)
                    ratio = median(whole) / median(bare)
                    value = f"{spread(whole)}; Godot alone {spread(bare)}: {ratio:.2f}x"
                    report.plain(f"Enter with Godot open, {case}", value, "1.5x", ratio <= 1.5)
    print(report.table())


if __name__ == "__main__":
    main()
