"""What one Godot file declares and refers to. Only its content decides that."""

from typing import Literal, TypeAlias

from msgspec import Struct

How: TypeAlias = Literal[
    "uses", "preloads", "extends", "includes", "autoloads", "starts with", "loads", "names"
]


class Target(Struct, frozen=True, array_like=True):
    """A file as Godot names it: by a path as written, by a uid, or by both."""

    path: str = ""
    uid: str = ""

    @staticmethod
    def of(text: str) -> "Target":
        return Target(uid=text) if text.startswith("uid://") else Target(text)


class Link(Struct, frozen=True, array_like=True):
    """A reference from a line of one file to another file."""

    line: int
    how: How
    target: Target


class Node(Struct, frozen=True, array_like=True):
    """What gives a node its methods. An empty target stands for one that cannot be followed."""

    type: str
    script: Target | None
    instance: Target | None


class Connection(Struct, frozen=True, array_like=True):
    """A signal that a scene connects to a method of the node at `receiver`."""

    line: int
    signal: str
    receiver: str
    method: str


class FileFacts(Struct, omit_defaults=True):
    """All that the rules need of a file."""

    uid: str = ""
    links: list[Link] = []  # without these it does not load
    mentions: list[Link] = []  # paths in strings, which the game may never open
    faults: list[tuple[int, str]] = []  # lines and sentences that need no other file
    # A scene's:
    nodes: dict[str, Node] = {}
    connections: list[Connection] = []
    # A script's:
    class_name: str = ""
    base: Target | str = ""  # a file, or a class's name
    methods: set[str] = set()
    # The paths and uids of the files that an import writes:
    generated: list[str] = []
    # The project file's, such as (4, 6):
    version: tuple[int, int] | None = None

    def keeps_all_of(self, earlier: "FileFacts") -> bool:
        """Return whether other files still find here all that they found in an earlier version."""
        return (
            earlier.uid in ("", self.uid)
            and (earlier.class_name, earlier.base) == (self.class_name, self.base)
            and earlier.methods <= self.methods
            and earlier.nodes.items() <= self.nodes.items()
            and set(earlier.generated) <= set(self.generated)
        )
