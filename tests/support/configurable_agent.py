"""The scripted agent, with options, slash commands, pictures and a sign-in.

    options           says its options' values      images      says the kinds of its pictures
    edit early|late   asks to edit, with the diff in the tool call or in the request
    use TOKENS [COST] reports its use of context

With `locked` it wants a sign-in each time it starts. With `fussy` it refuses to change its model.
"""

import asyncio
import shlex
import sys

from scripted_agent import MODES, OPTIONS, Agent

METHODS = [
    {"id": "browser", "name": "With a browser"},
    {"id": "wrong", "name": "With an old key"},
    {"id": "tui", "name": "In a terminal", "type": "terminal", "args": ["login"]},
]
COMMANDS = [{"name": "review", "description": "Review a file", "input": {"hint": "path"}}]


def use_configurable_agent(can=""):
    from flagpost.machine import preferences

    command = f"{shlex.join([sys.executable, __file__])} resume {can}"
    preferences.change({"assistant.name": "custom", "assistant.command": command.replace("'", '"')})


def _values(*names):
    return [{"value": name.lower(), "name": name} for name in names]


class ConfigurableAgent(Agent):
    def __init__(self, can):
        super().__init__(can)
        self.locked, self.images = "locked" in can, []
        self.values = {"access": "careful", "model": "small", "fast": False}

    def options(self):
        models = [{"group": "all", "name": "All", "options": _values("Small", "Large")}]
        options = [
            {"id": "access", "category": "mode", "options": _values("Careful", "Bold")},
            {"id": "model", "category": "model", "options": models},
        ]
        if self.values["model"] == "large":
            options.append({"id": "fast", "type": "boolean"})
        return [
            {"type": "select", "name": o["id"].title(), "currentValue": self.values[o["id"]], **o}
            for o in options
        ]

    async def handle(self, method, params):
        match method:
            case "initialize":
                answer = await super().handle(method, params)
                answer["agentCapabilities"]["promptCapabilities"] = {"image": True}
                return {**answer, "authMethods": METHODS}
            case "authenticate" if params["methodId"] == "browser":
                self.locked = False
                return {}
            case _ if self.locked:
                raise PermissionError
            case "session/new" | "session/resume":
                answer = await super().handle(method, params)
                session = answer.get("sessionId") or params["sessionId"]
                self.update(session, "available_commands_update", availableCommands=COMMANDS)
                return {**answer, "modes": MODES, "configOptions": self.options()}
            case "session/set_config_option":
                if "fussy" in self.can and params["configId"] == "model":
                    raise InterruptedError
                self.values[params["configId"]] = params["value"]
                return {"configOptions": self.options()}
            case "session/prompt":
                blocks = params["prompt"]
                self.images = [each["mimeType"] for each in blocks if each["type"] == "image"]
                params["prompt"] = [each for each in blocks if each["type"] != "image"]
        return await super().handle(method, params)

    async def act(self, session, verb, rest):
        match verb:
            case "options":
                self.say(session, " ".join(map(str, self.values.values())))
            case "images":
                self.say(session, " ".join(self.images))
            case "use":
                used, _, cost = rest.partition(" ")
                extra = {"cost": {"amount": float(cost), "currency": "USD"}} if cost else {}
                self.update(session, "usage_update", used=int(used), size=1000, **extra)
            case "edit":
                call = {"toolCallId": "edit", "title": "Edit"}
                diff = {"content": [{"type": "diff", "path": "a", "oldText": "1", "newText": "2"}]}
                self.update(session, "tool_call", **call, **(diff if rest == "early" else {}))
                call |= diff if rest == "late" else {}
                params = {"sessionId": session, "toolCall": call, "options": OPTIONS}
                self.send(id="q", method="session/request_permission", params=params)
                await self.answers.get()
            case _:
                await super().act(session, verb, rest)


if __name__ == "__main__":
    asyncio.run(ConfigurableAgent(sys.argv[1:]).run())
