"""How a version reads in a list."""

from PySide6.QtCore import QCoreApplication, QDateTime, QLocale

from flagpost.api import FileVersion
from flagpost.base.paths import printable


def author(version: FileVersion) -> str:
    """Return the prompt that made a version on one line, or else who made it."""
    prompt = " ".join(version.prompt.split())
    if version.previous is None:
        return QCoreApplication.translate("Versions", "The oldest version")
    if version.origin == "unknown" and prompt:
        return QCoreApplication.translate("Versions", "You, or the turn: {0}").format(prompt)
    return {
        "turn": prompt or QCoreApplication.translate("Versions", "A turn"),
        "user": QCoreApplication.translate("Versions", "You"),
        "restore": QCoreApplication.translate("Versions", "A restore"),
        "unknown": QCoreApplication.translate("Versions", "Unknown"),
    }[version.origin]


def time(version: FileVersion) -> str:
    """Return when a version was recorded, in the user's format."""
    created = QDateTime.fromSecsSinceEpoch(int(version.created))
    return QLocale().toString(created, QLocale.FormatType.ShortFormat)


def title(version: FileVersion) -> str:
    """Name the version that a restore brings back, which for a deletion is the one before."""
    if version.kind == "deleted":
        text = QCoreApplication.translate("Versions", "{path}, before it was deleted on {time}")
    else:
        text = QCoreApplication.translate("Versions", "{path}, as of {time}")
    return text.format(path=printable(version.path), time=time(version))
