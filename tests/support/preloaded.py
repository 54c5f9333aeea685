"""Starts Flagpost's command and service as forks of a Python that has already imported them.

Importing is most of what a short process costs. A fork is still a process of its own, with the
streams, folder and environment that it was given. It cannot show a mistake in importing, so a full
run starts every process afresh.

Run as a script, this is that Python: `preloaded.py SOCKET PACKAGE...`.
"""

import atexit
import contextlib
import gc
import importlib
import os
import pickle
import pkgutil
import runpy
import select
import shlex
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import time
from pathlib import Path

FLAGPOST = Path(sysconfig.get_path("scripts"), "flagpost")
# A fork has these in its command line, which is how conftest.py knows a service.
PACKAGES = ["flagpost.service", "flagpost.cli", "flagpost.assistants"]
RealPopen = subprocess.Popen


def startup_variables(environment):
    """Return the variables that Python reads as it starts, and so are too late for a fork."""
    prefixes = ("PYTHON", "LANG", "LC_", "LD_")
    found = {name: value for name, value in environment.items() if name.startswith(prefixes)}
    if found.get("PYTHONIOENCODING") == sys.getfilesystemencoding():  # as a fork's streams are
        del found["PYTHONIOENCODING"]
    return found


def _plain_words(line):
    """Return the words of a shell line, or None if it needs a shell."""
    words = line.split()
    return words if shlex.join(words) == line else None


def python_arguments(command):
    """Return a command as `["-m" or "-c", what to run, *arguments]`, or None if not Flagpost's."""
    if isinstance(command, str):
        command = _plain_words(command)
    if not isinstance(command, list):
        return None
    program, *arguments = map(os.fsdecode, command)
    if program == str(FLAGPOST):
        return ["-m", "flagpost", *arguments]
    if program != sys.executable:
        return None
    match arguments[1:] if arguments[:1] == ["-P"] else arguments:
        case ["-m", "flagpost" | "flagpost.service", *_] as module:
            return module
        case ["-c", code, *_] as script if "from flagpost" in code:
            return script
    return None


class ForkServer:
    """A connection to the Python that is forked, which is started on first use if need be."""

    def __init__(self, connection=None):
        self._environment, self._user = dict(os.environ), os.geteuid()
        self._socket, self._process = connection, None
        self._starting = threading.Lock()

    def starts_alike(self, environment):
        """Return whether a fork would be as a new process with this environment is."""
        same_variables = startup_variables(environment) == startup_variables(self._environment)
        return same_variables and os.geteuid() == self._user

    def fork(self, streams, *request):
        """Return a connection on which come the fork's process ID, and later its exit status."""
        self.start()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(
                self._socket, [b"!"], [theirs.fileno(), self._socket.fileno(), *streams]
            )
        ours.sendall(pickle.dumps(request))
        return ours

    def start(self):
        """Start the Python unless it runs, and wait until it has imported everything."""
        with self._starting:
            if not self._socket:
                self._spawn()
                assert self._socket.recv(1), "the fork server did not start"

    def _spawn(self):
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = RealPopen(
                [sys.executable, "-P", __file__, str(theirs.fileno()), *PACKAGES],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=self._environment,
            )

    def close(self):
        if self._process:
            with self._socket, self._process:
                self._process.kill()


class Popen(RealPopen):
    """Stands for `subprocess.Popen`: forks what `server` can run, and starts the rest as usual."""

    server = None

    def __init__(self, args, *positional, **options):
        self._environment = dict(os.environ if options.get("env") is None else options["env"])
        self._folder = os.path.abspath(options.get("cwd") or ".")
        self._new_session = options.get("start_new_session", False)
        self._waiting = threading.Lock()
        unusual = positional or options.keys() & {"preexec_fn", "pass_fds", "process_group", "user"}
        starts_alike = self.server.starts_alike(self._environment)
        self._python = python_arguments(args) if starts_alike and not unusual else None
        super().__init__(args, *positional, **options)

    def _execute_child(self, *arguments):
        if not self._python:
            super()._execute_child(*arguments)
            return
        pipes = arguments[10:16]  # the reading and the writing end of each standard stream
        given = (pipes[0], pipes[3], pipes[5])
        streams = [inherited if end == -1 else end for inherited, end in enumerate(given)]
        request = (self._python, self._folder, self._environment, self._new_session)
        self._connection = self.server.fork(streams, *request)
        self._close_pipe_fds(*pipes)
        self.pid = _receive_number(self._connection)

    def poll(self):
        if not self._python:
            return super().poll()
        if self._waiting.acquire(blocking=False):
            self._collect_status(0)
            self._waiting.release()
        return self.returncode

    def wait(self, timeout=None):
        if not self._python:
            return super().wait(timeout)
        with self._waiting:
            self._collect_status(None if timeout is None else max(timeout, 0))
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _collect_status(self, timeout):
        if self.returncode is None and select.select([self._connection], [], [], timeout)[0]:
            with self._connection:
                self.returncode = _receive_number(self._connection)


def _send_number(connection, number):
    connection.sendall(number.to_bytes(4, signed=True))


def _receive_number(connection):
    data = connection.recv(4, socket.MSG_WAITALL)
    assert data, "the fork server has gone"
    return int.from_bytes(data, signed=True)


def _report_exits(connections):
    for pid in list(connections):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            # Whoever started it may have gone.
            with connections.pop(pid) as connection, contextlib.suppress(OSError):
                _send_number(connection, os.waitstatus_to_exitcode(status))


def _serve(requests):
    """Fork for each request until none can come, and return in each fork with its descriptors."""
    connections = {}

    # An exit wakes the loop, so that it is never reported in the middle of a fork.
    exits, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    requests.sendall(b"!")  # ready
    while True:
        if exits in select.select([requests, exits], [], [])[0]:
            exits.recv(4096)
            _report_exits(connections)
            continue
        descriptors = socket.recv_fds(requests, 1, 5)[1]
        if not descriptors:
            sys.exit()
        connection = socket.socket(fileno=descriptors.pop(0))
        with connection.makefile("rb") as stream:
            request = pickle.load(stream)
        pid = os.fork()
        if pid == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for each in (requests, exits, wake, connection, *connections.values()):
                each.close()
            return descriptors, request
        for descriptor in descriptors:
            os.close(descriptor)
        connections[pid] = connection
        _send_number(connection, pid)


def _adopt_streams(streams):
    for number, name in enumerate(["stdin", "stdout", "stderr"]):
        os.dup2(streams[number], number)
        os.close(streams[number])
        old = getattr(sys, name)
        buffering = 1 if name == "stderr" or old.write_through else -1
        stream = open(number, old.mode, buffering, old.encoding, old.errors, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _run(option, target, *arguments):
    """Run a module or a script, and exit as Python does, but without freeing every object."""
    sys.argv = [option, *arguments]
    status = 0
    try:
        if option == "-m":
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            exec(target, {"__name__": "__main__"})
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            raise
        status = stop.code or 0
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def main():
    for package in sys.argv[2:]:
        for module in pkgutil.walk_packages(
            importlib.import_module(package).__path__, f"{package}."
        ):
            if not module.name.endswith(("__main__", "_windows")):
                importlib.import_module(module.name)
    gc.freeze()  # or a fork's first collection would copy every page
    (server, *streams), request = _serve(socket.socket(fileno=int(sys.argv[1])))
    arguments, folder, environment, new_session = request
    if new_session:
        os.setsid()
    _adopt_streams(streams)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    # The service that a command starts is a fork too.
    os.set_inheritable(server, False)
    Popen.server = ForkServer(socket.socket(fileno=server))
    subprocess.Popen = Popen
    _run(*arguments)


if __name__ == "__main__":
    main()
