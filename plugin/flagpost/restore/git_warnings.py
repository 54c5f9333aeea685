"""What a restore leaves out of step with version control, which it never writes to."""

from collections.abc import Sequence

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ROOT, ProjectPath, ancestors, name_list, printable, split
from flagpost.errors import Damaged
from flagpost.restore.proposal import Present
from flagpost.runtime import git_watch
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import git, git_index, git_refs, git_wording, repositories
from flagpost.workspace.git_objects import Objects
from flagpost.workspace.git_wording import abort_command, command, operation_name, place
from flagpost.workspace.plan import Step


def warnings(
    present: Present, source: Snapshot, steps: Sequence[Step], *, undoes_turns: bool
) -> list[str]:
    """Return the warnings for the repositories whose files these steps change.

    A restore that `undoes_turns` is also told what else those turns did to a repository.
    """
    root, then = present.project.root, source.git_state()
    touched = {ROOT} if steps else set()
    for folder in {split(step.path)[0] for step in steps}:
        touched.update((folder, *ancestors(folder)))
    found = []
    if steps and (moved := git.describe_movement(then, git.read_state(root))):
        found.append(f"{moved} Only the files go back, and Git stays as it is.")
    if steps:
        with log_and_continue("A restore's repositories were not compared", Damaged, OSError):
            found += _parted(present, source, touched)
    catalog = present.project.catalog
    losses = git_watch.losses_since(catalog, source.position) if undoes_turns else []
    for folder, repository in repositories.git_repositories(root, present.view).items():
        earlier = then.operation if then and folder == ROOT else None
        now = repository.operation()
        if folder in touched:
            found += _operations(folder, earlier, now)
            if now in (None, "bisect"):  # ending any other also unstages its changes
                inside = [s for s in steps if not folder or s.path.startswith(f"{folder}/")]
                staged = git_index.left_staged(repository, root, inside, source.created)
                found += [_staged(folder, staged)] if staged else []
        elif undoes_turns and folder == ROOT and now != earlier:
            found += _operations(folder, None, now)
        if lost := [each.loss for each in losses if each.folder == folder]:
            with log_and_continue("Git's refs were not read", OSError, ValueError):
                found += _still_lost(folder, repository, lost)
    return found


def _operations(folder: ProjectPath, then: str | None, now: str | None) -> list[str]:
    """Warn of an operation that is in progress, and of one that was and is over."""
    found = []
    if then and then != now:
        found.append(
            f"Git was in the middle of {operation_name(then)} then, which is over now. The files "
            "go back to that halfway state, with any conflict markers, but Git does not. "
            "Check `git diff` before you commit."
        )
    if not now:
        return found
    opening = f"Git is in the middle of {operation_name(now)}{place(folder)}"
    abort = abort_command(folder, now)
    if now == then:
        found.append(
            f"{opening}, as it was then. Only the files go back, and what is staged stays. "
            f"Check `git status` before you finish it, or end it with {abort}."
        )
    elif now == "merge":
        found.append(
            f"{opening}, which a restore does not end: the next commit would count the other "
            f"branch as merged. Run {abort} before the restore, or {command(folder, 'reset')} "
            "after it."
        )
    else:
        found.append(
            f"{opening}, which a restore does not end. Run {abort}, and restore after that."
        )
    return found


def _staged(folder: ProjectPath, paths: list[ProjectPath]) -> str:
    return (
        f"Git's index keeps the changes that are staged for {name_list(paths)}, so the next "
        f"commit would have them. {command(folder, 'reset')} unstages them, and changes no file."
    )


def _still_lost(
    folder: ProjectPath, repository: git.Repository, losses: list[git_refs.Loss]
) -> list[str]:
    """Name the lost refs that the user has not put back, each where it first was."""
    refs, state = git_refs.parse(git_refs.read(repository.common, {})), repository.state()
    first = {(loss.kind, loss.name): loss for loss in reversed(losses)}
    with Objects(repository.common) as objects:
        lost = [
            loss
            for key, loss in sorted(first.items())
            if not git_refs.is_kept(objects, loss.kind, loss.old, refs.get(key))
        ]
    return git_wording.lost_refs(folder, lost, state.branch if state else None, "since then")


def _moved(present: Present, then: ProjectPath, now: ProjectPath) -> str:
    opening = f"A restore parts the files from their {split(now)[1]}, which it never moves."
    if (present.project.root / now).is_file():  # Git records elsewhere where these files are
        return (
            f"{opening} Before the restore, move {printable(split(now)[0])} back to "
            f"{printable(split(then)[0])} with `git mv`, or `git worktree move` for a worktree."
        )
    return f"{opening} After it, move {printable(now)} back to {printable(then)}."


def _parted(present: Present, source: Snapshot, touched: set[ProjectPath]) -> list[str]:
    """Warn of each version control folder that the files go back without."""
    project = present.project
    partings = repositories.partings(
        project.root, project.store.view(source.manifest), present.view
    )
    found = []
    if git_watch.is_outer_repository_gone(project.root, source, partings):
        found.append(git_wording.outer_repository_gone())
    for then, now in partings:
        if touched.isdisjoint(split(path)[0] for path in (then, now) if path):
            continue
        if then and now:
            found.append(_moved(present, then, now))
        elif then:
            found.append(git_wording.control_folder_gone(then))
        elif now:
            subject = printable(now) if split(now)[0] else f"The project's {now}"
            found.append(
                f"{subject} was made since then. It stays while the files beside it go back, and "
                "will show them as changed or deleted. Delete it yourself if you do not want it."
            )
    return found
