"""What the tabs and the tree read from the project, and write to it. All of it runs on workers."""

import os
import re
import secrets
import stat
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from pygments.lexer import Lexer
from PySide6.QtCore import QBuffer, QByteArray, QCoreApplication
from PySide6.QtGui import QImage, QImageReader

from flagpost import disk
from flagpost.base import paths
from flagpost.base.paths import ProjectPath
from flagpost.errors import FlagpostError, cause
from flagpost.machine import home
from flagpost_ui.widgets.highlight import lexer_for
from flagpost_ui.workbench.text import Text, decode

TEXT_LIMIT_MB = 4
IMAGE_LIMIT_MB = 64
_IMAGES = {"bmp", "gif", "ico", "jpeg", "jpg", "png", "svg", "tga", "tif", "tiff", "webp"}


@dataclass(frozen=True)
class TextFile:
    """A text file as it was read or last saved."""

    data: bytes
    mode: int
    text: Text
    lexer: Lexer | None
    locked: str = ""  # why it cannot be edited


@dataclass(frozen=True)
class ImageFile:
    """An image file as it was read."""

    data: bytes
    mode: int
    image: QImage


@dataclass(frozen=True)
class Unshown:
    """A file that no tab can show, with the reason."""

    reason: str


Content: TypeAlias = TextFile | ImageFile | Unshown


class NotSaved(FlagpostError):
    """A save failed. The file is as it was, and the tab still has its edits."""


class ChangedOnDisk(NotSaved):
    """Saving would replace bytes that the tab never showed."""


class _Words:
    """The translation context of this module's sentences."""

    @staticmethod
    def tr(text: str) -> str:
        return QCoreApplication.translate("_Words", text)


def _is_hidden(path: ProjectPath) -> bool:
    names = path.lower().split("/")
    return names[0] == paths.OWN_FOLDER or not paths.VERSION_CONTROL.isdisjoint(names)


def resolve(root: Path, path: ProjectPath) -> ProjectPath | None:
    """Return the path that links lead to, so that one file has one tab.

    None outside the project.
    """
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        return None
    found = real.relative_to(root).as_posix()
    return None if _is_hidden(found) else found


def _disk_path(root: Path, path: ProjectPath) -> str:
    """Return a file's path on disk. Raises OSError if a link leads there."""
    found = resolve(root, path)
    if found is None or root / found != root / path:
        raise OSError(_Words.tr("it is reached through a link, or is outside the project"))
    return disk.extended(root / path)


def list_folder(root: Path, folder: ProjectPath) -> list[tuple[str, bool]]:
    """Return each name, and whether it is a folder: folders first, and "2" before "10"."""
    listing = [
        (name, stat.S_ISDIR(mode))
        for name, mode, _ in disk.list_folder(disk.extended(root / folder))
        if not _is_hidden(paths.join(folder, name))
    ]
    return sorted(listing, key=lambda entry: (not entry[1], _natural_key(entry[0]), entry[0]))


def _natural_key(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())


def read(root: Path, path: ProjectPath, known: Content | None = None) -> Content | None:
    """Return a file's content, which is `known` itself if the file has not changed.

    None if there is no file.
    """
    suffix = path.rpartition(".")[2].lower()
    limit = IMAGE_LIMIT_MB if suffix in _IMAGES else TEXT_LIMIT_MB
    try:
        disk_path = _disk_path(root, path)
        mode = disk.mode_of(disk_path)
        if mode is None or stat.S_ISDIR(mode):
            return None
        with disk.open_to_read(disk_path) as file:
            if os.fstat(file.fileno()).st_size > limit * 2**20:
                reason = _Words.tr("This file is over {0} MB, which is too large to show here.")
                return Unshown(reason.format(limit))
            data = file.readall()
    except OSError as error:
        return Unshown(_Words.tr("This file cannot be opened: {0}.").format(cause(error)))
    if isinstance(known, TextFile | ImageFile) and (known.data, known.mode) == (data, mode):
        return known
    return (
        _decode_image(data, mode, suffix) if suffix in _IMAGES else _decode_text(data, mode, path)
    )


def _decode_image(data: bytes, mode: int, suffix: str) -> Content:
    buffer = QBuffer()
    buffer.setData(QByteArray(data))
    reader = QImageReader(buffer, suffix.encode())
    reader.setAutoTransform(True)
    image = reader.read()
    if image.isNull():
        return Unshown(_Words.tr("This image cannot be shown: {0}.").format(reader.errorString()))
    return ImageFile(data, mode, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def _decode_text(data: bytes, mode: int, path: ProjectPath) -> Content:
    text = decode(data)
    if text is None:
        return Unshown(_Words.tr("This is not a text file or an image, so it is not shown here."))
    locked = ""
    if not _round_trips(data, text):
        locked = _Words.tr("Read-only: saving would alter bytes that you did not edit.")
    elif not mode & stat.S_IWUSR:
        locked = _Words.tr("Read-only: the file is marked so. Make it writable to edit it.")
    return TextFile(data, mode, text, lexer_for(paths.split(path)[1]), locked)


def _round_trips(data: bytes, text: Text) -> bool:
    """Return whether saving the text unedited would give the same bytes."""
    try:
        return text.encode() == data
    except UnicodeEncodeError:
        return False


def save(
    root: Path, path: ProjectPath, loaded: TextFile, body: str, *, overwrite: bool
) -> TextFile:
    """Write a tab's text, wholly or not at all. Without `overwrite`, only over what it loaded."""
    text = loaded.text.edited(body)
    failure = _Words.tr("{0} was not saved: {1}.")
    try:
        data = text.encode()
        disk_path = _disk_path(root, path)
        mode = disk.mode_of(disk_path)
        if not overwrite and (mode is None or not _is_one_of(disk_path, loaded.data, data)):
            raise ChangedOnDisk(path)
        mode = mode or loaded.mode
        if not stat.S_ISREG(mode):
            raise OSError(_Words.tr("it is no longer a file"))
        if not mode & stat.S_IWUSR:
            raise OSError(_Words.tr("it is marked read-only"))
        _replace(disk_path, data, mode)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        line = body.count("\n", 0, body.find(character)) + 1
        reason = _Words.tr("its encoding, {0}, has no “{1}”. Remove that from line {2}").format(
            encoding_name(text), paths.printable(character), line
        )
        raise NotSaved(failure.format(paths.printable(path), reason)) from error
    except OSError as error:
        raise NotSaved(failure.format(paths.printable(path), cause(error))) from error
    return TextFile(data, mode, text, loaded.lexer)


def _is_one_of(disk_path: str, *versions: bytes) -> bool:
    with disk.open_to_read(disk_path) as file:
        size = os.fstat(file.fileno()).st_size
        return size in map(len, versions) and file.readall() in versions


def _replace(disk_path: str, data: bytes, mode: int) -> None:
    """Write a file atomically."""
    folder = os.path.dirname(disk_path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{secrets.token_hex(8)}.tmp")  # engines skip dotted names
    try:
        with disk.create(draft) as file:
            disk.write(file, data)
            disk.sync(file)
        disk.set_mode(draft, stat.S_IMODE(mode))
        disk.replace(draft, disk_path)
    finally:
        Path(draft).unlink(missing_ok=True)
    disk.sync_folder(folder)


def back_up(texts: dict[ProjectPath, Text]) -> Path:
    """Copy texts into a new folder of the data folder, for when nobody can be asked about them."""
    prefix = time.strftime("%Y-%m-%d-%H%M-")
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=home.private_folder("unsaved")))
    for path, text in texts.items():
        try:
            data = text.encode()
        except UnicodeEncodeError:  # UTF-8 holds what the file's own encoding cannot
            data = text.body.encode(errors="backslashreplace")
        _replace(disk.extended(folder / path), data, 0o600)
    return folder


def encoding_name(text: Text) -> str:
    """Return a text's encoding as users know it, such as "Windows-1251"."""
    return re.sub("^CP", "Windows-", text.encoding.upper().replace("_", "-"))
