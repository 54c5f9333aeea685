"""The parts of a `!` turn that sh and PowerShell spell differently."""

import sys

_POWERSHELL = sys.platform == "win32"


def wait_until_exists(path):
    if _POWERSHELL:
        return f"while (-not (Test-Path '{path}')) {{ sleep -Milliseconds 50 }}"
    return f"until [ -e '{path}' ]; do sleep 0.02; done"


def for_each_n(first, last, script):
    """Runs the script with `${n}` set to each of these numbers."""
    if _POWERSHELL:
        return f"foreach ($n in {first}..{last}) {{ {script} }}"
    return f"for n in $(seq {first} {last}); do {script}; done"
