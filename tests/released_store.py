"""Write the fixture of a new store format: `released_store.py ROOT ZIP`. Never rewrite an old one.

ROOT is a folder that does not exist, and is removed again. Its name ends up in the fixture.
"""

import hashlib
import json
import os
import random
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from blake3 import blake3

from flagpost import api
from flagpost.machine import preferences
from flagpost.store.files import SMALL
from projects import Game, tree, write

PREFERENCES = {
    "checkpoints.enabled": True,
    "restore.confirm": False,
    "retention.days": 36500,
    "retention.max_checkpoints": 500,
    "retention.warn_gb": 2.5,
    "conversations.cleanup": True,
    "conversations.days": 36000,
    "coverage.respect_gitignore": True,
    "assistant.name": "custom",
    "assistant.command": "my-agent --acp",
}
OVERRIDES = {"retention.days": 0}


def fingerprints(root):
    """Of what a snapshot holds, read without Flagpost's help."""
    found = tree(root)
    covered = (path for path in found if not path.startswith((".godot", "raw")))
    return {path: hashlib.sha256(ascii(found[path]).encode()).hexdigest() for path in covered}


def _with_two_levels_of_lists():
    """One chunk many times over, whose digest ends a list."""
    pieces = (number.to_bytes(2) * (SMALL // 2) for number in range(2**16))
    return next(piece for piece in pieces if blake3(piece).digest()[0] == 0) * 20


def _play(game):
    chance, snapshots = random.Random(1), {}
    game.write(
        {
            "project.godot": "config_version=5\n",
            ".godot/cache": "left out",
            ".flagpostignore": "raw/\n",
            "raw/take.wav": "left out",
            "player.gd": "speed = 200\r\n",
            "art/héros 🏁.png": chance.randbytes(2000),
            "art/héros 🏁.png.import": "uid=1",
            os.fsdecode(b"caf\xe9.txt"): "a name that is not Unicode",
            "levels/long.tscn": "".join(f"[node {n % 97}]\n" for n in range(40_000)),
            "world.bin": _with_two_levels_of_lists(),
            **{f"frames/{number:0120}.txt": str(number % 3) for number in range(250)},
            "empty file": "",
            "empty folder": None,
            "build.sh": "#!/bin/sh\n",
        }
    )
    (game.root / "build.sh").chmod(0o755)
    (game.root / "link").symlink_to("art")

    def keeping(step):
        before = fingerprints(game.root)
        snapshots[made := step()] = before
        return made

    keeping(lambda: game.checkpoint("Première: pinned", pin=True))
    write(game.root, {"player.gd": "speed = 250\r\n"})
    keeping(lambda: game.call(api.BeginTurn("Add a boss", "claude", "a-session")).id)
    write(game.root, {"boss.gd": "extends Node\n"})
    game.call(api.EndTurn("claude", "a-session", reply="**Done**: a dragon."))
    game.call(api.RenameConversation(game.log()[0].conversation, "The boss"))
    own = game.call(api.Conversations()).conversations[-1].id
    keeping(lambda: game.send("!echo faster >player.gd; echo tuned", conversation=own).id)
    undone = keeping(lambda: game.send("!rm -r levels", conversation=own).id)
    game.call(api.Fork(undone))
    before_restore = fingerprints(game.root)
    keeping(lambda: game.restore(undone).safety)
    return {"snapshots": snapshots, "undo": {"conversation": own, "gives": before_restore}}


def conversations(game):
    def message(each):
        reply = "".join(part.text for part in each.reply)
        changed = [change.path for change in each.changes]
        return [each.id, each.kind, each.text, each.created, each.archived, reply, changed]

    return {
        each.id: [each.title, each.forked_from, list(map(message, game.log(each.id)))]
        for each in game.call(api.Conversations()).conversations
    }


def main(root, file):
    root.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        os.environ.update(HOME=scratch, FLAGPOST_HOME=str(data), SHELL="sh")
        preferences.change(PREFERENCES)
        preferences.change(OVERRIDES, root)
        game = Game(root)
        expected = _play(game) | {"conversations": conversations(game), "root": str(root)}
        expected |= {"now": fingerprints(root), "machine": PREFERENCES, "overrides": OVERRIDES}
        game.local.close()
        shutil.rmtree(root)
        with zipfile.ZipFile(file, "x", zipfile.ZIP_DEFLATED) as fixture:
            fixture.writestr("expected.json", json.dumps(expected))
            for path in sorted(data.rglob("*")):
                if path.is_file() and path.name != "spare" and path.parent.name != "locks":
                    fixture.write(path, path.relative_to(data))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
