"""Requests that take checkpoints, run turns and choose assistants."""

import os

from msgspec import Struct, field

from flagpost.api.request import Done, Request, Result
from flagpost.base.paths import ProjectPath
from flagpost.base.values import (
    Change,
    Choice,
    Outcome,
    Problem,
    Skipped,
)

MAX_PROMPT = 1_000_000  # characters
NOT_RECORDED = "What this turn changed was not recorded."  # how that mention begins


class Sent(Result, frozen=True):
    """The message that a checkpoint or a turn added."""

    id: str
    conversation: str
    skipped: list[Skipped]
    mentions: list[str]
    outcome: Outcome | None = None  # None for a note
    changes: list[Change] = []
    problems: list[Problem] = []  # the references that the turn broke, if Send asked for them


class Checkpoint(Request[Sent], frozen=True):
    """Save the editors, snapshot and add a note. Being asked for, it works with checkpoints off."""

    text: str = ""
    conversation: str | None = None
    pin: bool = False


class Send(Request[Sent], frozen=True):
    """Run a whole turn or, with no assistant, add a note.

    Cancelling after TurnStarted stops the turn. Raises NotSent if saving or the checkpoint fails.
    With `anyway` it goes on without them.
    """

    text: str
    conversation: str | None = None
    anyway: bool = False
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    assistant: str | None = None  # None is the preference `assistant.name`
    attachments: list[str] = []  # absolute paths; sent as links, and pictures also as such
    # Whether somebody will Answer permission requests. If not, each is refused at once.
    attended: bool = False
    check: bool = False  # look for broken references, once the project is free again


class Stop(Request[Done], frozen=True):
    """Stop this service's turn, whichever client sent it. Else end the turns that hooks began."""


class RecordSave(Request[Done], frozen=True):
    """Record that the user has just saved a file, so that a running turn is not its author.

    `before` is what the save replaced, or None if there was no file. With no turn it does nothing.
    """

    path: ProjectPath
    before: bytes | None
    after: bytes


class Answer(Request[Done], frozen=True):
    """Answer a pending "permission" part of the running turn with one of its choices."""

    id: str
    choice: str


class AssistantInfo(Struct, frozen=True, kw_only=True):
    """One assistant, and whether it is installed."""

    name: str  # a key of agents.ASSISTANTS, or custom
    title: str
    found: bool  # its ACP command is on PATH, so the panel can drive it
    install: str  # a sentence on how to get that command
    can_hook: bool  # its terminal program is on PATH, and Setup has hooks for it under `name`
    hooked: bool
    hook_problem: str | None = None  # why hooks that are or were set up take no checkpoints
    prompted: bool = False  # its hooks have reported a prompt in this project
    running: bool = False  # it is the chosen one, and has a session for the panel


class AssistantOption(Struct, frozen=True, kw_only=True):
    """A setting that an assistant offers: one of `choices`, or a switch if `value` is a bool."""

    id: str
    name: str
    category: str  # such as mode, model or thought_level; it may be empty
    value: str | bool
    choices: tuple[Choice, ...] = ()
    description: str = ""

    def accepts(self, value: str | bool) -> bool:
        if isinstance(self.value, bool):
            return isinstance(value, bool)
        return any(choice.id == value for choice in self.choices)


class SlashCommand(Struct, frozen=True):
    """A command that an assistant runs when a prompt begins with / and its name."""

    name: str
    description: str
    hint: str = ""  # what to type after it


class ContextUse(Struct, frozen=True):
    """How many tokens of its context a session uses, and what the session has cost."""

    used: int
    size: int
    cost: float | None = None
    currency: str = ""


class AssistantState(Result, frozen=True, kw_only=True):
    """The assistants, and which one is chosen in which mode."""

    assistants: list[AssistantInfo]
    chosen: str  # `assistant.name`; empty for none
    modes: list[Choice]  # the chosen one's, once it has been started; it may have none
    mode: str | None
    # These too are known once it has been started, and only if it reports them.
    options: list[AssistantOption] = []  # the mode is among them
    commands: list[SlashCommand] = []
    context: ContextUse | None = None
    sign_in_methods: list[Choice] = []
    takes_images: bool = False


class Assistants(Request[AssistantState], frozen=True):
    """List the assistants.

    With `start`, the chosen one is started if its modes are not known yet, which is slow. A watcher
    gets Invalidated("status") when its options, commands or use of context change.
    """

    start: bool = False
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))


class SetMode(Request[Done], frozen=True):
    """Set the chosen assistant's mode in this project. It may be sent during a turn."""

    mode: str


class SetOption(Request[Done], frozen=True):
    """Set one of the chosen assistant's options in this project. It may be sent during a turn."""

    id: str
    value: str | bool


class SignIn(Request[Done], frozen=True):
    """Have the chosen assistant sign in by one of its methods, which may open a browser.

    The method is remembered, and used again whenever the assistant asks for a sign-in as it starts.
    """

    method: str
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))


class Paths(Result, frozen=True):
    """A list of the project's files."""

    paths: list[ProjectPath]


class FindFiles(Request[Paths], frozen=True):
    """Find up to 30 files of the newest snapshot whose path holds this text, the best first."""

    text: str


class Begun(Result, frozen=True):
    """The message that BeginTurn added."""

    id: str
    conversation: str
    briefing: str  # for the assistant; empty unless there was a restore or a `!` command
    mentions: list[str] = []  # for the user


class BeginTurn(Request[Begun], frozen=True):
    """Take the checkpoint before a turn that runs outside Flagpost.

    Raises NotSent as Send does. A terminal agent's `session` picks the conversation. A script gives
    `conversation` and `pid`. `hook` is the process of the hook that asks, which shows whether
    Flagpost started its agent.
    """

    text: str
    assistant: str
    session: str = ""
    conversation: str | None = None
    anyway: bool = False
    pid: int | None = None
    hook: int | None = None
    transcript: str = ""  # the file in which the agent records the session
    turn: str = ""  # the agent's own ID for its turn


class Ended(Result, frozen=True):
    """What the user is told of the end of a turn that ran outside."""

    mentions: list[str] = []


class EndTurn(Request[Ended], frozen=True):
    """Record what a turn that ran outside changed. It is named by its session, or by its `id`."""

    assistant: str
    session: str = ""
    id: str = ""
    reply: str = ""
    error: str | None = None
    turn: str = ""  # as in BeginTurn


class Typing(Request[Done], frozen=True):
    """Say that a prompt is being written, so that the service can check on its watcher."""
