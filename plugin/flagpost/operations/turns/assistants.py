"""Choosing an assistant, its mode, and answering its questions."""

import contextlib
import heapq

from flagpost import api
from flagpost.agents import ASSISTANTS
from flagpost.assistants import presets
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime import lapses, prompting
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.setup.hooks import HOOKS
from flagpost.store.trees import Kind
from flagpost.timeline import snapshots

_FOUND_FILES = 30


def _describe(
    name: str, request: api.Assistants, project: OpenProject, custom: str
) -> api.AssistantInfo:
    found = hooked = False
    with contextlib.suppress(FlagpostError):  # it is not installed
        found = bool(presets.find(name, custom, request.environment))
    with contextlib.suppress(FlagpostError, OSError):  # its settings cannot be read
        hooked = name in HOOKS and HOOKS[name].is_installed(project.root)
        hooked = hooked and not HOOKS[name].why_outdated(project.root)
    return api.AssistantInfo(
        name=name,
        title=ASSISTANTS[name].title if name in ASSISTANTS else "Custom",
        found=found,
        install=presets.how_to_install(name),
        can_hook=name in HOOKS and bool(presets.which(name, request.environment)),
        hooked=hooked,
        hook_problem=lapses.hook_problem(project, name) if name in HOOKS else None,
    )


@operation
def list_assistants(
    request: api.Assistants, project: OpenProject, task: Task
) -> api.AssistantState:
    """List the assistants and the chosen one's modes, starting it first if asked to."""
    chosen = project.preferences().assistant
    # A turn that holds the lock is starting the agent itself.
    if request.start and chosen.name and project.agent_lock.acquire(blocking=False):
        try:
            launch = presets.find(chosen.name, chosen.command, request.environment)
            started = prompting.running_agent(project, launch, request.environment, task.cancel)
            if started.session is None:
                started.new_session(task.cancel)
                prompting.apply_chosen_mode(project, started, task.cancel)
        finally:
            project.agent_lock.release()
    agent = project.agent if project.agent and project.agent.launch.name == chosen.name else None
    names = [*ASSISTANTS, presets.CUSTOM]
    return api.AssistantState(
        assistants=[_describe(name, request, project, chosen.command) for name in names],
        chosen=chosen.name,
        modes=agent.modes.available if agent else [],
        mode=agent.modes.current if agent else None,
    )


@operation
def set_mode(request: api.SetMode, project: OpenProject, task: Task) -> api.Done:
    """Set the chosen assistant's mode, now and for this project's later sessions."""
    agent = project.agent
    if not (agent and any(mode.id == request.mode for mode in agent.modes.available)):
        raise FlagpostError(f"The assistant has no mode {request.mode!r}.")
    if agent.is_running():
        agent.set_mode(request.mode, task.uncancellable().cancel)
    agent.modes.current = request.mode
    with writing(project, "the assistant's mode is being set", task) as writer:
        writer.catalog.set(f"mode {agent.launch.name}", request.mode)
    return api.Done()


@operation
def answer(request: api.Answer, project: OpenProject, task: Task) -> api.Done:
    """Pass the user's choice to the assistant's pending permission request."""
    part = project.turn and project.turn.reply.find(request.id)
    if not (project.agent and part and part.status == "pending"):
        raise FlagpostError("The assistant is no longer waiting for that answer.")
    if all(choice.id != request.choice for choice in part.choices):
        raise FlagpostError(f"{request.choice!r} is not one of the choices.")
    project.agent.answer(request.id, request.choice)
    return api.Done()


@operation
def find_files(request: api.FindFiles, project: OpenProject, task: Task) -> api.Paths:
    """Find files to mention in a prompt, those whose name begins with the text first."""
    if (newest := snapshots.newest(project.catalog)) is None:
        return api.Paths([])
    text = request.text.casefold()
    walked = project.store.view(newest.manifest).walk()
    paths = (path for path, entry in walked if entry.kind == Kind.FILE and text in path.casefold())

    def rank(path: str) -> tuple[bool, int, str]:
        return not path.rpartition("/")[2].casefold().startswith(text), len(path), path

    return api.Paths(heapq.nsmallest(_FOUND_FILES, paths, key=rank))
