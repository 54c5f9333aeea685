"""The one table of assistants: how to start each over ACP, and how its prompt hooks work.

It imports nothing slow, as each hook loads it.
"""

from typing import NamedTuple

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

    settings: str  # a JSON file, from the project's root
    prompt_event: str
    reply_event: str
    cut_short_events: tuple[str, ...]  # these come instead of the reply's
    reply_key: str  # the field of the reply's event that has its text
    next_step: str  # what the user does after `flagpost setup`
    timeout_units_per_second: int = 1
    start_variable: str = ""  # names the folder it was started in, if its events follow a `cd`
    settings_allow_comments: bool = False


class Agent(NamedTuple):
    """An assistant that Flagpost knows by name."""

    title: str
    acp_command: str
    npm_package: str
    sign_in_command: str
    hooks: HookSpec | None = None
    rewind: str = ""  # with hooks: how its user goes back to an earlier prompt in a terminal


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
        ),
        rewind="type /rewind",
    ),
    "opencode": Agent(
        title="opencode",
        acp_command="opencode acp",
        npm_package="opencode-ai",
        sign_in_command="opencode auth login",
    ),
}

# Those that have hooks, and so can also be prompted in a terminal.
TERMINAL_AGENTS = {name: agent for name, agent in ASSISTANTS.items() if agent.hooks}
