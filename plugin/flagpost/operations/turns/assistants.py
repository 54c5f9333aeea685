"""Choosing an assistant, its options, signing in, and answering its questions."""

import contextlib
import heapq

from msgspec.structs import replace

from flagpost import api
from flagpost.agents import ASSISTANTS
from flagpost.assistants import presets
from flagpost.base.task import Task
from flagpost.errors import Busy, FlagpostError
from flagpost.machine.preferences import Assistant
from flagpost.runtime import assistant_options, lapses, prompting
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.setup.targets import HOOKS
from flagpost.store.trees import Kind
from flagpost.timeline import leases, snapshots

_FOUND_FILES = 30


def _describe(
    name: str, request: api.Assistants, project: OpenProject, chosen: Assistant
) -> api.AssistantInfo:
    found = hooked = False
    agent = project.agent if name == chosen.name else None
    with contextlib.suppress(FlagpostError):  # it is not installed
        found = bool(presets.find(name, chosen.command, request.environment))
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
        prompted=leases.has_conversation(project.catalog, name),
        running=bool(agent and agent.launch.name == name and agent.session and agent.is_running()),
    )


@operation
def list_assistants(
    request: api.Assistants, project: OpenProject, task: Task
) -> api.AssistantState:
    """List the assistants and the chosen one's options, starting it first if asked to."""
    chosen = project.preferences().assistant
    # A turn that holds the lock is starting the agent itself.
    if request.start and chosen.name and project.agent_lock.acquire(blocking=False):
        try:
            launch = presets.find(chosen.name, chosen.command, request.environment)
            started = prompting.running_agent(project, launch, request.environment, task.cancel)
            if started.session is None:
                started.new_session(task.cancel)
                assistant_options.apply(project.catalog, started, task.cancel)
        finally:
            project.agent_lock.release()
    agent = project.agent if project.agent and project.agent.launch.name == chosen.name else None
    names = [*ASSISTANTS, presets.CUSTOM]
    listed = api.AssistantState(
        assistants=[_describe(name, request, project, chosen) for name in names],
        chosen=chosen.name,
        modes=[],
        mode=None,
    )
    if agent is None:
        return listed
    state, mode = agent.state, agent.state.mode
    return replace(
        listed,
        modes=list(mode.choices) if mode else [],
        mode=mode.value if mode else None,
        options=state.options,
        commands=list(state.commands),
        context=state.context,
        sign_in_methods=agent.sign_in_methods,
        takes_images=agent.takes_images,
    )


@operation
def set_mode(request: api.SetMode, project: OpenProject, task: Task) -> api.Done:
    """Set the chosen assistant's mode, now and for this project's later sessions."""
    mode = project.agent.state.mode if project.agent else None
    if not (mode and mode.accepts(request.mode)):
        raise FlagpostError(f"The assistant has no mode {request.mode!r}.")
    return set_option(api.SetOption(mode.id, request.mode), project, task)


@operation
def set_option(request: api.SetOption, project: OpenProject, task: Task) -> api.Done:
    """Set an option of the chosen assistant, now and for this project's later sessions."""
    agent = project.agent
    options = agent.state.options if agent else []
    option = next((each for each in options if each.id == request.id), None)
    if not (agent and option):
        raise FlagpostError(f"The assistant has no option {request.id!r}.")
    if not option.accepts(request.value):
        raise FlagpostError(f"{option.name} cannot be {request.value!r}.")
    agent.set_option(option, request.value, task.uncancellable().cancel)
    with writing(project, "an option of the assistant is being set", task) as writer:
        assistant_options.remember(writer.catalog, agent, option, request.value)
    return api.Done()


@operation
def sign_in(request: api.SignIn, project: OpenProject, task: Task) -> api.Done:
    """Have the chosen assistant sign in, and remember the method if that works."""
    chosen = project.preferences().assistant
    launch = presets.find(chosen.name, chosen.command, request.environment)
    if not project.agent_lock.acquire(blocking=False):
        raise Busy(f"{launch.title} is busy; sign in when it has finished.")
    try:
        agent = prompting.running_agent(project, launch, request.environment, task.cancel)
        if all(method.id != request.method for method in agent.sign_in_methods):
            raise FlagpostError(f"{launch.title} has no way to sign in called {request.method!r}.")
        agent.sign_in(request.method, task.cancel)
    finally:
        project.agent_lock.release()
    with writing(project, "the assistant is signing in", task) as writer:
        assistant_options.remember_sign_in(writer.catalog, launch.name, request.method)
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
