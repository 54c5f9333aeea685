"""What has happened to the project while a conversation was not looking."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import conversations, ids, messages, snapshots
from flagpost.workspace import git


@operation
def drift(request: api.Drift, project: OpenProject, task: Task) -> api.Drifted:
    catalog, now = project.catalog, git.state(project.root)
    conversation = ids.conversation(catalog, request.conversation)
    if conversation is None or any(
        r.conversation == conversation for r in messages.running(catalog)
    ):
        return api.Drifted([], None, None, now)
    known = conversations.baseline(catalog, conversation)
    changes = None
    if snapshot := snapshots.get(catalog, known.snapshot):
        changes = project.sidecars(snapshot, project.current_view(task)).difference().changes()
    return api.Drifted(changes, git.movement(known.git, now), known.git, now)
