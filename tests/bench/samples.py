"""The projects that are measured, the edits made to them, and checking what a tool gives back."""

import os
import random
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from blake3 import blake3

# Found on import, before `scratch_home` moves the home folder.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "flagpost-bench")
PACKAGES = ["supertuxkart-data", "wesnoth-1.16-data"]
WORDS = [f"{a}{b}" for a in ("node", "speed", "mesh", "guid", "layer") for b in range(40)]


@contextmanager
def scratch_home():
    """A temporary folder, which also holds the home and data folders."""
    with tempfile.TemporaryDirectory(prefix="flagpost-bench-") as folder:
        scratch = Path(folder).resolve()
        for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "FLAGPOST_HOME"):
            (scratch / name).mkdir()
            os.environ[name] = str(scratch / name)
        yield scratch


def real():
    """Debian's data for two games, unpacked and not installed."""
    if not (folder := CACHE / "usr/share/games").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", *PACKAGES], cwd=CACHE, check=True)
        for package in CACHE.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, CACHE], check=True)
            package.unlink()
    return folder


def many(root, count):
    """Text files of about 1 KB, 100 to a folder, two folders deep."""
    chance = random.Random(0)
    for number in range(count):
        folder = root / f"area{number // 5000}" / f"room{number // 100}"
        if number % 100 == 0:
            folder.mkdir(parents=True)
        (folder / f"item{number}.tres").write_text(" ".join(chance.choices(WORDS, k=140)))
    return root


def large(root, size):
    """One file that does not compress."""
    root.mkdir()
    with (root / "world.bin").open("wb") as file:
        for number in range(size // 2**20):
            file.write(blake3(str(number).encode()).digest(2**20))
    return root


class Edits:
    """Appends a line to ten small files, anywhere in a project."""

    def __init__(self, root):
        self.chance = random.Random(0)
        self.small = [p for p in files(root) if not p.is_symlink() and p.stat().st_size < 20_000]

    def __call__(self):
        before = {path: path.read_bytes() for path in self.chance.sample(self.small, 10)}
        for path, data in before.items():
            path.write_bytes(data + b"%d\n" % self.chance.getrandbits(60))
        return before


def files(root):
    walked = os.walk(root)
    found = (Path(folder, name) for folder, _, names in walked for name in names)
    return sorted(path for path in found if ".flagpost" not in path.parts)


def digests(root):
    def digest(path):
        return os.readlink(path) if path.is_symlink() else blake3().update_mmap(path).digest()

    return {path.relative_to(root): digest(path) for path in files(root)}


def check(tool, expected, scratch):
    tool.export(folder := scratch / "export")
    found = digests(folder)
    shutil.rmtree(folder)
    if found != expected:
        raise SystemExit(f"{tool.name} gave back other bytes than the project has")
