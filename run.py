"""Run Flagpost from this checkout, first installing it into .venv if need be.

python3 run.py demo             open the sample game
python3 run.py test [ARGS]      run the tests, with --slow all of them; ARGS go to pytest
python3 run.py package SYSTEM   build the download for windows or linux
python3 run.py COMMAND [ARGS]   any other flagpost command
"""

import importlib.util
import os
import runpy
import signal
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
VENV = CHECKOUT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MEMORY = "/dev/shm"


def pip():
    """Make a working .venv, and return the command of a pip that installs into it."""
    if (
        PYTHON.exists()
        and subprocess.run([PYTHON, "-m", "pip"], capture_output=True).returncode == 0
    ):
        return [PYTHON, "-m", "pip"]
    # Debian and Ubuntu ship ensurepip and pip as separate packages, and either one will do.
    bundled = importlib.util.find_spec("ensurepip") is not None
    if not bundled and importlib.util.find_spec("pip") is None:
        sys.exit("This Python has no pip; on Debian or Ubuntu run: sudo apt install python3-venv")
    venv.create(VENV, with_pip=bundled, symlinks=os.name != "nt")
    return [PYTHON, "-m", "pip"] if bundled else [sys.executable, "-m", "pip", "--python", PYTHON]


def install():
    # An editable install names the checkout's path, so a moved checkout is installed again.
    wanted = os.fsencode(CHECKOUT) + b"\n" + (CHECKOUT / "pyproject.toml").read_bytes()
    stamp = VENV / "installed-from"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    command = [*pip(), "install", "--quiet", "--disable-pip-version-check", "-e", ".[test]"]
    print(f"Installing Flagpost into {VENV}. This takes a minute, once.", file=sys.stderr)
    if subprocess.call(command, cwd=CHECKOUT, stdout=sys.stderr):
        sys.exit("The installation failed for the reason above. Run this again to retry.")
    stamp.write_bytes(wanted)


def become(*arguments):
    """Hand over to .venv's Python, which then gets Ctrl+C and gives the exit status."""
    command = [str(PYTHON), "-P", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def has_room_in_memory():
    """Return whether the tests can keep their files, and run their scripts, in MEMORY."""
    if sys.platform != "linux" or not os.access(MEMORY, os.W_OK):
        return False
    status = os.statvfs(MEMORY)
    return not status.f_flag & os.ST_NOEXEC and status.f_bavail * status.f_frsize > 2 * 2**30


def test(arguments):
    libraries = runpy.run_path(str(CHECKOUT / "plugin/flagpost/cli/qt_libraries.py"))
    if advice := libraries["advice"](x11=False):
        sys.exit(advice)
    os.chdir(CHECKOUT)
    # Many containers set this, and each process that a test starts would compile Flagpost anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    workers = os.cpu_count() or 1
    if "--slow" not in arguments and not os.environ.get("CI"):
        workers += 1  # tests often wait for a child or the disk, but real editors need a core each
        if has_room_in_memory():  # where a sync costs nothing
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)
            arguments = ["-o", "tmp_path_retention_policy=failed", *arguments]
    become("-m", "pytest", "-n", str(min(workers, 4)), "--dist", "worksteal", *arguments)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python can start this script)
        sys.exit(f"Flagpost needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["package"]:
        sys.exit(subprocess.call([sys.executable, CHECKOUT / "packaging/build.py", *arguments[1:]]))
    try:
        install()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not set up {VENV}: {error}")
    except KeyboardInterrupt:
        sys.exit("The installation was interrupted. Run this again to finish it.")
    if arguments[:1] == ["test"]:
        test(arguments[1:])
    else:
        become("-m", "flagpost", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
