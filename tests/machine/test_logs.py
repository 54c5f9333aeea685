import subprocess
import sys

import pytest

from flagpost import api
from flagpost.errors import NotSent
from flagpost.machine import logs
from flagpost.service import control
from flagpost.service.remote import Remote
from projects import write


def test_failed_prompt_is_logged_without_its_text_its_paths_or_a_token(root):
    write(root, {".flagpostignore": "hidden\\name"})
    with pytest.raises(NotSent):
        Remote(root).call(api.Send("my plans", environment={"KEY": "hunter2"}))
    log = logs.log_file("service").read_text(encoding="utf-8")
    assert "NotSent" in log
    for secret in ("my plans", "hunter2", "hidden", str(root), control.find_running(root).token):
        assert secret not in log


def test_log_rotates_and_takes_in_what_threads_raise():
    script = """
import threading
from flagpost.machine import logs
logs.keep_log("trial")
def fail(depth):
    return fail(depth - 1) if depth else {}["my plans"]
for _ in range(250):
    thread = threading.Thread(target=fail, args=(700,))
    thread.start()
    thread.join()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
    written = [file.read_bytes() for file in logs.log_file("trial").parent.iterdir()]
    assert [(b"KeyError" in log, b"my plans" in log) for log in written] == [(True, False)] * 3
    assert max(map(len, written)) < 1.1 * 2**20
