"""Values as the user reads them: sizes, counts, ages and tooltips."""

import html

from PySide6.QtCore import QCoreApplication, QDateTime, QLocale


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def data_size(size: int) -> str:
    return QLocale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeTraditionalFormat)


def file_count(count: int) -> str:
    if count == 1:
        return QCoreApplication.translate("Counts", "1 file")
    return QCoreApplication.translate("Counts", "%Ln files", "", count)


def age(moment: float) -> str:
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
