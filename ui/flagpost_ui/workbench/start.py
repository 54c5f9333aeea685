"""The start page: from no project to a window on one, and to its first checkpoint."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from flagpost.base.paths import printable
from flagpost.errors import cause
from flagpost.machine.home import resource
from flagpost.setup import demo
from flagpost_ui import saved_state
from flagpost_ui.widgets.controls import Remark
from flagpost_ui.widgets.forms import Outcome, choose_folder, heading, push_button
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.workbench.opener import Opener
from flagpost_ui.workbench.window import Workbench


class StartPage(QWidget):
    """The window with no project: it offers recent ones, a folder chooser and the sample game."""

    replaced = Signal(object)  # the Workbench, which the receiver must keep

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Flagpost")
        self._sample: Path | None = None
        self._opener = Opener(self)
        self._opener.accepted.connect(self._show_workbench)
        self._outcome = Outcome()
        self._opener.refused.connect(lambda reason: self._outcome.say(reason, "danger"))
        choose = push_button(self.tr("Choose your game's folder…"), self._choose)
        sample = push_button(self.tr("Try the sample game"), self._try_sample)
        choose.setAutoDefault(True)  # outside a dialog, this only lets Enter press it
        sample.setAutoDefault(True)
        buttons = QHBoxLayout()
        buttons.addWidget(choose)
        buttons.addWidget(sample)
        buttons.addStretch()

        layout = QVBoxLayout(self)
        layout.setContentsMargins(24, 22, 24, 22)
        layout.setSpacing(10)
        layout.addLayout(self._title())
        if recent := saved_state.recent_projects():
            first: QWidget = self._list(recent)
            layout.addWidget(first, 1)
        else:
            first = choose
            self._explain(layout)
        layout.addWidget(self._outcome)
        layout.addLayout(buttons)
        first.setFocus()
        self.resize(480, 340 if recent else 290)

    def shutdown(self) -> None:
        self._opener.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.shutdown()

    def _title(self) -> QHBoxLayout:
        icon = QLabel()
        icon.setPixmap(QIcon(str(resource("icons/application.svg"))).pixmap(48))
        words = QVBoxLayout()
        words.setSpacing(0)
        words.addWidget(heading("Flagpost", 1.5))
        words.addWidget(Label(self.tr("Undo any prompt, in any engine."), "muted"))
        title = QHBoxLayout()
        title.setSpacing(12)
        title.setContentsMargins(0, 0, 0, 6)
        title.addWidget(icon, 0, Qt.AlignmentFlag.AlignTop)
        title.addLayout(words, 1)
        return title

    def _explain(self, layout: QVBoxLayout) -> None:
        first = self.tr(
            "Choose a folder, and Flagpost takes its first checkpoint. "
            "That changes none of your files, and needs no Git."
        )
        then = self.tr("From then on, your work is saved and checkpointed before each prompt.")
        back = self.tr("The flag beside a message puts the whole project back to that moment.")
        for icon, text in (("checkpoint", first), ("send", then), ("flag-available", back)):
            remark = Remark(icon, text, "text")
            layout.addWidget(remark)
            remark.label.setFont(self.font())
        layout.addStretch()

    def _list(self, recent: list[Path]) -> Table:
        table = Table(self.tr("Recent projects"), [self.tr("Recent projects")])
        for root in recent:
            table.add(
                [f"{printable(root.name)}  —  {printable(str(root.parent))}"], printable(str(root))
            )
        table.choose(0)
        table.activated.connect(lambda index: self._open(recent[index.row()]))
        return table

    def _choose(self) -> None:
        title = self.tr("Choose your game's folder")
        choose_folder(self, title, lambda folder: self._open(Path(folder)))

    def _try_sample(self) -> None:
        try:
            self._sample = self._sample or demo.fresh_copy()
        except OSError as error:
            text = self.tr("The sample game could not be copied: {0}.")
            self._outcome.say(text.format(cause(error)), "danger")
        else:
            self._open(self._sample)

    def _open(self, folder: Path) -> None:
        self._outcome.say(self.tr("Opening {0}…").format(printable(folder.name)))
        self._opener.open(folder)

    def _show_workbench(self, root: Path, new: bool) -> None:
        window = Workbench(root)
        if root == self._sample:
            window.offer_demo()
        elif new:
            window.panel.checkpoint_now()
        window.show()  # first, since the program ends with its last window
        self.replaced.emit(window)
        self.close()
