"""Loads every module of an installed copy, and every compiled library that it carries."""

import importlib
import pkgutil

from PySide6.QtGui import QImageReader

import flagpost
import flagpost_ui

for package in (flagpost, flagpost_ui):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.endswith(("windows", "posix", "linux", "macos")):
            importlib.import_module(module.name)
for name in ("assimp_py", "miniaudio", "numpy", "OpenEXR", "PIL.Image", "ssl", "lzma", "bz2"):
    importlib.import_module(name)
formats = {bytes(name).decode() for name in QImageReader.supportedImageFormats()}
assert formats >= {"gif", "jpg", "png", "svg", "tga", "webp"}, formats
