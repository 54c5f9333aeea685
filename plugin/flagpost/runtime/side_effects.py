"""Finding the files that an editor's save changed besides those that it was asked to save."""

from collections.abc import Collection

from flagpost.base.paths import ProjectPath, asset_path, split
from flagpost.formats import godot_settings
from flagpost.store import files
from flagpost.store.store import Store
from flagpost.store.trees import Kind, View
from flagpost.workspace.plan import Step, diff


def overwritten(
    store: Store, before: View, after: View, saved: Collection[ProjectPath]
) -> list[ProjectPath]:
    """Return the files, other than `saved`, that were replaced or removed."""
    return [
        step.path
        for step in diff(before, after)
        if step.displaces
        and step.path not in saved
        and asset_path(step.path) not in saved
        and not _is_reformatted_project_file(store, step)
    ]


def _is_reformatted_project_file(store: Store, step: Step) -> bool:
    """Return whether a step is only Godot rewriting its project file in its own layout."""
    versions = [each for each in (step.before, step.after) if each and each.kind == Kind.FILE]
    if split(step.path)[1] != godot_settings.PROJECT_FILE or len(versions) < 2:
        return False
    old, new = (b"".join(files.content(store.packs, entry)) for entry in versions)
    return godot_settings.same_project_settings(old, new)
