"""`python -m flagpost.service ROOT`: what `control.start` runs."""

import gc
import io
import signal
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from flagpost.base import utf8_mode
from flagpost.base.without_numpy import block_numpy
from flagpost.errors import FlagpostError
from flagpost.machine import home, logs
from flagpost.service import address, control


def main() -> None:
    """Serve the project that the argument names, unless another service already does."""
    utf8_mode.restart_if_ascii()
    if isinstance(sys.stderr, io.TextIOWrapper):  # `control.start` reads it as UTF-8
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    block_numpy()
    from flagpost.service.server import Server
    from flagpost.workspace.roots import validate_root

    gc.freeze()  # or each full collection holds up a request to look through all that is imported
    logs.keep_log("service")
    try:
        root = validate_root(Path(sys.argv[1]))
        lock = FileLock(home.private_folder("locks") / address.name_for(root), timeout=0)
        with lock, Server(root) as server:
            signal.signal(signal.SIGTERM, lambda *_: server.stopping.set())
            server.run()
    except Timeout:
        pass  # another service has this project
    except FlagpostError as error:
        print(error, file=sys.stderr)
        sys.exit(control.REFUSED)


if __name__ == "__main__":
    main()
