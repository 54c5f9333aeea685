"""Checking every stored byte."""

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import name_list
from flagpost.base.task import Task
from flagpost.errors import StoreError
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.check import Check
from flagpost.store.collect import give_up
from flagpost.timeline import snapshots


@operation
def verify(request: api.Verify, project: OpenProject, task: Task) -> api.Verified:
    """Read back every snapshot, and name the paths that each has lost."""
    if not project.store.exists:
        return api.Verified(0, 0, [], [])
    with writing(project, "the history is being verified", task) as writer:
        writer.catalog.check()
        problems = writer.catalog.column("select value from state where key = 'repaired'")
        writer.catalog.run("delete from state where key = 'repaired'")
        check = Check(writer.store, task)
        with log_and_continue("The unreadable packs were not noted", StoreError):
            give_up(writer.store, check.bad_packs)
        everything = snapshots.select(writer.catalog, "order by position")
        damage = [
            api.Damage(snapshot.id, snapshot.label, paths)
            for snapshot in everything
            if (paths := check.damaged_paths(snapshot.manifest))
        ]
    if damage:
        paths = list({path for each in damage for path in each.paths})
        problems.append(
            f"{len(damage)} of {len(everything)} snapshots have lost {name_list(paths)}. "
            "The next checkpoint stores afresh whatever the project still has. The rest of each "
            "can be exported, or restored with --skip-damaged."
        )
    return api.Verified(len(everything), check.size, damage, problems)
