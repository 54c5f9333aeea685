"""Offers a cleanup while the history is above the size that Preferences names."""

from PySide6.QtCore import QCoreApplication

from flagpost.api import ProjectStatus
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.cleanup import CleanupSection
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.widgets.text import data_size


class SizeNotice(Banner):
    """Names the history's size, with a button to clean up."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__(QCoreApplication.translate("SizeNotice", "Size notice"), "warning")
        self._oversized = False
        cleanup = CleanupSection(bridge)
        cleanup.requested.connect(cleanup.start)
        self.attach(cleanup)

    def show_status(self, status: ProjectStatus) -> None:
        """Show or hide the notice.

        Once dismissed, it stays away until the history has been below the limit.
        """
        dismissed = self._oversized and self.isHidden()
        self._oversized = status.oversized
        if status.oversized and not dismissed:
            text = self.tr(
                "This project's history takes {size}. Size alone never deletes anything; "
                "Preferences sets how long checkpoints are kept."
            )
            self.say(text.format(size=data_size(status.store_size)))
        else:
            self.hide()
