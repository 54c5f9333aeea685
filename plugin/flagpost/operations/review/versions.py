"""Listing the versions of a file, and the files that were deleted."""

from flagpost import api
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.task import Task
from flagpost.changes.deleted_files import deleted_files
from flagpost.changes.versions import Version, versions
from flagpost.errors import FlagpostError
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.catalog import Catalog
from flagpost.store.trees import Kind
from flagpost.timeline import ids, snapshots

_PROMPT_LENGTH = 500


@operation
def list_versions(request: api.Versions, project: OpenProject, task: Task) -> api.VersionList:
    """List the changes to one file. Refuse a path that no snapshot has as a file."""
    found = versions(project.store, request.path, task)
    if not found:
        raise FlagpostError(_why_none(project, request.path))
    return api.VersionList([_describe(project.catalog, version) for version in found])


@operation
def list_deleted(request: api.DeletedFiles, project: OpenProject, task: Task) -> api.VersionList:
    """List the deleted files whose paths have the words."""
    words = request.words.casefold().split()
    return api.VersionList(
        [
            _describe(project.catalog, version)
            for version in deleted_files(project.store, task)
            if all(word in version.path.casefold() for word in words)
        ]
    )


def _describe(catalog: Catalog, version: Version) -> api.FileVersion:
    turn = version.snapshot.by_turn if version.previous else None
    sql = "select substr(text, 1, ?) from messages where id = ?"
    prompts = catalog.column(sql, _PROMPT_LENGTH + 1, turn) if turn else []
    prompt = prompts[0] if prompts else ""
    return api.FileVersion(
        id=ids.of_snapshot(version.snapshot),
        path=version.path,
        kind=version.kind,
        origin="unknown" if version.origin == "engine" else version.origin,
        created=version.snapshot.created,
        size=version.entry.size if version.entry else None,
        moved_from=version.old_path if version.kind == "moved" else None,
        previous=ids.of_snapshot(version.previous) if version.previous else None,
        message=turn if prompts else None,
        prompt=prompt if len(prompt) <= _PROMPT_LENGTH else prompt[:-1] + "…",
    )


def _why_none(project: OpenProject, path: ProjectPath) -> str:
    name = printable(path) or "The project"
    newest = snapshots.newest(project.catalog)
    entry = project.store.view(newest.manifest).entry(path) if newest else None
    if entry and entry.kind == Kind.FOLDER:
        return f"{name} is a folder, and only a file has versions."
    if entry or (project.root / path).is_file():
        return f"No snapshot has {name}: it is newer than the last one, or is not covered."
    return (
        f"No snapshot has a file {name}. Name it from the project's root; "
        "`flagpost versions --deleted` lists deleted files."
    )
