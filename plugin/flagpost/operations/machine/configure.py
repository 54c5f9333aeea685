"""Reading and changing the preferences."""

from pathlib import Path

from flagpost import api
from flagpost.base.paths import native
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.machine import home, locations, preferences, registry
from flagpost.operations.machine.sweep import each_project
from flagpost.runtime import relocate
from flagpost.runtime.dispatch import operation
from flagpost.runtime.full_disk import with_room
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline.expiry import Expired, Expiry

_LOCATION = "store.location"


@operation
def get_preferences(
    request: api.GetPreferences, project: OpenProject, task: Task
) -> api.PreferenceValues:
    """Return the preferences: the machine's, this project's overrides, and what applies."""
    values, machine = project.preferences().as_dict(), preferences.load().as_dict()
    return api.PreferenceValues(values, machine, preferences.overrides(project.root))


@operation
def preview_preferences(
    request: api.PreviewPreferences, project: OpenProject, task: Task
) -> api.Losses:
    """Count what lower limits would make expire, in every project that can be read."""
    preferences.check(request.values)
    preferences.check(request.overrides, override=True)
    losses: list[Expired] = []

    def count(each: OpenProject) -> None:
        task.check()
        overrides = request.overrides if each is project else {}
        old, new = each.preferences(), preferences.load(each.root, request.values, overrides)
        if (old.retention, old.conversations) != (new.retention, new.conversations):
            before, after = (Expiry(each.catalog, rules, each.clock()) for rules in (old, new))
            losses.append(after.beyond(before))

    if preferences.LIMITS.intersection({*request.values, *request.overrides}):
        each_project(project, count)
    counts = [
        (e.count_of("checkpoint"), e.count_of("safety"), len(e.conversations)) for e in losses
    ]
    checkpoints, safety, conversations = map(sum, zip((0, 0, 0), *counts, strict=True))
    return api.Losses(checkpoints, safety, conversations, projects=sum(map(any, counts)))


@operation
def set_preferences(
    request: api.SetPreferences, project: OpenProject, task: Task
) -> api.PreferenceValues:
    """Check and save preferences, and move the stores if their location has changed."""
    preferences.check(request.values)
    preferences.check(request.overrides, override=True)
    location = request.values.get(_LOCATION)
    if location not in (None, preferences.load().store.location):
        relocate.check_location(Path(native(str(location))).expanduser())
    elif location is None and _LOCATION in request.values:
        locations.refuse_unsafe(home.data_folder())
    folder = home.preferences_file().parent  # on a full disk, a lower limit is the way out
    with_room(folder, lambda: preferences.change(request.values))
    with_room(folder, lambda: preferences.change(request.overrides, project.root))
    if _LOCATION in request.values:
        registry.rediscover()
        stores = preferences.load().stores()
        if problems := each_project(project, lambda each: relocate.move_store(each, stores, task)):
            raise FlagpostError(
                f"The location is set, but {len(problems)} of the histories are not moved yet. "
                f"{next(iter(problems.values()))}"
            )
    return get_preferences(api.GetPreferences(), project, task)
