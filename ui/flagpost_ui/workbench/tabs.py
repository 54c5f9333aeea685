"""The open documents: what the user does with them, and what the editor protocol does."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from flagpost.base import paths
from flagpost.base.paths import ProjectPath, printable
from flagpost.editors.protocol import Unsaved
from flagpost_ui.widgets import controls
from flagpost_ui.widgets.file_menu import add_file_menu
from flagpost_ui.widgets.text import tooltip
from flagpost_ui.workbench import files
from flagpost_ui.workbench.files import ChangedOnDisk, Content, NotSaved, TextFile, Unshown
from flagpost_ui.workbench.jobs import Jobs, OffThread
from flagpost_ui.workbench.pages import Page, TextPage, page_for
from flagpost_ui.workbench.questions import Button, ask, warn

# A restore that died sends no reload. One of many gigabytes can take minutes.
HOLD_MINUTES = 10
_NAMES_LISTED = 10


class Tabs(QTabWidget):
    """The workbench's tabs. Every read and write goes through `jobs`, in order."""

    changed = Signal()  # the tabs, the current one's details, or the hold
    reloaded = Signal()  # Flagpost has changed the project's files
    saved = Signal(object, object, object)  # a path, and its bytes before (or None) and after
    versions_requested = Signal(object)  # a path
    noticed = Signal(str)  # a sentence for the status bar

    def __init__(self, root: Path, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._root = root
        self.jobs = Jobs(self)
        self.held = False
        self.reopening = False
        self.hold_timer = QTimer(self, singleShot=True, interval=HOLD_MINUTES * 60_000)
        self.hold_timer.timeout.connect(lambda: self.jobs.start(self._reload(set())))
        self.setAccessibleName(self.tr("Open files"))
        self.tabBar().setAccessibleName(self.tr("Tabs"))
        self.setDocumentMode(True)
        self.setMovable(True)
        self.setElideMode(Qt.TextElideMode.ElideNone)
        self.setUsesScrollButtons(True)
        self.currentChanged.connect(self.check_current)
        self.currentChanged.connect(self.changed)
        add_file_menu(self.tabBar(), self._file_at, self.versions_requested)

    def _file_at(self, position: QPoint) -> ProjectPath | None:
        page = self.widget(self.tabBar().tabAt(position))
        return page.path if isinstance(page, Page) else None

    def pages(self) -> list[Page]:
        return [page for i in range(self.count()) if isinstance(page := self.widget(i), Page)]

    def unsaved_pages(self) -> list[TextPage]:
        return [page for page in self.pages() if isinstance(page, TextPage) and page.unsaved]

    def current(self) -> Page | None:
        return page if isinstance(page := self.currentWidget(), Page) else None

    # What the user does

    def open(self, path: ProjectPath) -> None:
        self.jobs.start(self._open(path))

    def reopen(self, remembered: list[ProjectPath], front: ProjectPath | None) -> None:
        """Open an earlier session's tabs, without taking the focus. Missing files are dropped."""
        self.reopening = True
        self.jobs.start(self._reopen(remembered, front))

    def check_current(self) -> None:
        """Catch up with another program's change to the file in view."""
        if page := self.current():
            self.jobs.start(self._check(page))

    def save(self, pages: Sequence[Page], then: Callable[[], object] | None = None) -> None:
        """Save these pages.

        Ask before replacing another program's change. `then` is called if all are saved.
        """
        self.jobs.start(self._save_for_user(pages, then))

    def close_page(self, page: Page) -> None:
        self.confirm_close([page], lambda: self._remove(page))

    def confirm_close(self, pages: Sequence[Page], then: Callable[[], object]) -> None:
        """Call `then` once these pages' unsaved edits are saved, or the user has given them up."""
        unsaved = [page for page in pages if page.unsaved]
        if not unsaved:
            then()
            return
        names = [printable(page.path) for page in unsaved[:_NAMES_LISTED]]
        if len(unsaved) == 1:
            text = self.tr("Save your edits to {0}?").format(names[0])
        else:
            text = self.tr("Save your edits to these {0} files?").format(len(unsaved))
            if len(unsaved) > len(names):
                names.append("…")
            text = "\n".join([text, "", *names])
        answers = {Button.Save: lambda: self.save(pages, then), Button.Discard: then}
        ask(self, text, self.tr("Edits that you do not save are lost."), answers, None, Button.Save)

    def discard_all(self) -> None:
        for page in self.pages():
            self._remove(page)

    def back_up_unsaved(self) -> Path | None:
        """Copy unsaved edits into a folder and return it, for when nobody can be asked."""
        texts = {p.path: p.content.text.edited(p.edit.body()) for p in self.unsaved_pages()}
        return files.back_up(texts) if texts else None

    # What Flagpost does, as editor_link.AsyncDocuments

    def unsaved(self) -> Unsaved:
        pages = self.unsaved_pages()
        reason = self.tr(
            "The file changed after its tab loaded it. Save the tab yourself, or close it."
        )
        stale = {page.path: reason for page in pages if page.stale}
        return Unsaved([page.path for page in pages], stale=stale, user_only=True)

    def save_all(self, skip: list[str]) -> Future[list[str]]:
        return self.jobs.submit(self._save_all(set(skip)))

    def hold(self) -> Future[None]:
        # Queued, so that the answer waits for a save in progress.
        return self.jobs.submit(self._hold())

    def reload(self, changed: list[str], removed: list[str]) -> Future[list[str]]:
        return self.jobs.submit(self._reload({*changed, *removed}))

    # Jobs

    async def _open(self, path: ProjectPath) -> None:
        path = await OffThread(files.resolve, self._root, path) or path
        page = next((page for page in self.pages() if page.path == path), None)
        if page is None:
            content = await OffThread(files.read, self._root, path)
            if content is None:
                self.noticed.emit(self.tr("There is no file at {0} now.").format(printable(path)))
                return
            page = self._insert(self.count(), path, content)
        self.setCurrentWidget(page)
        page.setFocus()

    async def _reopen(self, remembered: list[ProjectPath], front: ProjectPath | None) -> None:
        for path in remembered:
            if (content := await OffThread(files.read, self._root, path)) is not None:
                page = self._insert(self.count(), path, content)
                if path == front:
                    self.setCurrentWidget(page)
        self.reopening = False

    async def _check(self, page: Page) -> None:
        if not self.held and page in self.pages():
            await self._sync_with_disk(page)

    async def _sync_with_disk(self, page: Page) -> bool:
        """Make a page follow its file. False if unsaved edits are in the way."""
        content = await OffThread(files.read, self._root, page.path, page.content)
        # `read` gives back the same object if the file is unchanged.
        if content is page.content or page not in self.pages():
            return True
        if isinstance(page, TextPage) and page.unsaved:
            if not isinstance(content, TextFile):
                return False
            if content.text.body == page.edit.body():
                page.set_baseline(content)
                return True
            return content.data == page.content.data
        if content is None:
            self._remove(page)
        elif not page.load(content):
            current = page is self.current()
            successor = self._insert(self.indexOf(page), page.path, content)
            if current:
                self.setCurrentWidget(successor)
            self._remove(page)
        return True

    async def _write(self, page: Page, *, overwrite: bool) -> None:
        if page in self.pages() and isinstance(page, TextPage) and page.unsaved:
            body = page.edit.body()
            old: Content | None = page.content
            if overwrite:
                old = await OffThread(files.read, self._root, page.path, old)
            saved = await OffThread(
                files.save, self._root, page.path, page.content, body, overwrite=overwrite
            )
            if not isinstance(old, Unshown):
                self.saved.emit(page.path, old.data if old else None, saved.data)
            if page in self.pages():
                page.set_baseline(saved)

    async def _save_for_user(
        self, pages: Sequence[Page], then: Callable[[], object] | None, agreed: Page | None = None
    ) -> None:
        if self.held:
            warn(self, self.tr("A restore is running. Save again when it has finished."))
            return
        failures: list[str] = []
        for index, page in enumerate(pages):
            try:
                await self._write(page, overwrite=page is agreed)
            except ChangedOnDisk:
                # After a failure, the warning below is enough: this page stays unsaved.
                if not failures:
                    self._ask_to_overwrite(pages[index:], then)
                    return
            except NotSaved as error:
                failures.append(str(error))
        if failures:
            warn(self, "\n\n".join(failures))
        elif then:
            self.confirm_close([page for page in pages if page in self.pages()], then)

    def _ask_to_overwrite(self, pages: Sequence[Page], then: Callable[[], object] | None) -> None:
        text = self.tr("{0} was changed or removed on disk after this tab loaded it.")
        ask(
            self,
            text.format(printable(pages[0].path)),
            self.tr("Saving replaces that change with the text in this tab."),
            {Button.Save: lambda: self.jobs.start(self._save_for_user(pages, then, pages[0]))},
            {Button.Save: self.tr("Save Anyway")},
        )

    async def _save_all(self, skip: set[ProjectPath]) -> list[ProjectPath]:
        failures = []
        overwrote = []
        for page in self.unsaved_pages():
            if page.path not in skip:
                try:
                    if await self._write_over_any_change(page):
                        overwrote.append(page.path)
                except NotSaved as error:
                    failures.append(str(error))
        if failures:
            raise NotSaved(" ".join(failures))
        return overwrote

    async def _write_over_any_change(self, page: Page) -> bool:
        """Save a page, and return whether that replaced another program's change."""
        try:
            await self._write(page, overwrite=False)
        except ChangedOnDisk:
            # Flagpost has put the disk's version into a safety snapshot.
            await self._write(page, overwrite=True)
            return True
        return False

    async def _hold(self) -> None:
        self._set_held(True)
        self.hold_timer.start()

    async def _reload(self, named: set[ProjectPath]) -> list[ProjectPath]:
        # Every tab is read again, since an excluded file can change without being named.
        conflicts = []
        try:
            for page in self.pages():
                followed = await self._sync_with_disk(page)
                is_named = not named.isdisjoint([page.path, *paths.ancestors(page.path)])
                page.stale = not followed and not is_named
                if not followed and is_named:
                    conflicts.append(page.path)
        finally:
            self.hold_timer.stop()
            self._set_held(False)
            self.reloaded.emit()
        return conflicts

    # The tab bar

    def _set_held(self, held: bool) -> None:
        self.held = held
        for page in self.pages():
            page.set_held(held)
        self.changed.emit()

    def _insert(self, index: int, path: ProjectPath, content: Content) -> Page:
        page = page_for(path, content)
        page.set_held(self.held)
        page.changed.connect(self._retitle)
        self.insertTab(index, page, "")
        close = controls.Button(
            self.tr("Close {0}").format(printable(path)), "close", labelled=False
        )
        close.setFixedSize(20, 20)
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.clicked.connect(lambda: self.close_page(page))
        self.tabBar().setTabButton(index, QTabBar.ButtonPosition.RightSide, close)
        self.setTabToolTip(index, tooltip(printable(path)))
        self._retitle()
        return page

    def _remove(self, page: Page) -> None:
        if page in self.pages():
            self.removeTab(self.indexOf(page))
            page.deleteLater()
            self._retitle()

    def _retitle(self) -> None:
        pages = self.pages()
        names = [paths.split(page.path)[1] for page in pages]
        for index, (page, name) in enumerate(zip(pages, names, strict=True)):
            name = printable(page.path if names.count(name) > 1 else name)
            title = name.replace("&", "&&") + (" •" if page.unsaved else "")
            if title != self.tabText(index):
                self.setTabText(index, title)
                accessible_name = self.tr("{0}, unsaved").format(name) if page.unsaved else name
                self.tabBar().setAccessibleTabName(index, accessible_name)
        self.changed.emit()
