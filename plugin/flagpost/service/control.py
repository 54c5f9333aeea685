"""Starting, finding and stopping a project's service."""

import contextlib
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from flagpost.base import codec
from flagpost.base.dial import connect
from flagpost.errors import FlagpostError, cause
from flagpost.machine import home
from flagpost.service import address, wire
from flagpost.service.address import Address

_START_WITHIN = 60.0
_STOP_WITHIN = 60.0
_ANSWER_WITHIN = 10.0
REFUSED = 3  # the service's exit status when its last line is a sentence for the user
_PYTHON = re.compile(r"python[\d.]*[wt]?(\.exe)?", re.IGNORECASE)
_PRINT_VERSION = "from flagpost.service.address import version; print(version())"


def dial(
    service: Address,
    op: Literal["request", "watch", "ping", "stop", "summon"],
    request: object = None,
    ticket: str = "",
) -> socket.socket | None:
    """Send a call to a service, and return the connection once the call is accepted.

    None means that the call was certainly not run.
    """
    accepted = wire.line(wire.Accepted())
    call = wire.line(wire.Call(service.token, address.version(), op, request, ticket))
    if len(call) > wire.MAX_REQUEST:
        raise FlagpostError(f"The request is larger than {wire.MAX_REQUEST // 2**20} MB.")
    try:
        connection = connect(service.port, _ANSWER_WITHIN)
    except OSError:  # the service has gone, and left its announcement
        return None
    with contextlib.suppress(OSError):  # it is stopping
        connection.sendall(call)
        # A short read would only come from a stranger on a dead service's port.
        if connection.recv(len(accepted)) == accepted:
            return connection
    connection.close()
    return None


def find_running(root: Path) -> Address | None:
    """Return the address of the project's service, if it answers."""
    service = address.read(address.file_for(root))
    if service and (connection := dial(service, "ping")):
        connection.close()
        return service
    return None


def summon(root: Path, message: str | None) -> bool:
    """Bring the project's latest window forward, and return whether there is one."""
    if connection := dial(start(root), "summon", message):
        connection.close()
    return connection is not None


def start(root: Path, python: str | None = None) -> Address:
    """Start the project's service unless it runs, and return its address once it is ready.

    Of several started at once, all but one give way.
    """
    deadline = time.monotonic() + _START_WITHIN
    process = None
    log = home.data_folder() / "services" / f"{address.name_for(root)}.log"
    while not (service := find_running(root)):
        if process is None or process.returncode == 0:
            process = _spawn(root, _find_python(python), log)
        elif process.returncode is not None or time.monotonic() > deadline:
            process.kill()
            last = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            if process.returncode == REFUSED:
                raise FlagpostError(last)
            raise FlagpostError(f"Flagpost's service did not start: {last or 'it gave no reason'}")
        time.sleep(0.02)
    return service


def _candidate_pythons() -> Iterator[Path]:
    """Yield the paths at which a Python with Flagpost may be.

    Those are this process, its environment, the one that Flagpost is in, and the one that `setup`
    ran in.
    """
    yield Path(sys.executable or "")
    environments = (
        folder for folder in Path(__file__).parents if (folder / "pyvenv.cfg").is_file()
    )
    for prefix in (Path(sys.prefix), *environments):
        for name in ("bin/python3", "bin/python", "Scripts/python.exe", "python.exe"):
            yield prefix / name
    with contextlib.suppress(OSError, ValueError, LookupError):  # `setup` may never have run
        launcher = (home.data_folder() / "launcher.json").read_bytes()
        yield Path(codec.loads(launcher, dict[str, list[str]])["command"][0])


def _has_this_flagpost(python: Path) -> bool:
    """Return whether a Python imports this very copy of Flagpost.

    Another copy's service would be announced under another name, and never be found.
    """
    try:
        answer = subprocess.run(
            [python, "-P", "-c", _PRINT_VERSION],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_START_WITHIN,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):  # most candidates do not exist
        return False
    return answer.stdout.split()[-1:] == [address.version().encode()]


def _find_python(given: str | None) -> str:
    """Return the Python to run the service with.

    In a host such as Maya, `sys.executable` is the host. Only a Python by name is ever tried.
    """
    if address.version() != address.installed_version():
        raise FlagpostError("Flagpost has been upgraded. Close it and open it again.")
    found = (p for p in _candidate_pythons() if p.is_absolute() and _PYTHON.fullmatch(p.name))
    for python in [Path(given)] if given else dict.fromkeys(found):
        if _has_this_flagpost(python):
            return str(python)
    problem = f"{given} is not one" if given else "none was found"
    raise FlagpostError(
        f"Flagpost's service needs a Python that has this copy of Flagpost, and {problem}. "
        "Install Flagpost in this application's Python, or name one that has it with `python=`."
    )


def _spawn(root: Path, python: str, log: Path) -> subprocess.Popen[bytes]:
    detached = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")
    try:
        # Not in the project: that would pin the folder on Windows, and put it on the import path.
        folder = home.private_folder("services")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [python, "-m", "flagpost.service", str(root)],
                cwd=folder,
                env=home.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=sum(getattr(subprocess, name, 0) for name in detached),
            )
    except OSError as error:
        raise FlagpostError(f"Flagpost's service did not start: {cause(error)}.") from error
    threading.Thread(target=process.wait, name="flagpost-reaper", daemon=True).start()
    return process


def stop(root: Path) -> bool:
    """Stop the project's services of every version, and return whether there was one."""
    from flagpost.base.processes import is_alive  # psutil is slow to import

    stopped = False
    for service in address.list_announced(home.data_folder()):
        if Path(service.root) == root and (connection := dial(service, "stop")):
            connection.close()
            stopped = True
            deadline = time.monotonic() + _STOP_WITHIN
            while is_alive(service.pid, if_denied=True):
                if time.monotonic() > deadline:
                    raise FlagpostError(f"The service (process {service.pid}) is still busy.")
                time.sleep(0.02)
    return stopped
