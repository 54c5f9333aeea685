"""Stands in for a terminal agent: it sends the hooks' requests, and writes the private files."""

import json
import time
from datetime import UTC, datetime

from flagpost import api


class TerminalSession:
    def __init__(self, client, home, name="claude"):
        self.call, self.name = client.call, name
        self.transcript = home / "agent/projects/game/one.jsonl"
        self.status_file = home / "agent/sessions/7.json"
        for file in (self.transcript, self.status_file):
            file.parent.mkdir(parents=True)
        self.turn = ""

    def log(self, *rows):
        with self.transcript.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def hook(self, text):
        path = str(self.transcript)
        turn = self.turn if self.name == "claude" else ""
        return self.call(api.BeginTurn(text, self.name, "one", transcript=path, turn=turn))

    def log_prompt(self, text, after):
        self.turn = f"turn of {text}"
        if self.name == "claude":
            row = {"parentUuid": after, "promptId": self.turn, "message": {"content": text}}
        else:
            row = {"id": text, "content": [{"text": text}]}
        self.log({"type": "user", **row})

    def prompt(self, text, after=None):
        self.turn = f"turn of {text}"
        self.hook(text)
        self.log_prompt(text, after)

    def finish(self):
        self.call(api.EndTurn(self.name, "one", reply="Done.", turn=self.turn))

    def escape(self):
        row = {"type": "info", "content": "Request cancelled."}
        if self.name == "claude":
            blocks = [{"type": "text", "text": "[Request interrupted by user]"}]
            row = {"type": "user", "message": {"content": blocks}}
        self.log(row | {"timestamp": datetime.fromtimestamp(time.time(), UTC).isoformat()})

    def status(self, word, session="one"):
        status = {"sessionId": session, "status": word, "statusUpdatedAt": time.time() * 1000}
        self.status_file.write_text(json.dumps(status))
