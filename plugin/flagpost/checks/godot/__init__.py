"""The rules of Godot 3 and 4."""

from collections.abc import Iterable, Iterator

from flagpost.base.paths import ProjectPath, join
from flagpost.base.values import Problem
from flagpost.checks.files import Files
from flagpost.checks.godot.links import Links
from flagpost.checks.godot.project import GodotProject
from flagpost.checks.godot.readers import reader_for
from flagpost.checks.godot.signals import Signals
from flagpost.formats.godot_settings import PROJECT_FILE
from flagpost.store.trees import Kind


def problems(files: Files, folder: ProjectPath) -> Iterator[Problem]:
    """Yield the problems of the Godot project in a folder."""
    project = GodotProject(files, folder)
    links, signals = Links(project), Signals(project)
    for path in _suspects(project):
        if not (facts := project.facts(path)):
            continue
        files.task.check()
        faults = [
            *facts.faults,
            *((each.line, links.fault(each, path)) for each in facts.links),
            *((each.line, links.mention_fault(each, path)) for each in facts.mentions),
        ]
        if _signals_matter(project, path):
            faults += [(each.line, signals.fault(each, path)) for each in facts.connections]
        yield from (Problem(path, line, text) for line, text in faults if text)


def _signals_matter(project: GodotProject, scene: ProjectPath) -> bool:
    """Working add-ons ship with dead connections, so theirs count only when a change kills one."""
    files = project.files
    if not scene.startswith(join(project.folder, "addons/")):
        return True
    if files.since:
        return files.since.view.entry(scene) is not None
    return files.only is not None


def _suspects(project: GodotProject) -> Iterable[ProjectPath]:
    """Return the files to judge. A change that takes nothing away can break only its own file."""
    files = project.files
    if files.only is not None:
        return filter(project.has, files.only)
    if not (files.since and (earlier := project.earlier)):
        return project.entries
    changed = []
    for path, before, after in files.changes(project.folder):
        if before and before.kind in (Kind.FILE, Kind.FOLDER):
            if not after or after.kind != before.kind:
                return project.entries
            old, new = earlier.facts(path), project.facts(path)
            if old and new and not new.keeps_all_of(old):
                return project.entries
        elif (before and not after) or path.endswith(PROJECT_FILE):
            return project.entries
        if reader_for(path):
            changed.append(path)
    return filter(project.has, changed)
