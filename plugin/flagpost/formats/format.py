"""How a file format is recognised, compared and merged."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple, TypeAlias

from flagpost.base.decoded import Bounds, Decoded
from flagpost.base.task import Task
from flagpost.base.values import Clash, Line, ObjectChange, Preview, Side

# Gives the path of the asset that a file refers to by an id, such as a Unity GUID.
FindAsset: TypeAlias = Callable[[str], str | None]
# Gives the side that the user picked for a clash, by its id.
Pick: TypeAlias = Callable[[str], Side | None]


class Comparison(NamedTuple):
    """Two versions of a file, ready to be shown."""

    preview: Preview
    notes: Sequence[str] = ()
    lines: Sequence[Line] = ()
    objects: Sequence[ObjectChange] = ()
    hunks: Sequence[str] = ()  # the id of each run of changed lines


class Reference(NamedTuple):
    """How one file names another: by its uid or GUID, its path in a Godot project, or both."""

    id: str = ""
    godot_path: str = ""

    @classmethod
    def from_godot(cls, address: str) -> "Reference":
        """Read a res:// or uid:// address."""
        path = address.removeprefix("res://")
        return cls(id=address) if path == address else cls(godot_path=path)


class ConflictReason(Enum):
    """Why two changes cannot both stay, in the words that the user reads. `sides` made them."""

    UNKNOWN_AUTHOR = "it is not known who changed it"
    FILE_AND_FOLDER = "a file and a folder both need this name"
    ADDED_OR_DELETED = "{sides} both changed it, and one added or deleted it"
    NOT_A_FILE = "{sides} both changed it, and it is not a plain file"
    TOO_LARGE = "{sides} both changed it, and it is too large to merge"
    NOT_TEXT = "{sides} both changed it, and it is not text"
    ENCODING = "{sides} both changed it, and one changed its encoding"
    SAME_LINES = "{sides} changed the same or neighbouring lines"
    SAME_FIELDS = "{sides} changed the same objects"
    UNREADABLE = "{sides} both changed it, and it cannot be read as a scene"
    WOULD_BREAK = "{sides} both changed it, and a merge would break it"
    STILL_USED = "a turn added it, and it is still needed"
    USED_HERE = "a turn moved it here, and it is still needed here"
    NAME_TAKEN = "the file that had this name would come back, and another has it now"


class CannotRevert(Exception):
    """The picked changes of a file cannot be reverted. The message completes "because…"."""

    @classmethod
    def outdated(cls) -> "CannotRevert":
        return cls("it has changed since they were picked; review it again")


class MergeOptions(NamedTuple):
    """What a merge is given besides the three versions."""

    pick: Pick
    find_asset: FindAsset
    task: Task


class MergeResult(NamedTuple):
    """A merged file, or the reason why there is none."""

    data: bytes | ConflictReason
    clashes: Sequence[Clash] = ()  # in `data`, each is as picked, or else as the user has it
    detail: str = ""  # follows the reason, after "because"


class Comparer(NamedTuple):
    """Compares an old version with a new one. A version that does not exist is empty."""

    run: Callable[[bytes, bytes, FindAsset, Task], Comparison]
    max_size: int  # larger files are not read


class Merger(NamedTuple):
    """Merges a base version with two changed ones, of which the first is the user's."""

    run: Callable[[bytes, bytes, bytes, MergeOptions], MergeResult]
    max_size: int  # larger files are not read


class CannotDecode(Exception):
    """An asset cannot be shown. The message is a sentence that says why."""


class Source(NamedTuple):
    """What a decoder is given. Its files are copies in the working folder, where it may write."""

    file: Path
    companions: dict[str, str] | None = None  # the copy of each file that it said it needs
    frame: Bounds | None = None  # what a mesh's camera fits, if not the mesh itself


@dataclass(frozen=True, kw_only=True)
class Format:
    """A kind of file: how it is recognised, compared and merged, and what it refers to."""

    endings: Collection[str]  # in lower case, with the dot
    headers: tuple[bytes, ...] = ()  # a file that begins with one is of this format by any name
    compare: Comparer | Preview  # a preview by itself shows the two files, and needs no reading
    merge: Merger
    references: Callable[[bytes], Collection[Reference]] | None = None  # the files that it needs
    decode: Callable[[Source], Decoded] | None = None  # runs in a child process
    decodes_only: int | None = None  # how many bytes, if a file's beginning is enough
