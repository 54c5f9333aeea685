"""The project at a glance."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.base.values import Skipped
from flagpost.editors import reloads
from flagpost.editors.client import STATUS_TIMEOUT, open_editors
from flagpost.errors import EditorError
from flagpost.machine import locations
from flagpost.runtime import coverage_notes, engines, lapses
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import expiry, snapshots


@operation
def status(request: api.Status, project: OpenProject, task: Task) -> api.ProjectStatus:
    """Report the project's editors, engines and store, without reading its files."""
    store = project.store
    editors, conflicts = [], []
    connected = open_editors(project.root)
    for editor in connected:
        try:
            state = editor.unsaved(task, STATUS_TIMEOUT)
        except EditorError as error:
            editors.append(api.EditorStatus(editor.name, [], str(error)))
            continue
        stale = [Skipped(path, reason) for path, reason in sorted(state.stale.items())]
        editors.append(api.EditorStatus(editor.name, state.unsaved, stale=stale))
        conflicts += reloads.conflicts(store.catalog, editor, state.unsaved)
    newest = snapshots.newest(store.catalog)
    manifest = store.manifest(newest.manifest) if newest else None
    size_limit = project.preferences().retention.warn_gb * 2**30  # 0 is none
    return api.ProjectStatus(
        root=str(project.root),
        busy=project.is_busy(),
        busy_outside=project.working_outside(),
        editors=editors,
        engines=engines.statuses(project.root, manifest.rules if manifest else [], connected),
        conflicts=conflicts,
        files=manifest.files if manifest else 0,
        size=manifest.size if manifest else 0,
        skipped=manifest.skipped if manifest else [],
        links_out=coverage_notes.known_links(store.catalog),
        walks=project.dirty_paths.why_untrusted(),
        checkpoints=store.catalog.value("select count(*) from snapshots where kind = 'checkpoint'"),
        store=str(store.folder) if store.exists else "",
        store_size=store.size(),
        store_warning=locations.why_unsafe(store.folder) if store.exists else None,
        overdue=expiry.overdue(store.catalog),
        oversized=size_limit > 0 and store.size() > size_limit,
        lapses=lapses.current(project, manifest.rules if manifest else []),
    )
