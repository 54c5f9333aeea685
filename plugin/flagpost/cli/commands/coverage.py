"""`flagpost coverage`."""

import os
from pathlib import Path

import click
from msgspec.structs import asdict

from flagpost.api import Coverage, Covered, Exclude
from flagpost.base.paths import IGNORE_FILE, ProjectPath, ancestors
from flagpost.cli import wording
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.cli.invocation import Invocation, non_empty, shared_options
from flagpost.errors import FlagpostError
from flagpost.workspace.roots import project_path


@click.command("coverage")
@click.option(
    "--exclude", metavar="FOLDER", type=non_empty, multiple=True, help="Leave a folder out."
)
@click.option(
    "--include", metavar="FOLDER", type=non_empty, multiple=True, help="Undo an --exclude."
)
@shared_options()
@click.pass_obj
def command(invocation: Invocation, exclude: tuple[str, ...], include: tuple[str, ...]) -> None:
    """Show what a checkpoint covers, what it leaves out, and why.

    FOLDER is relative to the project's root, as listed. Its line is kept in .flagpostignore.
    """
    folders = exclude + include
    if len(folders) > 1:
        raise click.UsageError("Give one --exclude or --include at a time.")
    console = invocation.console
    root = invocation.root()
    if folders:
        path = _folder_in_project(root, folders[0])
        covered = call(root, Exclude(path, excluded=bool(exclude)))
        console.note(_describe_outcome(path, covered, excluded=bool(exclude)))
    else:
        covered = call(root, Coverage())
    _show(console, covered)


def _folder_in_project(root: Path, typed: str) -> ProjectPath:
    if path := project_path(root, os.path.expanduser(typed)):
        return path
    raise FlagpostError(f"{typed} is not a folder inside {root}.")


def _describe_outcome(path: ProjectPath, covered: Covered, *, excluded: bool) -> str:
    holders = {path, *ancestors(path)}
    rule = next((item.reason for item in covered.left_out if item.path in holders), None)
    if rule is None:
        return f"{path}/ is covered."
    if excluded:
        return f"{path}/ is left out from now on."
    return f"{path}/ is still left out: {rule}. A ! line in {IGNORE_FILE} brings a default back."


def _show(console: Console, covered: Covered) -> None:
    console.say(
        f"Covered   {wording.files_and_size(covered.files, covered.size)}",
        f"Free      {wording.size(covered.free)} on the history's disk",
        *wording.section("Biggest folders", wording.folder_lines(covered.biggest)),
        *wording.section("Left out", wording.skipped_lines(covered.left_out)),
        *wording.section("Skipped", wording.skipped_lines(covered.skipped)),
        *(f"Warning: {lapse}" for lapse in covered.lapses),
    )
    console.data(
        files=covered.files,
        size=covered.size,
        free=covered.free,
        lapses=covered.lapses,
        biggest=list(map(asdict, covered.biggest)),
        left_out=wording.skipped_objects(covered.left_out),
        skipped=wording.skipped_objects(covered.skipped),
    )
