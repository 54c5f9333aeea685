"""How a file format is recognised, compared and merged."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, TypeAlias

from flagpost.base.task import Task
from flagpost.base.values import Line, ObjectChange, Preview

# Gives the path of the asset that a file refers to by an id, such as a Unity GUID.
FindAsset: TypeAlias = Callable[[str], str | None]


class Comparison(NamedTuple):
    """Two versions of a file, ready to be shown."""

    preview: Preview
    notes: Sequence[str] = ()
    lines: Sequence[Line] = ()
    objects: Sequence[ObjectChange] = ()


class ConflictReason(Enum):
    """Why a turn's change and the user's cannot both stay, in the words that the user reads."""

    UNKNOWN_AUTHOR = "it is not known who changed it"
    FILE_AND_FOLDER = "a file and a folder both need this name"
    ADDED_OR_DELETED = "a turn and you both changed it, and one added or deleted it"
    NOT_A_FILE = "a turn and you both changed it, and it is not a plain file"
    TOO_LARGE = "a turn and you both changed it, and it is too large to merge"
    NOT_TEXT = "a turn and you both changed it, and it is not text"
    ENCODING = "a turn and you both changed it, and one changed its encoding"
    SAME_LINES = "a turn and you changed the same lines"
    SCENE = "a turn and you both changed this scene"


class Comparer(NamedTuple):
    """Compares an old version with a new one. A version that does not exist is empty."""

    run: Callable[[bytes, bytes, FindAsset, Task], Comparison]
    max_size: int  # larger files are not read


class Merger(NamedTuple):
    """Merges a base version and two changed ones, or gives the reason why it cannot."""

    run: Callable[[bytes, bytes, bytes], bytes | ConflictReason]
    max_size: int  # larger files are not read


@dataclass(frozen=True, kw_only=True)
class Format:
    """A kind of file: how it is recognised, compared, previewed and merged."""

    endings: Collection[str]  # in lower case, with the dot
    compare: Comparer | Preview  # a preview by itself shows the two files, and needs no reading
    merge: Merger | ConflictReason  # a reason by itself says that it is never merged
