"""Protection that has lapsed: hooks that cannot run, a missing add-on, a history left behind.

The catalog remembers what was seen set up, so that its absence is noticed whether or not snapshots
cover its files. It also remembers what was told, so that each lapse is mentioned once.
"""

from collections.abc import Iterable
from pathlib import Path

from flagpost.base import codec
from flagpost.base.paths import ROOT, printable, shell_quote
from flagpost.machine import registry
from flagpost.machine.registry import Record
from flagpost.runtime import engines
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.setup.targets import ADD_ONS, HOOKS
from flagpost.store.catalog import Catalog
from flagpost.store.trees import Layer
from flagpost.workspace.engines import engine_folders

_SET_UP, _TOLD = "set up", "lapses told"
_PROJECT_ADD_ONS = ("godot", "unity")  # Blender's is in the user's own folders


def _recall(catalog: Catalog, key: str) -> list[str]:
    return codec.loads_or(catalog.get(key), list[str], [])


def _remember(catalog: Catalog, key: str, values: Iterable[str]) -> None:
    if (wanted := sorted(set(values))) != _recall(catalog, key):
        catalog.set(key, codec.dumps(wanted))


def _installed(root: Path, layers: Iterable[Layer]) -> dict[str, bool]:
    """Return whether each hook, and the add-on of each of the project's engines, is set up.

    A key is a target's name, a colon and its folder.
    """
    folders = engine_folders(layers)
    found = {f"{name}:{ROOT}": hooks.is_mentioned(root) for name, hooks in HOOKS.items()}
    for name in _PROJECT_ADD_ONS:
        for folder in folders.get(ADD_ONS[name].title, []):
            found[f"{name}:{folder}"] = engines.is_installed(ADD_ONS[name], root / folder)
    return found


def _ways_out(name: str) -> str:
    return f"Run `flagpost setup {name}`, or `flagpost setup {name} --remove` if that was meant."


def hook_problem(project: OpenProject, name: str) -> str | None:
    """Say why an assistant's hooks take no checkpoints, if they are or were set up."""
    hooks = HOOKS[name]
    if hooks.is_mentioned(project.root):
        return hooks.problem(project.root)
    if f"{name}:{ROOT}" not in _recall(project.catalog, _SET_UP):
        return None
    return (
        f"Flagpost's hooks are gone from {hooks.settings}, so prompts to {hooks.title} in a "
        f"terminal will get no checkpoint. {_ways_out(name)}"
    )


def _missing_add_ons(catalog: Catalog, installed: dict[str, bool]) -> list[str]:
    gone = [key.partition(":") for key in _recall(catalog, _SET_UP) if installed.get(key) is False]
    return [
        f"Flagpost's {ADD_ONS[name].title} add-on was removed or turned off"
        f"{f' in {printable(folder)}' if folder else ''}, so that editor will not save before a "
        f"checkpoint or reload after a restore. {_ways_out(name)}"
        for name, _, folder in gone
        if name in ADD_ONS
    ]


def offer(record: Record, root: Path) -> str:
    """Say how to bring a history to the folder whose it may be."""
    command = f"flagpost relink {shell_quote(record.root)} -C {shell_quote(str(root))}"
    return printable(
        f"The history of {record.root} may be this project's. To bring it here, run `{command}`."
    )


def _histories_on_offer(project: OpenProject) -> list[str]:
    """Offer the histories that may be this folder's, until they are relinked or forgotten."""
    records = map(registry.read, project.record.offered if project.record else ())
    return [
        offer(record, project.root)
        for record in records
        if record and record.root and registry.has_moved_away(record, project.root)
    ]


def _lapses(project: OpenProject, installed: dict[str, bool]) -> list[str]:
    return [
        *filter(None, (hook_problem(project, name) for name in HOOKS)),
        *_missing_add_ons(project.catalog, installed),
        *_histories_on_offer(project),
    ]


def current(project: OpenProject, layers: Iterable[Layer]) -> list[str]:
    """Return a sentence for each lapse that lasts, with its way out."""
    return _lapses(project, _installed(project.root, layers))


def take_new(writer: Writer, layers: Iterable[Layer]) -> list[str]:
    """Note what is set up now, and return the lapses that the user has not been told of."""
    catalog, record = writer.catalog, writer.project.record
    installed = _installed(writer.root, layers)
    _remember(catalog, _SET_UP, [*_recall(catalog, _SET_UP), *filter(installed.get, installed)])
    sentences = _lapses(writer.project, installed)
    sentences += filter(None, (hooks.advice(writer.root) for hooks in HOOKS.values()))
    if record and record.followed:
        sentences.append(
            f"This project was {printable(record.followed)} before, and its history was relinked."
        )
    told = _recall(catalog, _TOLD)
    _remember(catalog, _TOLD, sentences)
    return [sentence for sentence in sentences if sentence not in told]


def stop_expecting(writer: Writer, name: str) -> None:
    """Record that the user has removed a target on purpose."""
    keys = _recall(writer.catalog, _SET_UP)
    _remember(writer.catalog, _SET_UP, (key for key in keys if not key.startswith(f"{name}:")))
