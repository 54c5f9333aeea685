"""The files of an application for macOS, which is a script that starts this Flagpost."""

import io
import plistlib
import shlex
from pathlib import Path

from flagpost.machine import home
from flagpost.setup.files import launch_command
from flagpost.setup.target import Files


def contents(application: Path) -> Files:
    """Return the application's files. Info.plist is last, since it makes the folder one."""
    # The Dock gives only the system's PATH, so Python is named in full. Assistants and shell turns
    # get the login shell's.
    script = f"#!/bin/sh\ncd && exec {shlex.join(launch_command())}\n"
    info = {
        "CFBundleExecutable": "Flagpost",
        "CFBundleIconFile": "Flagpost.icns",
        "CFBundleIdentifier": "dev.flagpost.workbench",
        "CFBundleName": "Flagpost",
        "CFBundlePackageType": "APPL",
        # A script names no processor, and macOS would otherwise start it under Rosetta.
        "LSArchitecturePriority": ["arm64", "x86_64"],
        "NSHighResolutionCapable": True,
    }
    return {
        application / "Contents/MacOS/Flagpost": script.encode(errors="surrogateescape"),
        application / "Contents/Resources/Flagpost.icns": _icon(),
        application / "Contents/Info.plist": plistlib.dumps(info),
    }


def _icon() -> bytes:
    from PIL import Image

    icon = io.BytesIO()
    with Image.open(home.resource("icons/application.ico")) as image:
        image.save(icon, "ICNS")
    return icon.getvalue()
