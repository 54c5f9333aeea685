"""What becomes of the programs that a turn starts."""

import contextlib
import os
import subprocess
import sys

import psutil

from flagpost.assistants.processes import Program
from projects import eventually

# Starts a sleeper by way of a child that then exits, and prints the orphan's id.
ORPHANING = """
import subprocess, sys, time
sleeper = "[sys.executable, '-c', 'import time; time.sleep(99)']"
child = f"import subprocess as s, sys; print(s.Popen({sleeper}, stdout=s.DEVNULL).pid)"
subprocess.run([sys.executable, "-c", child], stdout=sys.stdout)
time.sleep(int(sys.argv[1]))
"""
SERVICE = """
import os, sys, time
from flagpost.assistants.processes import Program
program = Program(sys.argv[1:], os.getcwd(), os.environ)
print(int(program.process.stdout.readline()), flush=True)
time.sleep(99)
"""


def command(seconds):
    return [sys.executable, "-c", ORPHANING, str(seconds)]


@contextlib.contextmanager
def orphan_of(process):
    with process.stdout as output:
        orphan = psutil.Process(int(output.readline()))
        try:
            yield orphan
        finally:
            with contextlib.suppress(psutil.Error):
                orphan.kill()


def ends_within(process, seconds):
    return not psutil.wait_procs([process], seconds)[1]


def test_stopping_a_turn_ends_a_grandchild_whose_parent_has_gone(root):
    program = Program(command(99), root, os.environ)
    with orphan_of(program.process) as orphan:
        eventually(lambda: not psutil.pid_exists(orphan.ppid()))
        program.close()
        assert program.process.returncode is not None
        assert ends_within(orphan, 0)


def test_program_left_running_by_a_finished_turn_survives(root):
    program = Program(command(0), root, os.environ)
    with orphan_of(program.process) as orphan:
        assert program.process.wait() == 0
        program.close()
        assert not ends_within(orphan, 0.5)


def test_nothing_of_a_running_turn_outlives_a_killed_service(root):
    arguments = [sys.executable, "-c", SERVICE, *command(99)]
    service = subprocess.Popen(arguments, cwd=root, stdout=subprocess.PIPE)
    with orphan_of(service) as orphan:
        service.kill()
        service.wait()
        assert ends_within(orphan, 20)
