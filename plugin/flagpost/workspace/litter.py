"""Files that a system or an IDE leaves in a project by itself.

Snapshots store them like any file, but they are no change. A restore moves them only along with the
folder that they are in.
"""

import re

from flagpost.base.paths import ProjectPath

_NAMES = re.compile(
    r"""
    \.DS_Store | \._.+ | \.localized | Icon\r                      # macOS
    | (eh)?thumbs\.db | desktop\.ini                               # Windows
    | \.directory | \.fuse_hidden\w+ | \.nfs[0-9a-f]{8,}           # Linux
    | \..+\.sw[m-p] | \..+\.kate-swp    # a document that is open
    | \.\#.+ | \#.+\# | ~\$.+ | \.~lock\..+\#
    | .+\.DotSettings\.user | .+\.csproj\.user | .+\.suo           # Rider and Visual Studio
    """,
    re.VERBOSE | re.IGNORECASE,
)
# In a JetBrains IDE's `.idea`, only these folders hold what somebody made.
_MADE_BY_HAND = {"shelf", "runConfigurations", "codeStyles", "dictionaries", "scopes"}
_LOG = re.compile(r"\.log(\.\d+)?$|(^|/)logs?/|(^|[/_.-])log[^/]*\.txt$", re.IGNORECASE)


def is_log(path: ProjectPath) -> bool:
    """Return whether a path is named like a log, which is no litter but changes unasked too."""
    return _LOG.search(path) is not None


def is_litter(path: ProjectPath) -> bool:
    """Return whether a path is one that a system or an IDE writes unasked."""
    names = path.split("/")
    if ".idea" in names:
        return _MADE_BY_HAND.isdisjoint(names[names.index(".idea") :])
    return _NAMES.fullmatch(names[-1]) is not None
