"""A Godot project in one state: its files, and where a path, a uid or a class's name leads."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from flagpost.base.paths import ProjectPath, ancestors, asset_path, join, native, split
from flagpost.checks.files import Files
from flagpost.checks.godot import uids
from flagpost.checks.godot.facts import FileFacts, Target
from flagpost.checks.godot.readers import reader_for
from flagpost.formats.godot_settings import PROJECT_FILE
from flagpost.store.trees import Entry, Kind

# Godot does not look into a folder that has one of these.
FENCES = (".gdignore", PROJECT_FILE)


class GodotProject:
    """The files below one project.godot. Each index is built only when it is asked for."""

    def __init__(self, files: Files, folder: ProjectPath) -> None:
        self.files = files
        self.folder = folder
        self._facts: dict[ProjectPath, FileFacts | None] = {}

    @cached_property
    def earlier(self) -> "GodotProject | None":
        """The same project in the state that this one is compared with."""
        return GodotProject(self.files.since, self.folder) if self.files.since else None

    def facts(self, path: ProjectPath) -> FileFacts | None:
        if path not in self._facts and (reader := reader_for(path)):
            self._facts[path] = self.files.facts(reader, path, self.files.view.entry(path))
        return self._facts.get(path)

    def has(self, path: ProjectPath) -> bool:
        """Return whether Godot would come across a file at this path."""
        prefix = join(self.folder, "")
        if not path.startswith(prefix) or "/." in f"/{path.removeprefix(prefix)}":
            return False
        inside = (folder for folder in ancestors(path) if folder.startswith(prefix))
        return not any(self._is_fenced(self.files.view.entry(folder)) for folder in inside)

    def _is_fenced(self, folder: Entry | None) -> bool:
        return any(name in self.files.view.children(folder) for name in FENCES)

    @cached_property
    def entries(self) -> dict[ProjectPath, Entry]:
        """All but folders that Godot comes across, with what the snapshot left out."""
        found = {}
        stack = [(self.folder, self.files.view.entry(self.folder))]
        while stack:
            self.files.task.check()
            folder, parent = stack.pop()
            for name, entry in self.files.view.children(parent).items():
                if name.startswith("."):
                    continue
                if entry.kind != Kind.FOLDER:
                    found[join(folder, name)] = entry
                elif not self._is_fenced(entry):
                    stack.append((join(folder, name), entry))
        return found

    def all_facts(self) -> Iterator[tuple[ProjectPath, FileFacts]]:
        for path in self.entries:
            if facts := self.facts(path):
                yield path, facts

    @cached_property
    def by_uid(self) -> dict[str, ProjectPath]:
        """Files by uid. A sidecar that has lost its file gives none."""
        found = {}
        for path, facts in self.all_facts():
            if facts.uid and (owner := asset_path(path) or path) in self.entries:
                found[facts.uid] = owner
        return found

    @cached_property
    def by_class(self) -> dict[str, ProjectPath]:
        return {facts.class_name: path for path, facts in self.all_facts() if facts.class_name}

    @cached_property
    def generated(self) -> set[str]:
        """The paths and uids of the files that imports write."""
        return {name for _, facts in self.all_facts() for name in facts.generated}

    def locate(self, written: str, user: ProjectPath) -> ProjectPath | None:
        """Return where a path in a file points, or None if it is not plainly in the project."""
        written = written.partition("::")[0].replace("\\'", "'")
        name = written.removeprefix("res://")
        if not name or any(mark in name for mark in ":\\\ufffd"):
            return None
        if name == written:
            name = posixpath.join(split(user.removeprefix(join(self.folder, "")))[0], name)
            if name.startswith("/"):
                return None
        name = posixpath.normpath(name.lstrip("/"))
        # Godot's own caches are hidden, and a new copy of a project has none yet.
        return None if name.startswith(".") else join(self.folder, native(name))

    def follow(self, target: Target, user: ProjectPath) -> ProjectPath | None:
        """Return the file that Godot would load: the one with that uid, or else that path."""
        path, uid = self.locate(target.path, user), uids.canonical(target.uid)
        if not uid or (path and self._has_uid(path, uid)):
            return path
        return self.by_uid.get(uid, path)

    def _has_uid(self, path: ProjectPath, uid: str) -> bool:
        holders = map(self.facts, (path, f"{path}.uid", f"{path}.import"))
        return not self.files.is_absent(path) and any(each and each.uid == uid for each in holders)
