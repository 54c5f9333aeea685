"""The sample game, and the suggested prompts that Flagpost itself answers in a copy of it."""

import colorsys
import itertools
import re
import shutil
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

from flagpost.errors import FlagpostError
from flagpost.machine import home

_COPIES = "demos"


def fresh_copy() -> Path:
    """Copy the sample game into a new folder of the data folder."""
    demos = home.private_folder(_COPIES).resolve()
    for number in itertools.count(1):
        root = demos / f"pennant-hop-{number}"
        try:
            root.mkdir()
        except FileExistsError:  # an earlier copy
            continue
        break
    # Bytes only: an installed copy may be read-only.
    game = home.resource("demo/game")
    for source in sorted(game.rglob("*")):
        if source.is_file():
            target = root / source.relative_to(game)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    return root


def steps() -> list[tuple[str, str]]:
    """List the label and the prompt of each suggestion. A button shows the prompt that it sends."""
    return [(prompt, prompt) for prompt in EDITS]


def is_suggestion(root: Path, prompt: str) -> bool:
    """Tell whether this is a suggested prompt in a copy of the sample game.

    In any other project the same words are for the user's assistant.
    """
    return prompt in EDITS and root.resolve().parent == (home.data_folder() / _COPIES).resolve()


def _raise_jump(root: Path) -> str:
    script = root / "scripts/player.gd"
    text = script.read_bytes()
    found = re.search(rb"JUMP_SPEED := (\d+)", text)
    if not found:
        raise FlagpostError("scripts/player.gd no longer sets JUMP_SPEED.")
    old = int(found[1])
    script.write_bytes(text.replace(found[0], b"JUMP_SPEED := %d" % (old + 30), 1))
    return f"Raised `JUMP_SPEED` from {old} to {old + 30} in `scripts/player.gd`."


def _repaint_player(root: Path) -> str:
    """Turn the hue of the first two colours after the transparent one: the hopper's fur."""
    sprite = root / "sprites/player.png"
    png = bytearray(sprite.read_bytes())
    palette = png.find(b"PLTE")
    size = struct.unpack_from(">I", png, palette - 4)[0] if palette >= 4 else 0
    end = palette + 4 + size
    if size < 9 or end + 4 > len(png):
        raise FlagpostError("sprites/player.png no longer has a palette to change.")
    for at in (palette + 7, palette + 10):
        hue, saturation, value = colorsys.rgb_to_hsv(*png[at : at + 3])
        png[at : at + 3] = map(round, colorsys.hsv_to_rgb((hue + 0.27) % 1, saturation, value))
    struct.pack_into(">I", png, end, zlib.crc32(png[palette:end]))
    sprite.write_bytes(png)
    return "Gave the player a new colour in `sprites/player.png`."


def _delete_last_level(root: Path) -> str:
    levels = sorted(root.glob("levels/*.tscn"))
    if len(levels) < 2:
        return "The game needs one level, so nothing was deleted."
    levels[-1].unlink()
    return f"Deleted `levels/{levels[-1].name}`."


# Each prompt's edit takes the game's folder, and returns the reply in Markdown.
EDITS: dict[str, Callable[[Path], str]] = {
    "Make the player jump higher": _raise_jump,
    "Give the player a new colour": _repaint_player,
    "Delete the last level": _delete_last_level,
}
