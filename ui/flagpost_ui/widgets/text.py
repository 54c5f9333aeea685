"""Values as the user reads them: sizes, counts, ages and tooltips."""

import html

from PySide6.QtCore import QCoreApplication, QDateTime, QLocale


def tooltip(text: str) -> str:
    """Return plain text as a tooltip that wraps and is never read as markup."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def data_size(size: int) -> str:
    """Return a number of bytes in a readable unit."""
    return QLocale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeTraditionalFormat)


def file_count(count: int) -> str:
    """Return "1 file" or "12 files"."""
    if count == 1:
        return QCoreApplication.translate("Counts", "1 file")
    return QCoreApplication.translate("Counts", "%Ln files", "", count)


def age(moment: float) -> str:
    """Return how long ago a Unix time was, or its month if that is long ago."""
    then = QDateTime.fromSecsSinceEpoch(int(moment))
    minutes = then.secsTo(QDateTime.currentDateTime()) // 60
    if minutes < 1:
        return QCoreApplication.translate("Age", "just now")
    if minutes < 60:
        return QCoreApplication.translate("Age", "%Ln min ago", "", minutes)
    if minutes < 48 * 60:
        return QCoreApplication.translate("Age", "%Ln h ago", "", minutes // 60)
    if (days := minutes // (24 * 60)) < 60:
        return QCoreApplication.translate("Age", "%Ln days ago", "", days)
    return QLocale().toString(then, QCoreApplication.translate("Age", "MMM yyyy"))
