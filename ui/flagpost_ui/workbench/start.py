"""The start page: from no project to a window on one, and to its first checkpoint."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from flagpost.base.paths import printable
from flagpost.errors import cause
from flagpost.machine.home import resource
from flagpost.setup import demo
from flagpost.setup.project_lists import listed_projects
from flagpost_ui import saved_state
from flagpost_ui.widgets.controls import Remark
from flagpost_ui.widgets.forms import Outcome, choose_folder, heading, push_button
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.workbench.jobs import Jobs, OffThread
from flagpost_ui.workbench.opener import Opener
from flagpost_ui.workbench.window import Workbench


class StartPage(QWidget):
    """The window with no project: it offers known ones, a folder chooser and the sample game."""

    replaced = Signal(object)  # the Workbench, which the receiver must keep

    def __init__(self, notice: str = "") -> None:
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
        self._roots: list[Path] = []
        self._list = Table(self.tr("Your projects"), [self.tr("Your projects"), self.tr("From")])
        self._list.activated.connect(lambda index: self.open(self._roots[index.row()]))
        self._open_button = push_button(self.tr("Open"), self._open_chosen)
        self._open_button.setAutoDefault(True)
        buttons.addWidget(self._open_button)
        self._explanation = self._explain()
        layout.addWidget(self._explanation)
        layout.addWidget(self._list, 1)
        layout.addStretch()
        layout.addWidget(self._outcome)
        layout.addLayout(buttons)
        self._outcome.say(notice, "warning")
        self._list.hide()
        self._open_button.hide()
        choose.setFocus()
        self.resize(560, 290)
        recent = saved_state.recent_projects()
        self._explanation.setVisible(not recent)
        for root in recent:
            self._add(root, self.tr("Recent"))
        self._jobs = Jobs(self)
        self._jobs.start(self._add_listed())

    def shutdown(self) -> None:
        self._opener.close()
        self._jobs.close()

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

    def _explain(self) -> QWidget:
        explanation = QWidget()
        layout = QVBoxLayout(explanation)
        layout.setContentsMargins(0, 0, 0, 4)
        first = self.tr(
            "Choose your game, and Flagpost takes its first checkpoint. "
            "That changes none of your files, and needs no Git."
        )
        then = self.tr("From then on, your work is saved and checkpointed before each prompt.")
        back = self.tr("The flag beside a message puts the whole project back to that moment.")
        for icon, text in (("checkpoint", first), ("send", then), ("flag-available", back)):
            remark = Remark(icon, text, "text")
            layout.addWidget(remark)
            remark.label.setFont(self.font())
        return explanation

    async def _add_listed(self) -> None:
        # A listed folder may be on a disk that is slow to answer.
        for root, engine in await OffThread(listed_projects):
            self._add(root, engine)

    def _add(self, root: Path, source: str) -> None:
        """Add a project to the list, which appears with its first."""
        if root in self._roots:
            return
        self._roots.append(root)
        name = f"{printable(root.name)}  —  {printable(str(root.parent))}"
        self._list.add([name, source], printable(str(root)))
        if len(self._roots) == 1:
            self._list.show()
            self._open_button.show()
            self._list.choose(0)
            self._list.setFocus()
            self.resize(self.width(), 340 if self._explanation.isHidden() else 440)

    def _open_chosen(self) -> None:
        self.open(self._roots[self._list.row()])

    def _choose(self) -> None:
        title = self.tr("Choose your game's folder")
        choose_folder(self, title, lambda folder: self.open(Path(folder)))

    def _try_sample(self) -> None:
        try:
            self._sample = self._sample or demo.fresh_copy()
        except OSError as error:
            text = self.tr("The sample game could not be copied: {0}.")
            self._outcome.say(text.format(cause(error)), "danger")
        else:
            self.open(self._sample)

    def open(self, folder: Path) -> None:
        """Give way to a window on this folder, or say why it cannot be a project."""
        self._outcome.say(self.tr("Opening {0}…").format(printable(folder.name)))
        self._opener.open(folder)

    def _show_workbench(self, root: Path, new: bool) -> None:
        window = Workbench(root)
        if root == self._sample:
            window.offer_demo()
        window.show()  # first, since the program ends with its last window
        if new and root != self._sample:
            window.panel.show_setup(checkpoint=True)
        self.replaced.emit(window)
        self.close()
