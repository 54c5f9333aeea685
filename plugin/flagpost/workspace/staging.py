"""A restore's staging folder, with a part on each disk so that every move is one rename."""

import contextlib
import functools
import os
import secrets
import stat
from collections.abc import Iterable
from io import FileIO
from pathlib import Path

from msgspec import Struct

from flagpost import disk
from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import OWN_FOLDER, ROOT, ProjectPath, ancestors, join, name_list
from flagpost.errors import FlagpostError
from flagpost.store import files
from flagpost.store.packs import Packs
from flagpost.store.trees import Entry, Kind
from flagpost.workspace import reading
from flagpost.workspace.places import Places, locate_unlinked
from flagpost.workspace.plan import Step
from flagpost.workspace.roots import locate

_PREFIX = "restore-"
_PART_PREFIX = "part-"  # not _PREFIX, which a project in that folder would take for its own
_IN_USE_PREFIX = "in-use-"
_NOT_TRASHED = "The trash could not take every removed file; they are in History."
# A trash is slow over each item, and on Linux slower with each that has the same name. So more than
# this many go in as one folder.
MANY_TO_TRASH = 50
_BUNDLE = "Removed by Flagpost"
_MARKERS = {".gitignore": b"*\n", ".gdignore": b""}


def ensure_flagpost_folder(root: Path) -> str:
    """Return the project's `.flagpost`, made on first use and hidden from Git and from engines.

    In a project that a team shares, all of them can use it. What it holds stays private.
    """
    folder = locate(root, OWN_FOLDER)
    shared = root.stat().st_mode & stat.S_IWGRP and disk.hands_down(root)
    with contextlib.suppress(FileExistsError):  # it is not the first use
        disk.make_folder(folder, 0o777 if shared else 0o700)
        disk.hide(folder)
    if not disk.is_folder(folder):
        raise FlagpostError(f"{root / OWN_FOLDER} is not a folder; move it away and try again.")
    for name, text in _MARKERS.items():
        path = os.path.join(folder, name)
        if text and disk.exists(path) and not os.lstat(path).st_size:  # its write was cut off
            disk.remove(path)
        if not disk.exists(path):
            # Another thread or process may be making it too.
            with contextlib.suppress(FileExistsError), disk.create(path) as file:
                disk.write(file, text)
                if shared:
                    disk.set_mode(path, 0o644)
    return folder


def write_entry(location: str, entry: Entry, pieces: Iterable[bytes]) -> None:
    """Make a file or link, private until it is whole. `disk.flush_drive` makes it durable."""
    if entry.kind == Kind.LINK:
        disk.make_link(location, os.fsdecode(entry.target), entry.mode)
        return
    with disk.create(location) as file:
        _fill(file, location, entry, pieces)


def _fill(file: FileIO, location: str, entry: Entry, pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        disk.write(file, piece)
    disk.set_mode(location, entry.mode)
    disk.sync_in_batch(file)


def _make_unsynced_folders(location: str) -> None:
    """Make a folder and those above it, without syncing them.

    They hold only files that are in the store, on their way to the trash.
    """
    if not disk.is_folder(location):
        _make_unsynced_folders(os.path.dirname(location))
        disk.make_folder(location, 0o700)


class _Layout(Struct):
    """Where a staging reaches outside the root's `.flagpost`. It is written down beforehand."""

    parts: dict[ProjectPath, list[int]] = {}  # by folder on another disk, the steps staged there
    drafts: list[ProjectPath] = []  # the folders in which staged files are created


class Staging:
    """The folder in which one restore holds the files that go into the project and come out of it.

    Step n's content waits in new/n, and what it displaces in old/n. Which of these exist tells how
    far a restore got, so the journal is written only once. A step on another disk has its two in a
    `.flagpost` there, in the folder that is called its base.
    """

    def __init__(self, root: Path, restore_id: str) -> None:
        self.root = root
        self.id = restore_id
        self._parts: dict[ProjectPath, str] = {}  # by base; each step asks several times
        self._folder = self._part(ROOT)
        self._new_folder = os.path.join(self._folder, "new")
        self._layout_file = Path(self._new_folder, "layout")
        self._draft_prefix = f"{OWN_FOLDER}-{restore_id[:8]}-"
        self._bases: dict[int, ProjectPath] = {}  # of the steps on other disks
        self._heirs: dict[int, ProjectPath] = {}  # the folder that a step's file inherits from
        self._unwritten: _Layout | None = None
        self.notes: list[str] = []

    @classmethod
    def found_in(cls, root: Path) -> list["Staging"]:
        """Return every staging that is in this project's folder."""
        folder = locate(root, OWN_FOLDER)
        try:
            names = os.listdir(folder) if disk.is_folder(folder) else []
        except PermissionError:  # it is another user's, so no restore of this one's is in it
            return []
        return [cls(root, n.removeprefix(_PREFIX)) for n in names if n.startswith(_PREFIX)]

    def exists(self) -> bool:
        return disk.is_folder(self._folder)

    def _part_path(self, base: ProjectPath) -> ProjectPath:
        return join(base, f"{OWN_FOLDER}/{_PART_PREFIX if base else _PREFIX}{self.id}")

    def _part(self, base: ProjectPath) -> str:
        if base not in self._parts:
            self._parts[base] = locate(self.root, self._part_path(base))
        return self._parts[base]

    def _all_bases(self) -> list[ProjectPath]:
        return sorted({ROOT, *self._bases.values()})

    def base(self, number: int) -> ProjectPath:
        """Return the folder whose `.flagpost` holds a step's files."""
        return self._bases.get(number, ROOT)

    def new(self, number: int) -> str:
        """Return the location of the content that a step places."""
        return os.path.join(self._part(self.base(number)), "new", str(number))

    def old(self, number: int) -> str:
        """Return the location of what a step displaces."""
        return os.path.join(self._part(self.base(number)), "old", str(number))

    def lay_out(self, steps: list[Step]) -> None:
        """Choose each step's disk, and the folder that its file inherits from. `make` follows."""
        places, layout = Places(self.root), _Layout()

        @functools.cache
        def hands_down(folder: ProjectPath) -> bool:
            return places.is_folder(folder) and disk.hands_down(locate(self.root, folder))

        self._bases, self._heirs = {}, {}
        for number, step in enumerate(steps):
            if not (step.places or step.displaces):
                continue
            if base := places.base_of(step.path):
                self._bases[number] = base
                layout.parts.setdefault(base, []).append(number)
            folder = places.folder_of(step.path)
            if any(map(hands_down, (folder, base, join(base, OWN_FOLDER)))):
                self._heirs[number] = folder
        layout.drafts = sorted({*self._heirs.values(), *self._read_layout().drafts})
        self._unwritten = layout if layout.parts or layout.drafts else None

    def _read_layout(self) -> _Layout:
        try:
            return codec.loads_or(self._layout_file.read_bytes(), _Layout, _Layout())
        except (FileNotFoundError, NotADirectoryError):  # most restores need none
            return _Layout()

    def resume(self, steps: list[Step]) -> bool:
        """Find the parts of an earlier process's staging, and return whether all are still there.

        If they are not, as after `git clean`, it is laid out anew.
        """
        places, parts = Places(self.root), self._read_layout().parts
        if all({"new", "old"} <= places.names(self._part_path(base)) for base in (ROOT, *parts)):
            self._bases = {number: base for base, numbers in parts.items() for number in numbers}
            return True
        self.lay_out(steps)
        return False

    def disconnected(self) -> list[ProjectPath]:
        """Return the empty folders at which a disk with a part of this staging was mounted."""
        places = Places(self.root)
        folders = {places.folder_of(self._part_path(base)) for base in self._read_layout().parts}
        empty = (folder for folder in folders if places.has(folder) and not places.names(folder))
        return sorted(folder for folder in empty if places.volume(folder) == places.volume(ROOT))

    def make(self) -> None:
        """Make the staging's folders on every disk, unless they exist."""
        for base in self._all_bases():
            self.make_part(base)

    def make_part(self, base: ProjectPath) -> None:
        """Make the staging's folders on one disk. The root's come first."""
        locate_unlinked(self.root, join(base, OWN_FOLDER))
        ensure_flagpost_folder(self.root / base)
        part = self._part(base)
        for folder in (part, os.path.join(part, "new"), os.path.join(part, "old")):
            if not disk.is_folder(folder):
                disk.make_folder(folder, 0o700)
        if self._unwritten:
            disk.write_atomically(self._layout_file, codec.dumps(self._unwritten))
            self._sync_part(ROOT)
            self._unwritten = None

    def sync(self) -> None:
        """Make the staging durable, and with it all that was synced on the same disks."""
        for base in self._all_bases():
            if base == ROOT or disk.is_folder(self._part(base)):
                self._sync_part(base)

    def _sync_part(self, base: ProjectPath) -> None:
        part = self._part(base)
        inside = (os.path.join(part, "new"), os.path.join(part, "old"))
        for folder in (*inside, part, os.path.dirname(part), locate(self.root, base)):
            disk.sync_folder(folder)
        disk.flush_drive(part)

    def _draft(self, number: int) -> str:
        name = f"{self._draft_prefix}{number}"
        return locate_unlinked(self.root, join(self._heirs[number], name))

    def write(self, number: int, location: str, entry: Entry, pieces: Iterable[bytes]) -> None:
        """Make a step's file or link in the staging, with what it would inherit in its folder.

        The system hands down a group and an access list only to a new file, and a rename keeps
        them. So the file is created in that folder, and moves here while it is still empty.
        """
        if number not in self._heirs:
            write_entry(location, entry, pieces)
            return
        draft = self._draft(number)
        try:
            if entry.kind == Kind.LINK:
                write_entry(draft, entry, ())
            else:
                disk.create(draft).close()
        except PermissionError:  # the plan may yet unlock the folder; if not, the move is refused
            write_entry(location, entry, pieces)
            return
        disk.move(draft, location)
        if entry.kind == Kind.FILE:
            with disk.open_to_append(location) as file:
                _fill(file, location, entry, pieces)

    def rewrite(self, number: int, entry: Entry, packs: Packs) -> None:
        """Bring back from the store a displaced file that has gone from old/, through a draft."""
        draft = self.new(number) + ".draft"
        disk.remove_tree(draft)
        if number in self._heirs:
            disk.remove_tree(self._draft(number))
        self.write(number, draft, entry, files.content(packs, entry))
        disk.flush_drive(os.path.dirname(draft))
        disk.move(draft, self.old(number))

    def keep(self, location: str, path: ProjectPath, base: ProjectPath = ROOT) -> None:
        """Set aside a file whose bytes are not in the store. Flagpost never removes these."""
        kept = join(base, f"{OWN_FOLDER}/kept-{self.id[:8]}/{path}")
        while disk.exists(locate(self.root, kept)):
            kept += "~"
        target = Path(locate(self.root, kept))
        disk.make_folders(target.parent)
        disk.move(location, target)
        disk.sync_folder(target.parent)
        disk.flush_drive(target.parent)
        self.notes.append(f"{path} was written during the restore; that version is in {kept}.")

    def keep_copy(self, location: str, path: ProjectPath) -> None:
        """Set aside a copy of a file as `keep` does, leaving the file where it is."""
        draft = os.path.join(self._new_folder, "copy")
        with disk.open_to_read(location) as file:
            write_entry(draft, Entry(Kind.FILE, 0o600), iter(lambda: file.read(2**20), b""))
        disk.flush_drive(self._new_folder)
        self.keep(draft, path)

    def dispose(self, steps: list[Step], *, to_trash: bool) -> None:
        """Remove the displaced files. With `to_trash`, those not replaced go to the trash."""
        items = self.gather(steps, to_trash=to_trash)
        removed, bundle = (os.path.join(self._folder, name) for name in ("removed", _BUNDLE))
        if len(items) > MANY_TO_TRASH:
            if disk.exists(removed) and not disk.exists(bundle):
                disk.move(removed, bundle)
            items = [bundle]
        self._trash([item for item in items if disk.exists(item)])
        self._remove(removed, ROOT)
        self._remove(bundle, ROOT)
        if self.exists():
            self.sync()

    def gather(self, steps: list[Step], *, to_trash: bool, remove: bool = True) -> list[str]:
        """Do all of `dispose` that needs no trash, and return the items that wait for it.

        Each file is hashed again and kept if it differs, since a program may have had it open.
        None goes to the trash from another disk, whose trash would be a folder in the project.
        Unless `remove`, those that are not for the trash also wait for `dispose`.
        """
        removed = Path(self._folder, "removed")
        deleted = {step.path for step in steps if step.before and not step.after}
        trash_items: dict[str, None] = {}  # an ordered set
        in_use = []
        for number, step in enumerate(steps):
            if not (step.before and step.displaces):
                continue
            old = self.old(number)
            base = self.base(number)
            goes_to_trash = to_trash and not step.places and base == ROOT
            if goes_to_trash:  # a folder that went whole is one item in the trash
                folders = [folder for folder in ancestors(step.path) if folder in deleted]
                outermost = folders[-1] if folders else step.path
                trash_items[locate(removed, outermost)] = None
            if not disk.exists(old):
                continue
            if not reading.has_content(old, step.before):
                self.keep(old, step.path, base)
            elif goes_to_trash:
                _make_unsynced_folders(os.path.dirname(locate(removed, step.path)))
                disk.move(old, locate(removed, step.path))
            elif remove:
                if not self._remove(old, base):
                    in_use.append(step.path)
                if to_trash and not step.places and _NOT_TRASHED not in self.notes:
                    self.notes.append(_NOT_TRASHED)
        if in_use and to_trash:
            self.notes.append(
                f"A running program still has the earlier {name_list(in_use)}; restart it."
            )
        return list(trash_items)

    def is_on_one_disk(self) -> bool:
        return set(self._all_bases()) == {ROOT}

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
        if any(map(disk.exists, locations)) and _NOT_TRASHED not in self.notes:
            self.notes.append(_NOT_TRASHED)

    def _remove(self, location: str, base: ProjectPath) -> bool:
        """Remove a file or folder whose content is in the store. Returns False if it was in use.

        Windows renames a loaded DLL but does not delete it, so a later restore does that.
        """
        if disk.is_folder(location):
            inside = [os.path.join(location, name) for name in os.listdir(location)]
            removed = [self._remove(each, base) for each in inside]
            disk.remove_folder(location)
            return all(removed)
        try:
            disk.remove_tree(location)
        except OSError as error:
            if not disk.is_in_use(error):
                raise
            aside = join(base, f"{OWN_FOLDER}/{_IN_USE_PREFIX}{secrets.token_hex(8)}")
            disk.move(location, locate(self.root, aside))
            return False
        return True

    def _return_untrashed(self, source: str, folder: ProjectPath) -> None:
        """Move whatever is in a folder of the staging into the project, where its name is free.

        The trash's "put back" returns a file to the staging, since it was trashed from there.
        """
        removed = locate(Path(self._folder, source), folder)
        for name in os.listdir(removed) if disk.is_folder(removed) else ():
            returned = os.path.join(removed, name)
            path = join(folder, name)
            if not disk.exists(locate(self.root, path)):
                disk.move(returned, locate(self.root, path))
                disk.sync_folder(locate(self.root, folder))
            elif disk.is_folder(locate(self.root, path)):
                self._return_untrashed(source, path)

    def clear(self) -> None:
        """Remove the staging. All but staged content is of unknown worth, and is kept."""
        places, layout = Places(self.root), self._read_layout()
        for folder in layout.drafts:
            with log_and_continue("A restore's empty draft was not removed", OSError):
                self._remove_drafts(folder, places.names(folder))
        for base in {*layout.parts, *self._bases.values()} - {ROOT}:
            own = join(base, OWN_FOLDER)
            if places.has(own) and places.is_folder(own):
                self._clear_part(base)
                if set(os.listdir(locate(self.root, own))) <= _MARKERS.keys():
                    disk.remove_tree(locate(self.root, own))
                disk.sync_folder(locate(self.root, base))
        self._clear_part(ROOT)  # last, as it names the others

    def _remove_drafts(self, folder: ProjectPath, names: Iterable[str]) -> None:
        """Remove the files that were created in a project folder and never moved here."""
        for name in names:
            if name.startswith(self._draft_prefix):
                # A junction begins as an empty folder.
                disk.remove_tree(locate(self.root, join(folder, name)))
                disk.sync_folder(locate(self.root, folder))

    def _clear_part(self, base: ProjectPath) -> None:
        part = self._part(base)
        if not disk.is_folder(part):
            return
        for unloaded in Path(part).parent.glob(f"{_IN_USE_PREFIX}*"):
            with contextlib.suppress(OSError):  # its program is still running
                disk.remove_without_waiting(unloaded)
        self._remove(os.path.join(part, "new"), base)
        if base == ROOT:
            self._return_untrashed("removed", ROOT)
            self._return_untrashed(_BUNDLE, ROOT)
        if any(names for _, _, names in os.walk(part)):
            self.keep(part, "unfinished", base)
        else:
            disk.remove_tree(part)
