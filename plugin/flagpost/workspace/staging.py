"""A restore's staging folder, on the project's own disk so that every move is one rename."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import OWN_FOLDER, ROOT, ProjectPath, ancestors, join
from flagpost.errors import FlagpostError
from flagpost.store import files
from flagpost.store.packs import Packs
from flagpost.store.trees import Entry, Kind
from flagpost.workspace import reading
from flagpost.workspace.plan import Step
from flagpost.workspace.roots import locate

_PREFIX = "restore-"


def ensure_flagpost_folder(root: Path) -> str:
    """Return the project's `.flagpost`, made on first use and hidden from Git and from engines."""
    folder = locate(root, OWN_FOLDER)
    with contextlib.suppress(FileExistsError):  # it is not the first use
        disk.make_folder(folder, 0o700)
        disk.hide(folder)
    if not disk.is_folder(folder):
        raise FlagpostError(f"{root / OWN_FOLDER} is not a folder; move it away and try again.")
    for name, text in ((".gitignore", b"*\n"), (".gdignore", b"")):
        path = os.path.join(folder, name)
        if text and disk.exists(path) and not os.lstat(path).st_size:  # its write was cut off
            disk.remove(path)
        if not disk.exists(path):
            # Another thread or process may be making it too.
            with contextlib.suppress(FileExistsError), disk.create(path) as file:
                disk.write(file, text)
    return folder


def write_entry(location: str, entry: Entry, pieces: Iterable[bytes]) -> None:
    """Make a file or link, durably. It is private until it is whole."""
    if entry.kind == Kind.LINK:
        disk.make_link(location, os.fsdecode(entry.target), entry.mode)
        return
    with disk.create(location) as file:
        for piece in pieces:
            disk.write(file, piece)
        disk.set_mode(location, entry.mode)
        disk.sync(file)


def _make_unsynced_folders(location: str) -> None:
    """Make a folder and those above it, without syncing them.

    They hold only files that are in the store, on their way to the trash.
    """
    if not disk.is_folder(location):
        _make_unsynced_folders(os.path.dirname(location))
        disk.make_folder(location, 0o700)


class Staging:
    """The folder in which one restore holds the files that go into the project and come out of it.

    Step n's content waits in new/n, and what it displaces in old/n. Which of these exist tells how
    far a restore got, so the journal is written only once.
    """

    def __init__(self, root: Path, restore_id: str) -> None:
        self.root = root
        self.id = restore_id
        self._folder = locate(root, f"{OWN_FOLDER}/{_PREFIX}{restore_id}")
        self._new_folder = os.path.join(self._folder, "new")
        self._old_folder = os.path.join(self._folder, "old")
        self._kept = f"{OWN_FOLDER}/kept-{restore_id[:8]}"
        self.notes: list[str] = []

    @classmethod
    def found_in(cls, root: Path) -> list["Staging"]:
        """Return every staging that is in this project's folder."""
        folder = locate(root, OWN_FOLDER)
        names = os.listdir(folder) if disk.is_folder(folder) else []
        return [cls(root, n.removeprefix(_PREFIX)) for n in names if n.startswith(_PREFIX)]

    def exists(self) -> bool:
        return disk.is_folder(self._folder)

    def new(self, number: int) -> str:
        """Return the location of the content that a step places."""
        return os.path.join(self._new_folder, str(number))

    def old(self, number: int) -> str:
        """Return the location of what a step displaces."""
        return os.path.join(self._old_folder, str(number))

    def make(self) -> None:
        ensure_flagpost_folder(self.root)
        for folder in (self._folder, self._new_folder, self._old_folder):
            if not disk.is_folder(folder):
                disk.make_folder(folder, 0o700)

    def sync(self) -> None:
        above = (os.path.dirname(self._folder), str(self.root))
        for folder in (self._new_folder, self._old_folder, self._folder, *above):
            disk.sync_folder(folder)

    def rewrite(self, number: int, entry: Entry, packs: Packs) -> None:
        """Bring back from the store a displaced file that has gone from old/, through a draft."""
        draft = self.new(number) + ".draft"
        disk.remove_tree(draft)
        write_entry(draft, entry, files.content(packs, entry))
        disk.move(draft, self.old(number))

    def keep(self, location: str, path: ProjectPath) -> None:
        """Set aside a file whose bytes are not in the store. Flagpost never removes these."""
        kept = f"{self._kept}/{path}"
        while disk.exists(locate(self.root, kept)):
            kept += "~"
        target = Path(locate(self.root, kept))
        disk.make_folders(target.parent)
        disk.move(location, target)
        disk.sync_folder(target.parent)
        self.notes.append(f"{path} was written during the restore; that version is in {kept}.")

    def keep_copy(self, location: str, path: ProjectPath) -> None:
        """Set aside a copy of a file as `keep` does, leaving the file where it is."""
        draft = os.path.join(self._new_folder, "copy")
        with disk.open_to_read(location) as file:
            write_entry(draft, Entry(Kind.FILE, 0o600), iter(lambda: file.read(2**20), b""))
        self.keep(draft, path)

    def dispose(self, steps: list[Step], *, to_trash: bool) -> None:
        """Remove the displaced files. With `to_trash`, those that nothing replaced go to the trash.

        Each is hashed again first and kept if it differs, since a program may have had it open.
        """
        removed = Path(self._folder, "removed")
        deleted = {step.path for step in steps if step.before and not step.after}
        trash_items: dict[str, None] = {}  # an ordered set
        for number, step in enumerate(steps):
            if not (step.before and step.displaces):
                continue
            old = self.old(number)
            goes_to_trash = to_trash and not step.places
            if goes_to_trash:  # a folder that went whole is one item in the trash
                folders = [folder for folder in ancestors(step.path) if folder in deleted]
                outermost = folders[-1] if folders else step.path
                trash_items[locate(removed, outermost)] = None
            if not disk.exists(old):
                continue
            if not reading.has_content(old, step.before):
                self.keep(old, step.path)
            elif goes_to_trash:
                _make_unsynced_folders(os.path.dirname(locate(removed, step.path)))
                disk.move(old, locate(removed, step.path))
            else:
                disk.remove(old)
        self._trash([item for item in trash_items if disk.exists(item)])
        disk.remove_tree(removed)
        if self.exists():
            self.sync()

    def _trash(self, locations: list[str]) -> None:
        """Send these to the system's trash, and add a note if any of them stays."""
        if not locations:
            return
        try:
            disk.trash(locations)
        except OSError:  # one item can fail them all, so each is tried by itself
            for location in filter(disk.exists, locations):
                with log_and_continue("A removed file could not be put in the trash", OSError):
                    disk.trash([location])
        if any(map(disk.exists, locations)):
            self.notes.append("The trash could not take every removed file; they are in History.")

    def _return_untrashed(self, folder: ProjectPath) -> None:
        """Move whatever is in removed/ back into the project, where its name is free.

        The trash's "put back" returns a file to removed/, since it was trashed from there.
        """
        removed = locate(Path(self._folder, "removed"), folder)
        for name in os.listdir(removed) if disk.is_folder(removed) else ():
            returned = os.path.join(removed, name)
            path = join(folder, name)
            if not disk.exists(locate(self.root, path)):
                disk.move(returned, locate(self.root, path))
                disk.sync_folder(locate(self.root, folder))
            elif disk.is_folder(locate(self.root, path)):
                self._return_untrashed(path)

    def clear(self) -> None:
        """Remove the staging. All but staged content is of unknown worth, and is kept."""
        if not self.exists():
            return
        disk.remove_tree(self._new_folder)
        self._return_untrashed(ROOT)
        if any(names for _, _, names in os.walk(self._folder)):
            self.keep(self._folder, "unfinished")
        else:
            disk.remove_tree(self._folder)
