"""Every test gets a scratch HOME, FLAGPOST_HOME and trash, and may leave no process behind."""

import contextlib
import gc
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

import preloaded
from flagpost.base.task import Task
from flagpost.runtime.access import writing
from flagpost.store import reserve
from flagpost.store.catalog import Catalog
from projects import Game, TextEditor

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # where Qt's offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
# A shell starts a background job with Ctrl+C ignored, and the tests' children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")
# Hypothesis also draws constants from the modules imported so far, so despite the seed a test's
# examples would depend on which tests ran before it.
providers.is_local_module_file = lambda path: False


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run everything in full, as CI does")


def _is_full_run(config):
    return config.getoption("--slow") or bool(os.environ.get("CI"))


def pytest_collection_modifyitems(config, items):
    if not _is_full_run(config):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="is slow: run with --slow"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    # A worker cannot send a failure that shows a file name which is not Unicode.
    report = yield
    text = report.longreprtext if report.failed else ""
    if (escaped := text.encode(errors="backslashreplace").decode()) != text:
        report.longrepr = escaped
    return report


def pytest_collection_finish():
    # UI tests collect garbage, which would otherwise go through every imported module each time.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def full_run(pytestconfig):
    """Whether a sweep is to run in full, and not as a short seeded sample."""
    return _is_full_run(pytestconfig)


@pytest.fixture(scope="session")
def fork_server(full_run):
    if full_run or sys.platform != "linux":
        yield None
    else:
        with contextlib.closing(preloaded.ForkServer()) as server:
            if "PYTEST_XDIST_WORKER" in os.environ:
                server.start()  # and not while some test is waiting with a deadline
            yield server


@pytest.fixture(autouse=True)
def forked_processes(request, fork_server, monkeypatch):
    """In a plain run, the commands and services that a test starts are preloaded forks."""
    about_starting = request.node.get_closest_marker("fresh_processes")
    if fork_server and not about_starting and request.path.parent.name != "released":
        monkeypatch.setattr(preloaded.Popen, "server", fork_server)
        monkeypatch.setattr(subprocess, "Popen", preloaded.Popen)


@pytest.fixture(autouse=True)
def small_reserve(request, full_run, monkeypatch):
    """In a plain run, a store reserves little space unless the test is about the disk."""
    if not full_run and request.path.parent.name not in ("faults", "released"):
        monkeypatch.setattr(reserve, "RESERVED_BYTES", 4096)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "SHELL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("FLAGPOST_HOME", str(tmp_path / "flagpost-home"))
    # send2trash reads the home folder once, when it is imported.
    for module in [name for name in sys.modules if name.startswith("send2trash")]:
        monkeypatch.delitem(sys.modules, module)
    yield folder
    _end_services(tmp_path / "flagpost-home")


def _end_services(flagpost_home):
    """Services outlive their clients by design, so end those that this test's home announces."""
    from flagpost.service.address import list_announced

    for address in list_announced(flagpost_home):
        if address.pid != os.getpid():
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(address.pid)
                if "flagpost.service" in process.cmdline():
                    process.kill()
                    process.wait(10)


@pytest.fixture
def root(tmp_path):
    """An empty project folder."""
    folder = tmp_path / "game"
    folder.mkdir()
    return Path(os.path.realpath(folder))


@pytest.fixture
def game(root):
    project = Game(root)
    yield project
    project.local.close()


@pytest.fixture
def editor(root):
    text_editor = TextEditor(root)
    yield text_editor
    text_editor.server.close()


@pytest.fixture
def trash(home):
    """Where the system trash keeps files on Linux."""
    return home / ".local/share/Trash/files"


@pytest.fixture
def writer(game):
    """The project's Writer, with its lock held for the whole test."""
    with writing(game.local.project, "testing", Task()) as held:
        yield held


@pytest.fixture
def catalog():
    """An empty catalog in memory."""
    opened = Catalog(None)
    opened.migrate()
    yield opened
    opened.close()
