"""Having the open editors save and reload, so that they and the disk agree."""

import itertools
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from flagpost.base.paths import ProjectPath, name_list, printable
from flagpost.editors import reloads
from flagpost.editors.client import Editor, open_editors
from flagpost.errors import Damaged, EditorConflict, EditorError, FlagpostError
from flagpost.runtime import side_effects
from flagpost.runtime.writer import Scan, Writer
from flagpost.store import files
from flagpost.store.trees import Kind
from flagpost.timeline import overwrites, snapshots
from flagpost.workspace.plan import covers

NOT_SAVED = "Sent without saving the open documents."
_ATTEMPTS = 3


def stale_sentences(editor: Editor, stale: Mapping[ProjectPath, str]) -> list[str]:
    """Name stale documents, in one sentence for each reason."""
    by_reason: dict[str, list[ProjectPath]] = {}
    for path, reason in sorted(stale.items()):
        by_reason.setdefault(reason, []).append(path)
    return [
        f"Out of date in {editor.name}: {name_list(paths)}. {reason}"
        for reason, paths in by_reason.items()
    ]


def refuse_stale(
    editor: Editor, stale: Mapping[ProjectPath, str], paths: Collection[ProjectPath]
) -> None:
    """Raise EditorError if a document that has to be saved is stale."""
    if blocked := {path: reason for path, reason in stale.items() if path in paths}:
        reasons = " ".join(stale_sentences(editor, blocked))
        raise EditorError(f"Unsaved edits could not be saved. {reasons}")


def save(writer: Writer) -> list[str]:
    """Have every editor save. Return sentences about what stays unsaved without blocking."""
    editors = open_editors(writer.root)
    mentions = []
    reloads.forget_all_but(writer.catalog, editors)
    for editor in editors:
        writer.task.begin("saving", detail=editor.name)
        reloaded = _reload_before_saving(writer, editor)
        state = editor.unsaved(writer.task, thorough=True)
        refuse_stale(editor, state.stale, state.unsaved)
        if reloaded:
            mentions += stale_sentences(editor, state.stale)
        if state.untitled:
            mentions.append(
                f"Never saved, so not covered: {name_list(state.untitled)} in {editor.name}."
            )
        if state.playing:
            mentions.append(f"The game was playing in {editor.name}; its live state is not saved.")
        if state.unsaved:
            mentions += save_in(writer, editor, state.unsaved, [])
    for editor in editors:
        if _reload_before_saving(writer, editor):
            mentions += stale_sentences(editor, editor.unsaved(writer.task).stale)
        mentions += reloads.take_new_notes(writer.catalog, editor)
    return list(dict.fromkeys(mentions))


def save_in(
    writer: Writer,
    editor: Editor,
    paths: list[ProjectPath],
    skip: list[ProjectPath],
    ending_turn: str | None = None,
) -> list[str]:
    """Have an editor save, once a safety snapshot holds what it writes over.

    `ending_turn` is the turn whose end this save is part of. Returns sentences for the user.
    """
    targets = {path: _real_path(writer.root, path) for path in paths}
    scan = verified_scan(writer, [file or path for path, file in targets.items()])
    with writer.catalog.transaction():
        safety = writer.record(scan, "safety", f"Before saving {name_list(paths)}")
        if ending_turn:
            snapshots.mark_author_unknown(writer.catalog, safety, ending_turn)
    writer.task.begin("saving", detail=editor.name)
    # The snapshot took time, and what was first edited meanwhile has not been checked.
    state = editor.unsaved(writer.task)
    refuse_stale(editor, state.stale, paths)
    skip = [*skip, *(path for path in state.unsaved if path not in paths)]
    uncovered = [p for p, file in targets.items() if not (file and covers(scan.view, file))]
    saved = {path for path in paths if path not in uncovered}
    saved |= {file for path, file in targets.items() if file and path in saved}
    picked = reloads.pending(writer.catalog, editor)  # a conflict's side, which is no news
    others = [other for other in open_editors(writer.root) if other.id != editor.id]
    reloads.queue(writer.catalog, others, paths)

    def name_side_effects() -> list[str]:
        for path in saved:
            writer.project.scanner.mark_dirty(path)
        unlisted = side_effects.overwritten(writer.store, scan.view, writer.scan().view, saved)
        reloads.queue(writer.catalog, others, unlisted)
        return _name_overwritten(unlisted, overwrites.UNLISTED, editor, safety)

    try:
        overwrote = editor.save_all(skip + uncovered, writer.task)
    except EditorError as error:
        raise EditorError(" ".join([str(error), *name_side_effects()])) from error
    replaced = [path for path in overwrote if path not in picked and scan.view.entry(path)]
    mentions = name_side_effects()
    mentions += _name_overwritten(replaced, overwrites.CHANGED_ON_DISK, editor, safety)
    if uncovered:
        mentions.append(f"Not saved, since no snapshot covers the file: {name_list(uncovered)}.")
    return mentions


def _name_overwritten(paths: list[ProjectPath], how: str, editor: Editor, safety: str) -> list[str]:
    """Name the files that a save overwrote. A few get a sentence, and so a button, each."""
    names = (
        [printable(path) for path in paths]
        if len(paths) <= 3
        else [f"Each of {name_list(paths, 10)}"]
    )
    return [overwrites.sentence(each, how, editor.name, safety) for each in names]


def _real_path(root: Path, path: ProjectPath) -> ProjectPath | None:
    """Return the file that saving a path would write, or None if a link leads outside."""
    real = Path(os.path.realpath(root / path))
    return real.relative_to(root).as_posix() if root in real.parents else None


def verified_scan(writer: Writer, paths: list[ProjectPath]) -> Scan:
    """Scan the project, hashing these files afresh and reading their stored copies back."""
    for attempt in itertools.count(1):
        for path in paths:
            writer.project.scanner.mark_dirty(path)
        scan = writer.scan()
        try:
            writer.read_back(scan, paths)
            for entry in map(scan.view.entry, paths):
                if entry and entry.kind == Kind.FILE:
                    for _ in files.content(writer.store.packs, entry):
                        pass  # reading checks each piece against its hash
            break
        except Damaged:
            writer.packer.record_damage()
            if attempt == _ATTEMPTS:
                raise
    return scan


def _reload_before_saving(writer: Writer, editor: Editor) -> bool:
    """Run an editor's pending reloads, and return whether it had any. Raises on a conflict."""
    if not reloads.pending(writer.catalog, editor):
        return False
    if conflicts := reloads.run_pending(writer.catalog, writer.root, editor, writer.task):
        raise EditorConflict(
            f"{name_list(conflicts)} changed on disk and has unsaved edits in {editor.name}. "
            "Pick a side in the panel, or save or close it there."
        )
    return True


def reload_in(writer: Writer, editor: Editor) -> tuple[list[ProjectPath] | None, list[str]]:
    """Run one editor's pending reloads.

    Return its conflicts, or None if it failed, and sentences for the user.
    """
    try:
        conflicts = reloads.run_pending(
            writer.catalog, writer.root, editor, writer.task.uncancellable()
        )
    except FlagpostError as error:
        return None, [f"{error} Do not save there until it has reloaded."]
    if conflicts:
        return conflicts, [
            f"{name_list(conflicts)} had unsaved edits in {editor.name}, so it was not reloaded."
        ]
    return [], []


def reload(writer: Writer) -> list[str]:
    """Run every editor's pending reloads. Return sentences on what failed or stays stale."""
    mentions = []
    for editor in open_editors(writer.root):
        conflicts, sentences = reload_in(writer, editor)
        mentions += sentences
        if conflicts is None:
            continue
        try:
            mentions += stale_sentences(editor, editor.unsaved(writer.task.uncancellable()).stale)
            mentions += reloads.take_new_notes(writer.catalog, editor)
        except FlagpostError as error:
            mentions.append(f"{error} Check that it is up to date before you save there.")
    return mentions
