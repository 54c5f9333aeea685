"""The window: the tree, the tabs and the panel, with their menus."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from flagpost.base.paths import printable, same_folder
from flagpost.setup import demo
from flagpost_ui import saved_state
from flagpost_ui.host.editor_link import WORKBENCH, EditorLink
from flagpost_ui.panel.panel import Panel
from flagpost_ui.widgets.forms import choose_folder
from flagpost_ui.workbench.appearance import Appearance
from flagpost_ui.workbench.arrangement import Arrangement
from flagpost_ui.workbench.keys import KeysDialog
from flagpost_ui.workbench.opener import Opener
from flagpost_ui.workbench.pages import plain_label, quiet_notice
from flagpost_ui.workbench.questions import Button, ask, warn
from flagpost_ui.workbench.tabs import Tabs
from flagpost_ui.workbench.tree import Tree

_NOTICE_MS = 8000
_Key = QKeySequence.StandardKey


class Workbench(QMainWindow):
    """The window on one project. Its tabs are an editor, which Flagpost saves and reloads."""

    replaced = Signal(object)  # the Workbench of another project, which the receiver must keep

    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root = Path(os.path.realpath(root))
        self._opener = Opener(self)
        self._may_close = False
        self._shut_down = False
        # Qt puts the unsaved mark at "[*]", and shows a doubled one as it is.
        self.setWindowTitle(f"{printable(root.name).replace('[*]', '[*][*]')}[*] — Flagpost")

        self.tabs = Tabs(root)
        self.tree = Tree(root)
        self._link = EditorLink(WORKBENCH, root, self.tabs, self)
        self.panel = Panel(root)
        self._empty = quiet_notice(self.tr("Choose a file on the left to open it."))
        self._middle = QStackedWidget()
        self._middle.addWidget(self._empty)
        self._middle.addWidget(self.tabs)
        self.setCentralWidget(self._middle)
        self.arrangement = Arrangement(self, self.tree, self.panel)
        self._state = plain_label()
        self._details = plain_label()
        self.statusBar().addWidget(self._state)
        self.statusBar().addPermanentWidget(self._details)
        self._add_menus()

        self.tree.file_chosen.connect(self.tabs.open)
        self.tree.versions_requested.connect(self.panel.show_versions)
        self.tabs.versions_requested.connect(self.panel.show_versions)
        self.tree.noticed.connect(self._notice)
        self.panel.file_activated.connect(self.tabs.open)
        self.tabs.saved.connect(self.panel.record_save)
        self.arrangement.panel_only.toggled.connect(self._route_files)
        if self.arrangement.panel_only.isChecked():
            self._route_files(alone=True)
        self.tabs.noticed.connect(self._notice)
        self.tabs.reloaded.connect(self.tree.refresh)
        self.tabs.changed.connect(self._follow_tabs)
        self._link.failed.connect(self._on_link_failed)
        self._opener.accepted.connect(lambda root, _new: self._leave(root))
        self._opener.refused.connect(self._on_refused)
        self._follow_tabs()
        self.tabs.reopen(*saved_state.saved_tabs(root))
        saved_state.save_recent([root, *saved_state.recent_projects()])
        self.panel.setFocus()

    def open_project(self, folder: Path) -> None:
        """Replace this window with one on another project, once its service accepts the folder."""
        if same_folder(os.path.realpath(folder), self.root):
            self._notice(self.tr("That project is already open."))
        else:
            self._notice(self.tr("Opening {0}…").format(printable(str(folder))))
            self._opener.open(folder)

    def offer_demo(self) -> None:
        """Offer the sample game's turns, and open the files that they change."""
        self.arrangement.show_everything()
        self.panel.suggest(demo.steps())
        for path in ("scripts/player.gd", "sprites/player.png"):  # what those buttons change
            self.tabs.open(path)

    def shutdown(self) -> None:
        """Stop being an editor and end the threads, without asking anything."""
        if not self._shut_down:
            self._shut_down = True
            self._save_state()
            self._opener.close()
            self._link.close()
            self.tabs.jobs.close()
            self.tree.jobs.close()
            self.panel.shutdown()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.tabs.check_current()
            if not self.tabs.held:
                self.tree.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_close or self._shut_down or not (self.panel.busy or self.tabs.unsaved_pages()):
            self.shutdown()
            event.accept()
            return
        event.ignore()
        self._leave(None)

    def _route_files(self, alone: bool) -> None:
        """Open clicked files in tabs while there are tabs. Otherwise the panel shows them."""
        if alone:
            self.panel.file_activated.disconnect(self.tabs.open)
        else:
            self.panel.file_activated.connect(self.tabs.open)

    def _on_refused(self, reason: str) -> None:
        self.statusBar().clearMessage()
        warn(self, reason)

    def _save_state(self) -> None:
        if self._may_close:  # done already, before the tabs were discarded
            return
        saved_state.save_layout(self)
        if not self.tabs.reopening:
            front = self.tabs.current()
            tabs = [page.path for page in self.tabs.pages()]
            saved_state.save_tabs(self.root, tabs, front.path if front else None)

    def _leave(self, next_root: Path | None) -> None:
        """Ask about running work and unsaved edits, close, and open `next_root` if given."""

        def confirm_close() -> None:
            self.tabs.confirm_close(self.tabs.pages(), partial(self._close_confirmed, next_root))

        self.statusBar().clearMessage()
        if self.panel.busy:
            ask(
                self,
                self.tr("Flagpost is still working in this project."),
                self.tr("Closing now stops that work. Your checkpoints are kept."),
                {Button.Yes: confirm_close},
                {Button.Yes: self.tr("Close Anyway")},
            )
        else:
            confirm_close()

    def _close_confirmed(self, next_root: Path | None) -> None:
        self._save_state()
        self._may_close = True
        self.tabs.discard_all()
        if next_root:
            # Shown first, since the program ends with its last window.
            successor = Workbench(next_root)
            successor.show()
            self.replaced.emit(successor)
        QTimer.singleShot(0, self, self.close)  # a job may be calling, and closing ends the jobs

    def _add_menus(self) -> None:
        file = self.menuBar().addMenu(self.tr("&File"))
        _add(file, self.tr("&New Conversation"), self.panel.new_conversation, _Key.New)
        file.addSeparator()
        _add(file, self.tr("&Open Project…"), self._choose_project, _Key.Open)
        self.recent_menu = file.addMenu(self.tr("Open &Recent"))
        self.recent_menu.aboutToShow.connect(self._list_recent)
        file.addSeparator()
        self.save_action = _add(file, self.tr("&Save"), self._save, _Key.Save)
        self.save_all_action = _add(file, self.tr("Save &All"), self._save_all, "Ctrl+Shift+S")
        self.close_action = _add(file, self.tr("&Close Tab"), self._close_tab, _Key.Close, "Ctrl+W")
        file.addSeparator()
        leave = _add(file, self.tr("&Quit"), self.close, _Key.Quit, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)
        file.setToolTipsVisible(True)
        view = self.menuBar().addMenu(self.tr("&View"))
        view.addAction(self.arrangement.panel_only)
        Appearance(self, view)
        view.addSeparator()
        _add(view, self.tr("Go to &Files"), lambda: self._go_to(self.tree), "Ctrl+1")
        _add(view, self.tr("Go to &Tab"), lambda: self._go_to(self.tabs.current()), "Ctrl+2")
        _add(view, self.tr("Go to &Message Box"), self.panel.setFocus, "Ctrl+3")
        project = self.menuBar().addMenu(self.tr("&Project"))
        _add(project, self.tr("&Checkpoint Now"), self.panel.checkpoint_now, "Ctrl+Shift+K")
        project.addSeparator()
        _add(project, self.tr("&History…"), self.panel.show_history, "Ctrl+Shift+H")
        _add(project, self.tr("&Deleted Files…"), self.panel.show_deleted_files)
        _add(project, self.tr("Co&verage…"), self.panel.show_coverage)
        project.addSeparator()
        _add(project, self.tr("&Set Up Engine and Assistants…"), self.panel.show_setup)
        preferences = _add(project, self.tr("&Preferences…"), self.panel.show_preferences, "Ctrl+,")
        preferences.setMenuRole(QAction.MenuRole.PreferencesRole)
        help_ = self.menuBar().addMenu(self.tr("&Help"))
        _add(help_, self.tr("&Keyboard Shortcuts"), self._show_keys, "F1")

    def _show_keys(self) -> None:
        keys = KeysDialog(self)
        keys.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        keys.open()

    def _go_to(self, part: QWidget | None) -> None:
        self.arrangement.show_everything()
        (part or self.tree).setFocus()

    def _choose_project(self) -> None:
        title = self.tr("Open Project")
        start = str(self.root.parent)
        choose_folder(self, title, lambda folder: self.open_project(Path(folder)), start)

    def _list_recent(self) -> None:
        menu = self.recent_menu
        menu.clear()
        others = [root for root in saved_state.recent_projects() if root != self.root]
        for root in others:
            _add(menu, printable(str(root)).replace("&", "&&"), partial(self.open_project, root))
        if others:
            menu.addSeparator()
            _add(menu, self.tr("Clear This List"), partial(saved_state.save_recent, [self.root]))
        else:
            menu.addAction(self.tr("No other project has been opened")).setEnabled(False)

    def _save(self) -> None:
        if page := self.tabs.current():
            self.tabs.save([page])

    def _save_all(self) -> None:
        self.tabs.save(self.tabs.pages())

    def _close_tab(self) -> None:
        if page := self.tabs.current():
            self.tabs.close_page(page)

    def _follow_tabs(self) -> None:
        page = self.tabs.current()
        held = self.tabs.held
        unsaved = bool(self.tabs.unsaved_pages())
        self._middle.setCurrentWidget(self.tabs if page else self._empty)
        self.setWindowModified(unsaved)
        self._details.setText(page.details() if page else "")
        restoring = self.tr("A restore is running, so tabs are read-only.") if held else ""
        self._state.setText(restoring)
        no_edits = self.tr("There are no unsaved edits.")
        for action, reason in (
            (self.save_action, restoring or ("" if page and page.unsaved else no_edits)),
            (self.save_all_action, restoring or ("" if unsaved else no_edits)),
            (self.close_action, "" if page else self.tr("No file is open.")),
        ):
            action.setEnabled(not reason)
            action.setToolTip(reason)

    def _notice(self, text: str) -> None:
        self.statusBar().showMessage(text, _NOTICE_MS)

    def _on_link_failed(self, reason: str) -> None:
        text = self.tr(
            "Flagpost cannot reach this window's tabs: {0}.\n\n"
            "Save them yourself before each prompt or restore."
        )
        warn(self, text.format(reason))


def _add(menu: QMenu, text: str, slot: Callable[[], object], *keys: _Key | str) -> QAction:
    """Add an action to a menu, with each of these shortcuts once."""
    action = menu.addAction(text)
    shortcuts: list[QKeySequence] = []
    for key in keys:
        bindings = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        shortcuts += [binding for binding in bindings if binding not in shortcuts]
    action.setShortcuts(shortcuts)
    action.triggered.connect(lambda: slot())
    return action
