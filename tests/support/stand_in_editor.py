"""An editor in a process of its own, which behaves as a file tells it to."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path


class StandIn:
    """It has one document, `a`, which is unsaved until it is saved."""

    def __init__(self, root, engine="", notes=()):
        from flagpost.machine import home

        self.file = home.private_folder("editors") / "stand-in.json"
        self._orders = root.parent / "orders"
        self.behave("well")
        arguments = [root, self.file, self._orders, engine, *notes]
        self.process = subprocess.Popen(
            [sys.executable, __file__, *arguments], stdout=subprocess.PIPE
        )
        self.process.stdout.readline()

    def behave(self, how, op="save_all"):
        self._orders.with_suffix(".new").write_text(f"{how} {op}")
        self._orders.with_suffix(".new").replace(self._orders)

    def close(self):
        with self.process:
            self.process.kill()


def main(root, file, orders, engine, *notes):
    server, unsaved, hung = socket.create_server(("127.0.0.1", 0)), ["a"], []
    fields = {"name": "Stand-in", "engine": engine, "root": root, "token": "t", "pid": os.getpid()}
    Path(file).write_text(json.dumps({**fields, "port": server.getsockname()[1]}))
    print(flush=True)
    while True:
        connection, _ = server.accept()
        with connection.makefile("rb") as lines:
            op = json.loads(lines.readline() or "{}").get("op")
        how, when = Path(orders).read_text().split()
        match how if op == when else "well":
            case "hang":
                hung.append(connection)
                continue
            case "drop-once":
                Path(orders).write_text("well save_all")
                connection.close()
                continue
            case "crash":
                os._exit(1)
            case "nonsense":
                answer = b"<html>\xff"
            case "misshapen":
                answer = b'{"ok": true, "unsaved": 7}'
            case "fail":
                answer = b'{"ok": false, "error": "the disk is full"}'
            case _:
                if op == "save_all" and unsaved:
                    Path(root, unsaved.pop()).write_text("typed")
                answer = json.dumps({"ok": True, "unsaved": unsaved, "notes": notes}).encode()
        with connection, contextlib.suppress(OSError):
            connection.sendall(answer + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
