"""The user's settings: one TOML file in the config folder, which also holds each project's."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from flagpost import disk
from flagpost.agents import ASSISTANTS
from flagpost.base import codec
from flagpost.base.paths import as_unicode, native, same_folder
from flagpost.base.values import Value
from flagpost.errors import FlagpostError, cause
from flagpost.machine import home

Count = Annotated[int, Meta(ge=0, le=1_000_000)]
_PROJECTS = "projects"
# A control character is what "C:\temp" becomes between TOML's double quotes.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NETWORK_ADDRESS = re.compile(r"\w{2,}://|\\\\[^?.]")

if TYPE_CHECKING:
    AssistantName = str
else:
    AssistantName = Literal["", *ASSISTANTS, "custom"]


class Checkpoints(Struct, frozen=True):
    """Whether messages get checkpoints."""

    enabled: bool = True


class Restoring(Struct, frozen=True):
    """Whether a restore asks first."""

    confirm: bool = True


class Retention(Struct, frozen=True):
    """How long and how many snapshots are kept, and when size brings a notice. 0 is no limit."""

    days: Count = 30
    max_checkpoints: Count = 0
    warn_gb: Count | Annotated[float, Meta(ge=0, le=1_000_000)] = 10


class Conversations(Struct, frozen=True):
    """Whether cleanup deletes idle conversations, and after how long."""

    cleanup: bool = False
    days: Count = 30


class Coverage(Struct, frozen=True):
    """Whether snapshots leave out what Git ignores."""

    respect_gitignore: bool = False


class Assistant(Struct, frozen=True):
    """Which assistant gets the prompts."""

    name: AssistantName = ""
    command: str = ""  # of the "custom" one


class Godot(Struct, frozen=True):
    """Whether Godot may run copies of a project, and which Godot."""

    consent: bool = False
    command: str = ""  # one program, with no arguments


class Copies(Struct, frozen=True):
    """How much room the scratch copies of all projects may take. 0 is no limit."""

    max_gb: Count | Annotated[float, Meta(ge=0, le=1_000_000)] = 20


class Storage(Struct, frozen=True):
    """The folder that holds the projects' stores."""

    location: str = msgspec.field(default_factory=lambda: str(home.data_folder()))


class Preferences(Struct, frozen=True):
    """Every setting, by section. A key is the section's name and the field's, joined by a dot."""

    checkpoints: Checkpoints = Checkpoints()
    restore: Restoring = Restoring()
    retention: Retention = Retention()
    conversations: Conversations = Conversations()
    coverage: Coverage = Coverage()
    assistant: Assistant = Assistant()
    godot: Godot = Godot()
    copies: Copies = Copies()
    store: Storage = msgspec.field(default_factory=Storage)

    def as_dict(self) -> dict[str, Value]:
        return _flatten(msgspec.to_builtins(self))

    def stores(self) -> Path:
        """Return the folder in which each project's store is made."""
        return Path(native(self.store.location)).expanduser() / "stores"


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def _nest(values: Mapping[str, object]) -> dict[str, dict[str, object]]:
    sections: dict[str, dict[str, object]] = {}
    for key, value in values.items():
        section, name = key.split(".")
        sections.setdefault(section, {})[name] = value
    return sections


DEFAULTS = Preferences().as_dict()
MACHINE_WIDE = ("conversations.cleanup", "conversations.days", "copies.max_gb", "store.location")
LIMITS = frozenset(  # the keys that decide what cleanup removes
    {"retention.days", "retention.max_checkpoints", "conversations.cleanup", "conversations.days"}
)
_EXPECTED: dict[object, str] = {
    bool: "true or false",
    int: "a whole number from 0 to 1000000",
    str: "text",
    "retention.warn_gb": "a number from 0 to 1000000",
    "copies.max_gb": "a number from 0 to 1000000",
    "assistant.name": f"{', '.join(ASSISTANTS)}, custom or empty",
    "store.location": "a folder's full path",
}


def check_key(key: str) -> None:
    """Raise FlagpostError, with a suggestion, unless there is such a preference."""
    if key not in DEFAULTS:
        close = difflib.get_close_matches(key, DEFAULTS, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(DEFAULTS)}."
        raise FlagpostError(f"There is no preference {key!r}; {hint}")


def _validate(key: str, value: object, *, override: bool = False, strict: bool = True) -> Value:
    """Return the value as its key's type, or raise FlagpostError. `strict=False` converts text."""
    check_key(key)
    if override and key in MACHINE_WIDE:
        raise FlagpostError(f"{key} is for the whole machine, so a project cannot have its own.")
    try:
        result = msgspec.convert(_nest({key: value}), Preferences, strict=strict).as_dict()[key]
    except msgspec.ValidationError:  # reported below, in the user's terms
        result = None
    if isinstance(result, str) and _NOT_TEXT.search(as_unicode(result)):
        result = None
    if key == "assistant.command" and "\xa0" in str(result):  # pasted from a web page
        raise FlagpostError(f"{key} has a no-break space; type a plain one in its place.")
    if key == "godot.consent" and result and not override:
        raise FlagpostError(f"{key} is given for one project at a time, as with `--project`.")
    if result is None or (key == "store.location" and not _is_absolute(str(result))):
        expected = _EXPECTED.get(key) or _EXPECTED[type(DEFAULTS[key])]
        raise FlagpostError(f"{key} must be {expected}, not {value!r}.")
    return result


def check(values: Mapping[str, Value | None], *, override: bool = False) -> None:
    """Raise FlagpostError unless these can all be set, for one project if `override`."""
    for key, value in values.items():
        check_key(key)
        if value is not None:
            _validate(key, value, override=override)


def _is_absolute(folder: str) -> bool:
    return os.path.isabs(os.path.expanduser(native(folder)))


def parse(key: str, text: str) -> Value:
    """Convert and validate a value as typed on a command line."""
    if key == "store.location" and text:
        if not os.path.isabs(text) and _NETWORK_ADDRESS.match(text):
            raise FlagpostError(
                f"{text} is a network address, and a history must be on a local disk; "
                "choose a folder there."
            )
        text = os.path.abspath(os.path.expanduser(text))
    return _validate(key, text, override=key not in MACHINE_WIDE, strict=False)


def _read() -> str:
    file = home.preferences_file()
    try:
        return codec.decode_settings(file.read_bytes(), str(file))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise FlagpostError(f"The preferences in {file} cannot be read: {cause(error)}.") from error


class _Settings(NamedTuple):
    """The values that the file sets, by key: the machine's, and each project's by its root."""

    machine: dict[str, Value]
    projects: dict[str, dict[str, Value]]


def _parse_file(text: str) -> _Settings:
    """Parse and validate the file's text.

    An unknown key is an error: a mistyped `retention.days` must not become the default.
    """
    file = home.preferences_file()

    def values(table: Mapping[str, Any], prefix: str) -> dict[str, Value]:
        found = {}
        for key, value in _flatten(table).items():
            try:
                found[key] = _validate(key, value, override=bool(prefix))
            except FlagpostError as error:
                line = _line_of(text, prefix + key)
                raise FlagpostError(f"{file}, line {line}: {error}") from None
        return found

    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FlagpostError(f"{file} is not valid TOML: {error}; fix or remove it.") from error
    projects = table.pop(_PROJECTS, {})
    if not isinstance(projects, dict) or not all(
        isinstance(project_values, dict) and _is_absolute(root) and not _NOT_TEXT.search(root)
        for root, project_values in projects.items()
    ):
        raise FlagpostError(f"{file}: write a project's table as [projects.'FULL PATH'].")
    overrides = {
        root: values(project_values, f"{_PROJECTS}.{root}.")
        for root, project_values in projects.items()
    }
    return _Settings(values(table, ""), overrides)


def _line_of(text: str, key: str) -> int:
    """Return the number of the line that sets a key.

    TOML parsers keep no positions, so find the shortest beginning that holds the key.
    """
    lines = text.split("\n")
    for count in range(1, len(lines)):
        try:
            if key in _flatten(tomllib.loads("\n".join(lines[:count]) + "\n")):
                return count
        except tomllib.TOMLDecodeError:  # cut inside a value of several lines
            continue
    return len(lines)


def _table_name(projects: Mapping[str, object], root: Path) -> str:
    """Return the name of a project's table, however its path was typed."""
    for name in projects:
        # In a locale of one byte for each letter, a name in UTF-8 reads as other letters.
        for spelling in {native(name), os.fsdecode(name.encode())}:
            if same_folder(os.path.realpath(os.path.expanduser(spelling)), root):
                return name
    return as_unicode(str(root))


def overrides(root: Path) -> dict[str, Value]:
    """Return the values that are set for this project alone."""
    projects = _parse_file(_read()).projects
    return projects.get(_table_name(projects, root), {})


def load(
    root: Path | None = None,
    values: Mapping[str, Value | None] | None = None,
    overrides: Mapping[str, Value | None] | None = None,
) -> Preferences:
    """Read the machine's preferences, with a project's overrides if its root is given.

    With `values` or `overrides`, return them as they would be after that `change`.
    """
    machine, projects = _parse_file(_read())
    project_values = projects.get(_table_name(projects, root), {}) if root else {}
    check(values or {})
    check(overrides or {}, override=True)
    merged = _changed(machine, values or {}) | _changed(project_values, overrides or {})
    return msgspec.convert(_nest(merged), Preferences)


def _changed(table: dict[str, Value], changes: Mapping[str, Value | None]) -> dict[str, Value]:
    return {key: value for key, value in {**table, **changes}.items() if value is not None}


def change(values: Mapping[str, Value | None], root: Path | None = None) -> None:
    """Set all of these keys or none, for the machine or for one project. None removes a key."""
    check(values, override=root is not None)
    if not values:
        return
    with _editing() as table:
        if root:
            projects = table.setdefault(_PROJECTS, {})
            table = projects.setdefault(_table_name(projects, root), {})
        for key, value in values.items():
            section, name = key.split(".")
            table.pop(key, None)  # as one quoted name, which reads the same
            if value is None:
                table.get(section, {}).pop(name, None)
            else:
                text_or_value = as_unicode(value) if isinstance(value, str) else value
                table.setdefault(section, {})[name] = text_or_value


@contextmanager
def _editing() -> Iterator[Any]:
    """Yield the file as a document that keeps its comments, then write it if it is valid."""
    import tomlkit
    from filelock import FileLock

    file = home.preferences_file().resolve()
    try:
        with FileLock(home.private_folder("locks") / "preferences", timeout=10):
            text = _read()
            _parse_file(text)
            document = tomlkit.parse(text)
            yield document
            text = tomlkit.dumps(document)
            _parse_file(text)
            disk.make_folders(file.parent)
            disk.write_atomically(file, text.encode())
    except OSError as error:
        raise FlagpostError(f"{file} cannot be written: {cause(error)}.") from error
