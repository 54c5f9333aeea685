"""References to files that are not there."""

import unicodedata
from functools import cached_property

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath, join, printable, split
from flagpost.checks.godot import holes, uids
from flagpost.checks.godot.facts import Link
from flagpost.checks.godot.project import GodotProject
from flagpost.errors import Damaged
from flagpost.store.trees import Kind, View

_MODELS = (".glb", ".gltf", ".fbx", ".blend")


class Links:
    """Judges the links of one project's files."""

    def __init__(self, project: GodotProject) -> None:
        self._project = project
        self._files = project.files

    def fault(self, link: Link, user: ProjectPath) -> str | None:
        """Return a sentence if a link surely leads nowhere."""
        target, verb = link.target, link.how.capitalize()
        path = self._project.locate(target.path, user)
        if target.path and not (path and self._is_missing(path, target.path)):
            return None
        uid = uids.canonical(target.uid)
        if uid and not self._is_uid_missing(uid):
            return None
        if not path:
            return (
                f"{verb} {printable(target.uid)}, a uid that no file has." if target.uid else None
            )
        named = f"{verb} {printable(target.path)}"
        if not (other := self._other_spelling(path)):
            return f"{named}, which does not exist."
        if _composed(other) == _composed(path):  # systems differ in how they store an accent
            return None
        other = printable(other.removeprefix(join(self._project.folder, "")))
        return f"{named}, but the file is res://{other}. Letter case matters in an exported game."

    def mention_fault(self, mention: Link, user: ProjectPath) -> str | None:
        """Return a sentence if a string names a file that the project had, and has lost."""
        if mention.target.uid:
            uid, earlier = uids.canonical(mention.target.uid), self._project.earlier
            fault = self.fault(mention, user) if earlier else None
            return fault if fault and earlier and uid in earlier.by_uid else None
        fault = self.fault(mention, user)
        path = self._project.locate(mention.target.path, user)
        if not (fault and path):
            return None
        for view in self._earlier_views:
            with log_and_continue("A snapshot was not searched for a file", Damaged):
                if (entry := view.entry(path)) and entry.kind == Kind.FILE:
                    return fault
        return None

    @cached_property
    def _earlier_views(self) -> list[View]:
        """The state that this one is compared with, or else the snapshots that led to it."""
        if self._files.since:
            return [self._files.since.view]
        if self._files.only is not None:  # it is itself the state that is compared with
            return []
        views = []
        for snapshot in reversed(self._files.history()):
            self._files.task.check()
            with log_and_continue("A snapshot was not searched for a file", Damaged):
                views.append(self._files.reader.project.store.view(snapshot.manifest))
        return views

    def _is_missing(self, path: ProjectPath, written: str) -> bool:
        return (
            self._files.is_absent(path)
            and self._files.is_absent(f"{path}.remap")
            and not self._is_made_by_an_import(path, written)
        )

    def _is_made_by_an_import(self, path: ProjectPath, written: str) -> bool:
        if path.endswith(".translation") or written in self._project.generated:
            return True
        # The pictures inside a model are written beside it, under its name.
        folder, name = split(path)
        return name.endswith((".png", ".jpg", ".webp")) and any(
            other.endswith(_MODELS) and name.startswith(f"{other.rpartition('.')[0]}_")
            for other in self._files.view.children(self._files.view.entry(folder))
        )

    def _is_uid_missing(self, uid: str) -> bool:
        project = self._project
        if uid in project.by_uid or uid in project.generated or uid in self._holes.uids:
            return False
        return self._holes.are_known or bool(project.earlier and uid in project.earlier.by_uid)

    @cached_property
    def _holes(self) -> holes.Holes:
        return holes.look_into(self._project)

    def _other_spelling(self, path: ProjectPath) -> ProjectPath | None:
        """Return the path that Windows or macOS would open for this one."""
        view, found = self._files.view, ""
        for name in path.split("/"):
            names = view.children(view.entry(found))
            if name not in names:
                wanted = _composed(name).lower()
                name = next((each for each in names if _composed(each).lower() == wanted), "")
            if not name:
                return None
            found = join(found, name)
        return found


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
