"""`flagpost doctor`."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path

import click

from flagpost import api, disk
from flagpost.base.paths import shell_quote
from flagpost.cli import window, wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Exit, Invocation, shared_options
from flagpost.errors import FlagpostError, cause
from flagpost.machine import home, locations, preferences
from flagpost.service import control
from flagpost.setup.targets import HOOKS
from flagpost.workspace.staging import ensure_flagpost_folder

_LOW_SPACE = 2**30
# "advice" is something that works less well than it could. Only a "problem" fails the command.
Findings = Iterator[tuple[str, str]]


class _Project:
    """The project that is being checked."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._status: api.ProjectStatus | FlagpostError | OSError | None = None

    def status(self) -> api.ProjectStatus:
        """Return its status, or raise why there is none. It is asked once: editors may be slow."""
        if self._status is None:
            try:
                self._status = call(self.root, api.Status())
            except (FlagpostError, OSError) as error:
                self._status = error
        if isinstance(self._status, Exception):
            raise self._status
        return self._status

    @cached_property
    def assistants(self) -> api.AssistantState:
        return call(self.root, api.Assistants())


def _check_machine() -> Findings:
    preferences.load()
    yield "advice", "This folder is no project; run this in your game's folder to check the rest."


def _check_window() -> Findings:
    obstacle = window.why_unavailable()
    yield ("advice", obstacle) if obstacle else ("ok", "A window can open.")


def _check_store(project: _Project) -> Findings:
    stores = preferences.load(project.root).stores()
    store = project.status().store
    unsafe = locations.why_unsafe(Path(store or stores))
    if not unsafe and locations.is_redirected(home.data_folder()):
        unsafe = locations.why_unsafe(home.data_folder())
    if unsafe:
        yield "advice" if store else "problem", unsafe
    for advice in locations.left_behind():
        yield "advice", advice
    yield "ok", f"{store} opens; `flagpost verify` reads all of it." if store else "None yet."
    for known in [] if store else call(project.root, api.Survey()).moved_from:
        relink = f"flagpost relink {shell_quote(known.root)}"
        yield "advice", f"The history of {known.root} may be this folder's; run `{relink}`."
    if not preferences.load(project.root).checkpoints.enabled:
        yield (
            "advice",
            "Prompts get no checkpoint; run `flagpost config set checkpoints.enabled true`.",
        )


def _check_lapses(project: _Project) -> Findings:
    """Report the lapses other than those of hooks, which the assistants' check has."""
    of_hooks = {each.hook_problem for each in project.assistants.assistants}
    yield from (("advice", each) for each in project.status().lapses if each not in of_hooks)


def _check_space(project: _Project) -> Findings:
    stores = preferences.load(project.root).stores()
    for what, folder in (("project", project.root), ("history", stores)):
        free = shutil.disk_usage(next(filter(os.path.exists, (folder, *folder.parents)))).free
        text = f"The {what}'s disk has {wording.size(free)} free."
        low = f"{text} Make room, or run `flagpost cleanup`."
        yield ("advice", low) if free < _LOW_SPACE else ("ok", text)


def _check_trash(project: _Project) -> Findings:
    probe = Path(ensure_flagpost_folder(project.root), "flagpost-doctor")
    probe.touch()
    try:
        disk.trash([str(probe)])
        yield "ok", "It took an empty file named flagpost-doctor."
    except OSError as error:
        yield (
            "advice",
            f"It does not work here ({cause(error)}). Look in History for removed files.",
        )
    finally:
        probe.unlink(missing_ok=True)


def _check_watcher(project: _Project) -> Findings:
    if not control.find_running(project.root):
        yield "advice", "No service is running, so checkpoints walk; run `flagpost service start`."
    elif reason := project.status().walks:
        yield "advice", f"Checkpoints walk, because {reason}."
    else:
        yield "ok", "Checkpoints look only at what changed."


def _check_editors(project: _Project) -> Findings:
    status = project.status()
    for editor in status.editors:
        stuck = f"{editor.problem} Close any dialog there, or restart it."
        yield ("problem", stuck) if editor.problem else ("ok", f"{editor.name} answers.")
    for engine in status.engines:
        if advice := wording.add_on_advice(engine):
            # An old add-on can damage what it reloads, so this is more than advice.
            yield "advice" if engine.add_on == "newer" else "problem", f"{engine.name}: {advice}"
        elif engine.connected:
            continue
        elif engine.installed:
            yield "ok", f"{engine.name} has the add-on, and connects when it opens the project."
        elif engine.target:
            yield "advice", f"{engine.name} lacks the add-on; run `flagpost setup {engine.target}`."
        else:
            yield "advice", f"{engine.name} has no add-on; save there before each prompt."
    if not (status.editors or status.engines):
        yield "ok", "None is open."


def _check_assistants(project: _Project) -> Findings:
    state = project.assistants
    for each in state.assistants:
        if each.name == state.chosen:
            missing = f"{each.title} is chosen, but was not found. {each.install}"
            yield ("ok", f"{each.title} is chosen.") if each.found else ("problem", missing)
        if each.hook_problem:
            yield "problem", each.hook_problem
        elif each.hooked and HOOKS[each.name].runs_another_python(project.root):
            yield (
                "advice",
                f"{each.title}'s hooks run another Python than this one, which may no longer have "
                f"Flagpost; run `flagpost setup {each.name}`.",
            )
        elif each.hooked and (advice := HOOKS[each.name].advice(project.root)):
            yield "advice", advice
        elif each.hooked:
            yield "ok", f"{each.title} has the hooks."
        elif each.can_hook and not state.chosen:  # hooks are for those who prompt in a terminal
            yield "advice", f"{each.title} has no hooks; run `flagpost setup {each.name}`."
    if not state.chosen:
        yield "advice", "None is chosen; run `flagpost config set assistant.name NAME`."


_PROJECT_CHECKS: dict[str, Callable[[_Project], Findings]] = {
    "history": _check_store,
    "space": _check_space,
    "trash": _check_trash,
    "watcher": _check_watcher,
    "editors": _check_editors,
    "assistants": _check_assistants,
    "protection": _check_lapses,
}


@click.command("doctor")
@shared_options()
@click.pass_obj
def command(invocation: Invocation) -> Exit:
    """Check the set-up, and say how to fix what is wrong."""
    root = invocation.root_if_any()
    found: list[dict[str, str]] = []
    checks: dict[str, Callable[[], Findings]] = {"window": _check_window}
    if root and not root.is_dir():
        checks["history"] = partial(_check_store, _Project(root))
    elif root:
        project = _Project(root)
        checks |= {name: partial(check, project) for name, check in _PROJECT_CHECKS.items()}
    else:
        checks["project"] = _check_machine
    for name, check in checks.items():
        try:
            findings = list(check())
        except (FlagpostError, OSError) as error:
            findings = [("problem", cause(error))]
            if any(each["text"] == cause(error) for each in found):
                findings = [("advice", "Not checked, because of the problem above.")]
        for state, text in findings:
            invocation.console.say(f"{state:8} {name:11} {text}")
            found.append({"name": name, "state": state, "text": text})
    healthy = all(each["state"] != "problem" for each in found)
    invocation.console.data(ok=healthy, checks=found)
    return Exit.DONE if healthy else Exit.FAILED
