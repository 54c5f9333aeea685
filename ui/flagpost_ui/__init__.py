"""Flagpost's Qt panel and workbench window."""

from flagpost_ui.host.documents import Documents
from flagpost_ui.panel.panel import Panel

__all__ = ["Documents", "Panel"]
