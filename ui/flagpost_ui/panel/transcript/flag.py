"""The flag beside a user's message."""

from flagpost.base.values import Flag
from flagpost_ui.widgets.controls import Button


class FlagButton(Button):
    """Shows a flag's state by its shape, and the reason in its tooltip."""

    def __init__(self) -> None:
        super().__init__("", labelled=False, icon_tone="accent")
        self.terminal_agent: str | None = None  # the terminal agent whose turn is running
        self.rename(self.tr("Restore to before this message"))
        self.show_state(None)

    @property
    def can_force_stop(self) -> bool:
        """Whether the user may end the running turn and restore.

        Not every terminal agent shows that a turn was cancelled, and then only the user can tell.
        """
        return self.state == Flag.BUSY and self.terminal_agent is not None

    def show_terminal_agent(self, agent: str | None) -> None:
        self.terminal_agent = agent
        self.show_state(self.state)

    def show_state(self, state: Flag | None) -> None:
        """Show a state, or None while the service has not yet answered."""
        self.state = state
        self.icon_name = f"flag-{state or Flag.UNCHANGED}"
        self.setEnabled(state == Flag.AVAILABLE or self.can_force_stop)
        self.explain(self._reason())
        self.update()

    def _reason(self) -> str:
        match self.state:
            case Flag.AVAILABLE:
                return self.tr("Restore the project to just before this message")
            case Flag.UNCHANGED:
                return self.tr("Nothing to restore: the project is as it was before this message")
            case Flag.BUSY if self.terminal_agent:
                text = self.tr("{0} is working. If you have stopped it there, you can restore")
                return text.format(self.terminal_agent)
            case Flag.BUSY:
                return self.tr("Wait for the running turn or restore to end")
            case Flag.ARCHIVED:
                return self.tr("This message was undone by a restore")
            case Flag.EXPIRED:
                return self.tr("This checkpoint has expired. Preferences sets how long they last")
            case Flag.NONE:
                return self.tr("No checkpoint was taken for this message")
            case None:
                return self.tr("Looking for changes…")
