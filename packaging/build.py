"""Build a download into dist/, on Debian or Ubuntu, and print its path."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bundle
import fetch

DIST = fetch.CHECKOUT / "dist"
VERSION = fetch.project()["version"]


def linux(scratch: Path, quick: bool) -> Path:
    """Make the Linux file: a shell script, followed by the archive that it unpacks."""
    bundle.linux(scratch / "program")
    archive = scratch / "program.tar.gz"
    options = ["--owner=0", "--group=0", "-I", "gzip -1" if quick else "gzip -6"]
    fetch.run("tar", *options, "-cf", archive, "-C", scratch / "program", ".")
    payload = archive.read_bytes()
    header = (bundle.HERE / "header.sh").read_text()
    header = header.replace("@BUILD@", hashlib.sha256(payload).hexdigest()[:16])
    header = header.replace("@FIRST_LINE@", str(header.count("\n") + 1))
    file = scratch / f"flagpost-{VERSION}-linux-x86_64"
    file.write_bytes(header.encode() + payload)
    file.chmod(0o755)
    return file


def windows(scratch: Path, quick: bool) -> Path:
    """Make the Windows installer."""
    bundle.windows(scratch / "program")
    file = scratch / f"flagpost-{VERSION}-windows-setup.exe"
    values = {
        "VERSION": VERSION,
        "BUNDLE": scratch / "program",
        "ICON": fetch.CHECKOUT / "resources/icons/application.ico",
        "OUTPUT": file,
        "COMPRESSOR": "zlib" if quick else "lzma",
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    os.environ["NSISDIR"] = str(fetch.nsis() / "usr/share/nsis")
    makensis = fetch.nsis() / "usr/bin/makensis"
    fetch.run(makensis, "-V2", "-NOCONFIG", *defines, bundle.HERE / "installer.nsi")
    return file


def main() -> None:
    builders = {"linux": linux, "windows": windows}
    parser = argparse.ArgumentParser(prog="run.py package", description=__doc__)
    parser.add_argument("system", choices=builders)
    parser.add_argument("--quick", action="store_true", help="compress less, for a trial")
    arguments = parser.parse_args()
    if missing := [tool for tool in ("micromamba", "objdump", "apt-get") if not shutil.which(tool)]:
        sys.exit(f"Building needs Debian or Ubuntu, micromamba and binutils: no {missing[0]} here.")
    DIST.mkdir(exist_ok=True)
    print(f"Building for {arguments.system}. This takes a few minutes.", file=sys.stderr)
    try:
        with tempfile.TemporaryDirectory(dir=DIST) as scratch:
            file = builders[arguments.system](Path(scratch), arguments.quick)
            print(file.replace(DIST / file.name))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed for the reason above. Run this again to retry.")


if __name__ == "__main__":
    main()
