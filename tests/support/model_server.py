"""A scripted model on loopback. It speaks OpenAI's two APIs, Anthropic's and Gemini's."""

import json
import threading
import uuid
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict | str  # text for a tool that takes no JSON


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _chat(step):
    delta, reason = {"role": "assistant", "content": step}, "stop"
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
        delta, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    return [
        {"choices": [{"index": 0, "delta": delta}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
    ]


def _responses(step):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step, "annotations": []}]
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "input": step.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(step.arguments)}
    response = {"id": _id("resp")}
    events = [{"type": "response.created", "response": response}]
    if isinstance(step, Call):
        item |= {"name": step.tool, "call_id": _id("call")}
    else:
        events += [
            {"type": "response.output_item.added", "item": item | {"content": []}},
            {"type": "response.output_text.delta", "delta": step},
        ]
    return [
        *events,
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _anthropic(step):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": _id("toolu"), "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _gemini(step):
    part = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


_STREAMS = {
    "/chat/completions": _chat,
    "/responses": _responses,
    "/messages": _anthropic,
    ":streamGenerateContent": _gemini,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        stream = next((each for end, each in _STREAMS.items() if path.endswith(end)), None)
        if stream:
            events = stream(self.server.next_step(body))
            self._send("text/event-stream", "".join(map(self._frame, events)))
        elif path.endswith(":generateContent"):
            self._send("application/json", json.dumps(_gemini("{}")[0]))
        else:
            self.send_error(404)

    def _frame(self, event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """Each request of a turn gets the script's next step: a Call, or the closing text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play("")
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def play(self, prompt, *steps):
        self._prompt, self.script, self.requests = prompt, deque(steps), []

    def next_step(self, body):
        text = json.dumps(body, ensure_ascii=False)
        # Side calls, such as for a title, offer no tools or come between turns. Claude Code's
        # guess at the next prompt has tools, and may come late.
        is_side_call = not body.get("tools") or "[SUGGESTION MODE" in text
        if is_side_call or not (self._prompt in text and self.script):
            return "A title"
        self.requests.append(text)
        return self.script.popleft()

    def close(self):
        self.shutdown()
        self.server_close()
