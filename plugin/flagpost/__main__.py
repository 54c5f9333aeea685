"""The `flagpost` command."""

import gc
import sys

from flagpost.base import utf8_mode
from flagpost.base.without_numpy import block_numpy


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    utf8_mode.restart_if_ascii()
    block_numpy()
    # A hook stands between Enter and the reply, and must not exit 2 as a usage error does.
    if sys.argv[1:2] == ["hook"]:
        from flagpost.hook import main as hook

        status = hook.run(sys.argv[2:])
        gc.freeze()  # the collections at exit would take an eighth of the process's time
        sys.exit(status)
    from flagpost.cli.main import run
    from flagpost.machine.logs import keep_log

    keep_log("command")
    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
