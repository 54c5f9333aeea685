"""Keeping numpy out of the command and the service.

Only the decoders of assets use it, in a process of their own. But sqlite-utils imports it wherever
it is installed, which slows every start.
"""

import sys


def block_numpy() -> None:
    """Make `import numpy` fail in this process, unless it has been imported."""
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
