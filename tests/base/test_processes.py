import os
import subprocess
import sys

import psutil
import pytest

from flagpost.base.processes import is_alive


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="needs a zombie")
def test_process_that_has_ended_is_not_alive_even_before_it_is_waited_for():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        names = (child.pid, psutil.Process(child.pid))
        assert all(is_alive(name, if_denied=False) for name in names)
        os.write(child.stdin.fileno(), b"\n")
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        assert psutil.pid_exists(child.pid)
        assert not any(is_alive(name, if_denied=True) for name in names)
    assert not any(is_alive(name, if_denied=True) for name in names)


@pytest.mark.parametrize("answer", [False, True])
def test_caller_decides_about_a_process_that_may_not_be_inspected(monkeypatch, answer):
    def deny(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "status", deny)
    assert is_alive(os.getpid(), if_denied=answer) is answer
