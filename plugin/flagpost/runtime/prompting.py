"""Prompting an ACP agent: giving it the right session first, and telling it what changed."""

import contextlib
import math
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from flagpost import api
from flagpost.assistants.presets import Launch
from flagpost.assistants.reply import Reply
from flagpost.base.task import Task
from flagpost.base.values import Part
from flagpost.errors import Cancelled
from flagpost.runtime import assistant_options, briefings
from flagpost.runtime.access import writing
from flagpost.runtime.open_project import OpenProject
from flagpost.store.catalog import Catalog
from flagpost.timeline import briefing, messages, sessions
from flagpost.timeline.messages import Row
from flagpost.timeline.sessions import Session

if TYPE_CHECKING:
    from flagpost.assistants.acp_agent import AcpAgent

_POLL = 0.05
_ANY_ARCHIVED = "where conversation = ? and position > ? and archived_by is not null limit 1"
_FROM_FORK = "remembers the conversation up to this point, and knows nothing of later turns."
_FROM_RECAP = (
    "began a new session, with a recap of the kept turns. It has not seen their tool results."
)
_RECAP_WAITS = "is in a new session, and gets a recap of the kept turns with your next prompt."
_FROM_NOTHING = "began a new session, and knows nothing of the undone turns."


def running_agent(
    project: OpenProject, launch: Launch, environment: Mapping[str, str], stop: threading.Event
) -> "AcpAgent":
    """Return the project's agent, started anew if need be. The caller holds `agent_lock`."""
    from flagpost.assistants.acp_agent import AcpAgent  # the SDK is slow to import

    if not ((agent := project.agent) and agent.launch == launch and agent.is_running()):
        project.end_agent()
        project.agent = agent = AcpAgent(launch, project.root, environment, stop)
    agent.chosen_sign_in = assistant_options.sign_in_method(project.catalog, launch.name)
    return agent


class AcpAssistant:
    """The assistant for one prompt that an ACP agent answers."""

    def __init__(self, project: OpenProject, launch: Launch, request: api.Send) -> None:
        self._project, self._launch, self._request = project, launch, request

    def answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        lock = self._project.agent_lock
        while not lock.acquire(timeout=_POLL):  # a panel is starting the agent, which may hang
            if stop.is_set():
                return
        try:
            with contextlib.suppress(Cancelled):  # the turn is then recorded as stopped
                self._answer(prompt, reply, stop)
        finally:
            lock.release()

    def _answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        """Send the prompt, after a recap and a briefing where they are needed.

        An agent knows a slash command only if it comes alone, so both wait for the next prompt.
        They are also repeated after a prompt that failed, which may never have been read.
        """
        project, request, name = self._project, self._request, self._launch.name
        agent = running_agent(project, self._launch, request.environment, stop)
        row = messages.get(project.catalog, reply.id)
        assert row, "a busy conversation is never deleted"
        is_command = sessions.is_command(prompt)
        seen = sessions.remembered(project.catalog, row)
        remembers, fork = self._enter_session(agent, seen, row, reply, stop)
        session = Session(agent.session or "", False, needs_recap=bool(seen) and not remembers)
        with self._writing() as catalog:
            sessions.save(catalog, name, [*seen, row], session)
            if fork:
                sessions.save(catalog, name, seen, Session(fork, True))
            briefing.drop_queued(catalog, row.conversation)
            told = "" if is_command else briefings.for_driven(project, row, seen)
        if stop.is_set():
            return
        recap = sessions.recap(seen) if session.needs_recap and not is_command else ""
        preamble = [text for text in (recap, told) if text]
        files = [Path(each) for each in request.attachments]
        agent.prompt([*preamble, prompt], files, reply, stop, attended=request.attended)
        if recap:
            with self._writing() as catalog:
                sessions.save(catalog, name, [*seen, row], session._replace(needs_recap=False))

    @contextlib.contextmanager
    def _writing(self) -> Iterator[Catalog]:
        with (
            writing(self._project, "a turn is running", Task(), math.inf) as writer,
            writer.catalog.transaction(),
        ):
            yield writer.catalog

    def _enter_session(
        self, agent: "AcpAgent", seen: list[Row], row: Row, reply: Reply, stop: threading.Event
    ) -> tuple[bool, str | None]:
        """Resume or start a session. Return whether it remembers `seen`, and a fork of it."""
        catalog, current = self._project.catalog, agent.session
        saved = sessions.find(catalog, self._launch.name, seen)
        entered = saved if saved and agent.enter_session(saved.id, stop) else None
        remembers = entered is not None and not entered.needs_recap
        if not entered:
            agent.new_session(stop)
        fork, notice = None, ""
        if remembers:
            fork = agent.fork(stop)
            notice = _FROM_FORK if entered and entered.is_fork else ""
        elif seen:
            notice = _RECAP_WAITS if sessions.is_command(row.text) else _FROM_RECAP
        elif messages.select(
            catalog, _ANY_ARCHIVED, row.conversation, sessions.cleared_at(catalog, row)
        ):
            notice = _FROM_NOTHING
        if notice:
            reply.write(Part("notice", f"{self._launch.title} {notice}"))
        if agent.session != current:
            assistant_options.apply(self._project.catalog, agent, stop)
        return remembers, fork
