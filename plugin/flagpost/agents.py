"""The one table of assistants: how to start each over ACP, and how its prompt hooks work.

It imports nothing slow, as each hook loads it.
"""

from typing import Literal, NamedTuple

# A hook that times out is ignored, and the prompt is sent with no checkpoint. So it gets an hour.
HOOK_SECONDS = 3600
# The most that Codex allows as it quits. Flagpost's service finishes the work with nobody waiting.
CUT_SHORT_SECONDS = 3
# Set for a program that Flagpost runs as a turn. That turn has its checkpoint already.
INSIDE_TURN = "FLAGPOST_TURN"
# Begins the prompt that Claude Code sends itself when a background job ends.
TASK_NOTIFICATION = "<task-notification>"


class HookSpec(NamedTuple):
    """Where an assistant's prompt hooks are configured, and what their events hold."""

    settings: str  # a JSON file or a plugin, from the project's root
    prompt_event: str
    reply_event: str
    cut_short_events: tuple[str, ...]  # these come instead of the reply's
    reply_key: str  # the field of the reply's event that has its text
    next_step: str  # what the user does after `flagpost setup`
    timeout_units_per_second: int = 1
    start_variable: str = ""  # names the folder it was started in, if its events follow a `cd`
    settings_allow_comments: bool = False
    # How `settings` lists an event's hooks: in groups, one by one, or not at all.
    layout: Literal["grouped", "flat", "plugin"] = "grouped"
    text_event: str = ""  # brings the reply's text, if that comes ahead of the reply's event
    failure_blocks: bool = False  # whether it takes any status above 1 for a refusal
    at_repository_root: bool = False  # whether, in a repository, it looks for hooks only there


class Agent(NamedTuple):
    """An assistant that Flagpost knows by name."""

    title: str
    acp_command: str
    npm_package: str
    sign_in_command: str
    hooks: HookSpec | None = None
    rewind: str = ""  # with hooks: how its user goes back to an earlier prompt in a terminal
    install: str = ""  # how to get it, as a sentence, if npm does not have it


ASSISTANTS = {
    "claude": Agent(
        title="Claude Code",
        acp_command="claude-agent-acp",
        npm_package="@agentclientprotocol/claude-agent-acp",
        sign_in_command="claude /login",
        hooks=HookSpec(
            settings=".claude/settings.local.json",
            prompt_event="UserPromptSubmit",
            reply_event="Stop",
            cut_short_events=("StopFailure", "SessionEnd"),
            reply_key="last_assistant_message",
            next_step="Start Claude Code anew in the project's folder.",
            start_variable="CLAUDE_PROJECT_DIR",
        ),
        rewind="type /rewind",
    ),
    "codex": Agent(
        title="Codex",
        acp_command="codex-acp",
        npm_package="@agentclientprotocol/codex-acp",
        sign_in_command="codex login",
        hooks=HookSpec(
            settings=".codex/hooks.json",
            prompt_event="UserPromptSubmit",
            reply_event="Stop",
            cut_short_events=("SessionEnd",),
            reply_key="last_assistant_message",
            next_step=(
                "Start Codex anew in the project's folder and trust the hooks; "
                "until then it skips them."
            ),
        ),
        rewind="press Esc twice",
    ),
    "gemini": Agent(
        title="Gemini CLI",
        acp_command="gemini --acp",
        npm_package="@google/gemini-cli",
        sign_in_command="gemini",
        hooks=HookSpec(
            settings=".gemini/settings.json",
            prompt_event="BeforeAgent",
            reply_event="AfterAgent",
            cut_short_events=("SessionEnd",),
            reply_key="prompt_response",
            next_step=(
                "Start Gemini CLI anew in the project's folder, and trust the folder if it asks."
            ),
            timeout_units_per_second=1000,
            settings_allow_comments=True,
            failure_blocks=True,
        ),
        rewind="type /rewind",
    ),
    "opencode": Agent(
        title="opencode",
        acp_command="opencode acp",
        npm_package="opencode-ai",
        sign_in_command="opencode auth login",
        hooks=HookSpec(
            settings=".opencode/plugins/flagpost.js",
            prompt_event="UserPromptSubmit",
            reply_event="Stop",
            cut_short_events=("SessionEnd",),
            reply_key="reply",
            next_step="Start opencode anew in the project's folder.",
            layout="plugin",
        ),
        rewind="type /timeline",
    ),
    "copilot": Agent(
        title="Copilot CLI",
        acp_command="copilot --acp",
        npm_package="@github/copilot",
        sign_in_command="copilot login",
        hooks=HookSpec(
            settings=".github/hooks/flagpost.json",
            prompt_event="UserPromptSubmit",
            reply_event="Stop",
            cut_short_events=("SessionEnd",),
            reply_key="reply",
            next_step=(
                "Start Copilot CLI anew in the project's folder, and trust the folder if it asks."
            ),
            start_variable="COPILOT_PROJECT_DIR",
            at_repository_root=True,
            layout="flat",
        ),
        rewind="type /rewind",
    ),
    "cursor": Agent(
        title="Cursor",
        acp_command="cursor-agent acp",
        npm_package="",
        sign_in_command="cursor-agent login",
        hooks=HookSpec(
            settings=".cursor/hooks.json",
            prompt_event="beforeSubmitPrompt",
            reply_event="stop",
            cut_short_events=("sessionEnd",),
            reply_key="text",
            next_step=(
                "Open the project's folder in Cursor anew, and trust it. These hooks follow "
                "Cursor's documentation and were not run, so see that a prompt gets its flag."
            ),
            start_variable="CURSOR_PROJECT_DIR",
            layout="flat",
            text_event="afterAgentResponse",
        ),
        rewind="scroll up the chat",
        install="Install Cursor's command line from cursor.com/cli.",
    ),
}

# Those that have hooks, and so can also be prompted in a terminal.
TERMINAL_AGENTS = {name: agent for name, agent in ASSISTANTS.items() if agent.hooks}
