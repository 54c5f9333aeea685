"""Fetching what the downloads are made of, and the tools that make them, into a cache."""

import hashlib
import os
import shutil
import subprocess
import tomllib
from collections.abc import Callable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "flagpost-ci/build")
PYTHON = "3.13"


def run(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a tool with its output on standard error, and raise if it fails."""
    subprocess.run(command, cwd=cwd, stdout=2, check=True)


def _cached(name: str, inputs: object, fill: Callable[[Path], None]) -> Path:
    """Return the folder that `fill` makes, calling it only once for these inputs."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
    if not (folder / ".ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        fill(folder)
        (folder / ".ready").touch()
    return folder


def conda(platform: str, *packages: str) -> Path:
    """Return an environment with these packages of conda-forge."""
    options = ["--platform", platform, "--override-channels", "-c", "conda-forge", *packages]
    # The licences are read from the unpacked packages, so those are kept in this cache too.
    create = ["env", f"CONDA_PKGS_DIRS={CACHE / 'packages'}", "micromamba", "create", "-qyp"]
    return _cached(platform, packages, lambda folder: run(*create, folder, *options))


def uv() -> Path:
    return conda("linux-64", "uv") / "bin/uv"


def project() -> dict:
    """Return the project's table of pyproject.toml."""
    return tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]


def wheels(platform: str) -> Path:
    """Return a folder with Flagpost's dependencies installed, for one of uv's platforms."""
    needed = project()["dependencies"]
    options = ["--python-platform", platform, "--python-version", PYTHON, "--link-mode", "copy"]

    def install(folder: Path) -> None:
        run(uv(), "pip", "install", "-q", "--no-build", "--target", folder, *options, *needed)

    return _cached(platform, (PYTHON, needed), install)


def debian(*packages: str) -> Path:
    """Return a folder with these packages of Debian or Ubuntu unpacked in it. It needs no root."""

    def unpack(folder: Path) -> None:
        folder.mkdir()
        run("apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", *packages, cwd=folder)
        for package in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder)

    return _cached("debian", packages, unpack)


def nsis() -> Path:
    return debian("nsis", "nsis-common")
