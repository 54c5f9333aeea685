"""A small ACP agent that does what its prompt says, a line at a time. Other lines are ignored.

    say TEXT          think TEXT        plan A,B (A is done)    write PATH TEXT (as a tool call)
    ask PATH          asks permission, and writes PATH if allowed
    recall            says every prompt block that its session has seen
    mode              says its mode     wait (until cancelled)  hang (also when cancelled)
    child [apart]     starts a process (in a group of its own), and writes its id to `child.pid`
    switch MODE       open (says how many sessions are)         raw JSON (an update, as it is)
    withdraw          asks permission, and takes the question back
    crash             babble            flood                   abort (answers with an error)
    signed-out        refuses the prompt unread

In TEXT, \\n is a new line. Its arguments are what it can do: `fork`, `resume`, `load`, `close`.
With `future` it speaks a later ACP, and with `mute` it writes `mute.pid` and never answers.
"""

import asyncio
import json
import os
import shlex
import subprocess
import sys
import time
import uuid
from pathlib import Path

MODES = {
    "currentModeId": "ask",
    "availableModes": [{"id": "ask", "name": "Ask first"}, {"id": "auto", "name": "Never ask"}],
}
OPTIONS = [
    {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
    {"optionId": "no", "name": "Reject", "kind": "reject_once"},
]


def use_scripted_agent(can="fork resume"):
    from flagpost.machine import preferences

    command = f"{shlex.join([sys.executable, __file__])} {can}"
    preferences.change({"assistant.name": "custom", "assistant.command": command.replace("'", '"')})


class Agent:
    """Speaks the wire itself, so that it can also speak it wrongly."""

    def __init__(self, can):
        self.can, self.modes = can, {}  # of the open sessions
        self.sessions = Path.home() / "scripted-sessions"
        self.sessions.mkdir(exist_ok=True)
        self.cancelled, self.answers = asyncio.Event(), asyncio.Queue()

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def update(self, session, kind, **fields):
        update = {"sessionUpdate": kind, **fields}
        self.send(method="session/update", params={"sessionId": session, "update": update})

    def say(self, session, text, kind="agent_message_chunk"):
        self.update(session, kind, content={"type": "text", "text": text})

    def new(self, seen=""):
        (self.sessions / (session := uuid.uuid4().hex)).write_text(seen, "utf-8")
        self.modes[session] = "ask"
        return {"sessionId": session, "modes": MODES}

    async def handle(self, method, params):
        session = params.get("sessionId", "")
        match method:
            case "initialize" if "mute" in self.can:
                (Path.home() / "mute.pid").write_text(str(os.getpid()))
                await asyncio.Event().wait()
            case "initialize":
                sessions = {name: {} for name in self.can if name != "load"}
                can = {"loadSession": "load" in self.can, "sessionCapabilities": sessions}
                return {
                    "protocolVersion": 99 if "future" in self.can else 1,
                    "agentCapabilities": can,
                }
            case "session/new":
                return self.new()
            case "session/fork":
                return self.new((self.sessions / session).read_text("utf-8"))
            case "session/load" | "session/resume":
                seen = (self.sessions / session).read_text("utf-8")
                if method == "session/load":
                    self.say(session, f"replayed: {seen}")
                self.modes[session] = "ask"
                return {"modes": MODES}
            case "session/close":
                del self.modes[session]
                return {}
            case "session/set_mode":
                self.modes[session] = params["modeId"]
                return {}
        self.cancelled.clear()
        blocks = [block.get("text") or block["uri"] for block in params["prompt"]]
        if blocks[-1] == "signed-out":
            raise PermissionError
        with (self.sessions / session).open("a", encoding="utf-8") as seen:
            print(*blocks, sep="\n", file=seen)
        prompt = [block["text"] for block in params["prompt"] if "text" in block][-1]
        for line in prompt.splitlines():
            verb, _, rest = line.partition(" ")
            await self.act(session, verb, rest.replace("\\n", "\n"))
        return {"stopReason": "cancelled" if self.cancelled.is_set() else "end_turn"}

    async def act(self, session, verb, rest):
        call = {"toolCallId": uuid.uuid4().hex, "title": f"Write {rest.partition(' ')[0]}"}
        match verb:
            case "say" | "think":
                kind = "agent_message_chunk" if verb == "say" else "agent_thought_chunk"
                for piece in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
                    self.say(session, piece, kind)
            case "plan":
                steps = zip(rest.split(","), ["completed", *["pending"] * 99], strict=False)
                entries = [{"content": c, "status": s, "priority": "low"} for c, s in steps]
                self.update(session, "plan", entries=entries)
            case "write":
                path, _, text = rest.partition(" ")
                self.update(
                    session, "tool_call", **call, status="in_progress", rawInput={"path": path}
                )
                Path(path).write_text(text)
                self.update(
                    session, "tool_call_update", toolCallId=call["toolCallId"], status="completed"
                )
            case "ask" | "withdraw":
                params = {"sessionId": session, "toolCall": call, "options": OPTIONS}
                self.send(id="q", method="session/request_permission", params=params)
                if verb == "withdraw":
                    self.say(session, "never mind")
                    self.send(method="$/cancel_request", params={"requestId": "q"})
                if (await self.answers.get()).get("outcome", {}).get("optionId") == "yes":
                    Path(rest).write_text("allowed")
            case "recall":
                self.say(session, (self.sessions / session).read_text("utf-8"))
            case "mode":
                self.say(session, self.modes[session])
            case "switch":
                self.modes[session] = rest
                self.update(session, "current_mode_update", currentModeId=rest)
            case "open":
                self.say(session, str(len(self.modes)))
            case "raw":
                self.update(session, "agent_message_chunk", **json.loads(rest))
            case "child":
                child = subprocess.Popen(
                    [sys.executable, "-c", "import time; time.sleep(99)"],
                    start_new_session=bool(rest),
                )
                Path("child.pid").write_text(str(child.pid))
            case "wait":
                await self.cancelled.wait()
            case "hang":
                time.sleep(99)
            case "crash":
                print("out of mana", file=sys.stderr, flush=True)
                os._exit(7)
            case "babble":
                while True:
                    print("la la la", flush=True)
            case "flood":
                for _ in range(30):
                    self.say(session, "x" * 50_000)
            case "abort":
                raise InterruptedError

    async def respond(self, message):
        try:
            self.send(
                id=message["id"], result=await self.handle(message["method"], message["params"])
            )
        except OSError as error:
            code = -32000 if isinstance(error, PermissionError) else -32603
            self.send(id=message["id"], error={"code": code, "message": "Not possible"})

    async def run(self):
        tasks = []
        while line := await asyncio.to_thread(sys.stdin.readline):
            message = json.loads(line)
            if "method" not in message:
                self.answers.put_nowait(message.get("result", {}))
            elif message.get("method") == "session/cancel":
                self.cancelled.set()
            elif "id" in message:
                tasks.append(asyncio.create_task(self.respond(message)))


if __name__ == "__main__":
    asyncio.run(Agent(sys.argv[1:]).run())
