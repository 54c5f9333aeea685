"""What has happened to the project while a conversation was not looking."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import conversations, ids, messages, snapshots
from flagpost.workspace import git


@operation
def drift(request: api.Drift, project: OpenProject, task: Task) -> api.Drifted:
    """Compare the project and Git with a conversation's baseline."""
    catalog, now = project.catalog, git.read_state(project.root)
    conversation = ids.conversation(catalog, request.conversation)
    running = {row.conversation for row in messages.running(catalog)}
    if conversation is None or conversation in running:
        return api.Drifted([], None, None, now)
    baseline = conversations.baseline(catalog, conversation)
    changes = span = None
    if snapshot := snapshots.get(catalog, baseline.snapshot):
        changes = project.sidecars(snapshot, project.current_view(task)).difference().changes()
        span = api.Span(ids.of_snapshot(snapshot))
    return api.Drifted(changes, git.describe_movement(baseline.git, now), baseline.git, now, span)
