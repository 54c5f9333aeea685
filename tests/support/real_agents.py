"""Each real agent: how to point it at a model server, its tools, and its one-prompt command."""

import json
from collections.abc import Callable
from typing import NamedTuple

from model_server import Call
from projects import write

KEY = "not-a-real-key"


def _opencode(url, home, root):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"model": {}},
    }
    config = {
        "provider": {"scripted": provider},
        "model": "scripted/model",
        "permission": {"edit": "ask", "bash": "ask"},
        "snapshot": False,
        "share": "disabled",
    }
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in off},
    }


def _gemini(url, home, root):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    trusted = {str(root): "TRUST_FOLDER"}
    write(home / ".gemini", {"settings.json": json.dumps(settings)})
    write(home / ".gemini", {"trustedFolders.json": json.dumps(trusted)})
    return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_MODEL": "gemini-2.5-pro"}


def _claude(url, home, root):
    # In its auto mode a model, and not the user, would answer for permissions.
    write(home, {".claude/settings.json": json.dumps({"permissions": {"defaultMode": "default"}})})
    return {
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _codex(url, home, root):
    config = f"""
        model = "gpt-5.5"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        projects."{root}".trust_level = "trusted"
        [model_providers.scripted]
        name = "Scripted"
        base_url = "{url}/v1"
        wire_api = "responses"
    """
    write(home, {".codex/config.toml": config})
    return {}


def _copilot(url, home, root):
    write(home, {".copilot/config.json": json.dumps({"trustedFolders": [str(root)]})})
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "scripted",
    }


class RealAgent(NamedTuple):
    acp_program: str
    configure: Callable  # writes its settings into a home folder, and returns its variables
    create: Callable  # the Call that writes a new file
    shell: Callable
    headless: tuple[str, ...] = ()  # runs one prompt, read from standard input
    resume: tuple[str, ...] = ()


REAL_AGENTS = {
    "opencode": RealAgent(
        "opencode",
        _opencode,
        lambda file, text: Call("write", {"filePath": str(file), "content": text}),
        lambda line: Call("bash", {"command": line, "description": "Edit"}),
        ("opencode", "run", "--auto"),
        ("--continue",),
    ),
    "copilot": RealAgent(
        "copilot",
        _copilot,
        lambda file, text: Call("create", {"path": str(file), "file_text": text}),
        lambda line: Call("bash", {"command": line, "description": "Edit"}),
        ("copilot", "--allow-all-tools"),
        ("--continue",),
    ),
    "gemini": RealAgent(
        "gemini",
        _gemini,
        lambda file, text: Call("write_file", {"file_path": str(file), "content": text}),
        lambda line: Call("run_shell_command", {"command": line}),
        ("gemini", "--approval-mode", "yolo"),
        ("--resume", "latest"),
    ),
    "claude": RealAgent(
        "claude-agent-acp",
        _claude,
        lambda file, text: Call("Write", {"file_path": str(file), "content": text}),
        lambda line: Call("Bash", {"command": line}),
        ("claude", "--allowedTools=Write,Bash", "--print"),
        ("--continue",),
    ),
    "codex": RealAgent(
        "codex-acp",
        _codex,
        lambda file, text: Call(
            "apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+{text}*** End Patch\n"
        ),
        lambda line: Call("exec_command", {"cmd": line}),
        # A user trusts hooks in Codex's own screen. The only one here is the test's.
        (
            *("codex", "exec", "--skip-git-repo-check", "--sandbox=workspace-write"),
            "--dangerously-bypass-hook-trust",
        ),
        ("resume", "--last"),
    ),
}
