"""Replacing a damaged catalog. The old file is left as it is, beside the new one."""

import contextlib
from pathlib import Path

from msgspec.structs import replace

from flagpost import disk
from flagpost.base.task import Task
from flagpost.errors import CatalogDamaged
from flagpost.machine import registry
from flagpost.runtime.access import WAIT_FOR_WRITER
from flagpost.runtime.open_project import Locks, OpenProject
from flagpost.store import ledger
from flagpost.store.packer import Packer
from flagpost.store.salvage import salvage
from flagpost.store.store import Store, catalog_name
from flagpost.timeline import ids, messages, search


def rebuild_catalog(project: OpenProject, damage: CatalogDamaged, task: Task) -> None:
    """Build a new catalog from the damaged one's readable rows, the packs and the ledger."""
    if (record := registry.find(project.root)) is None:
        return
    with Locks.of(record.id).writer.held("the catalog is being rebuilt", task, WAIT_FOR_WRITER):
        record = registry.read(record.id) or record
        folder, edition = Path(record.store), record.catalog + 1
        damaged = folder / catalog_name(record.catalog)
        if damage.file == damaged:  # else another process has rebuilt it
            task.begin("verifying")
            for unfinished in folder.glob(f"{catalog_name(edition)}*"):
                disk.remove(unfinished)
            with contextlib.closing(Store(folder, edition)) as store:
                store.catalog.migrate()
                salvage(damaged, store.catalog)
                Packer(store.packs).reconcile()
                _report(store, damaged, _recover_snapshots(store), project.clock())
            registry.save(replace(record, catalog=edition))
    project.attach()


def _recover_snapshots(store: Store) -> int:
    """Add the ledger's snapshots, and return how many had to be pinned.

    One whose message is lost is pinned, so that it is in History and retention passes it by.
    """
    catalog, pinned = store.catalog, 0
    lines = ledger.read(store.folder)
    with catalog.transaction():
        search.rebuild(catalog)
        for line in lines:
            if not store.packs.has(line.manifest):
                continue
            catalog.run(
                "insert into snapshots (id, kind, manifest, created, label) values (?, ?, ?, ?, ?)"
                " on conflict (id) do update set manifest = excluded.manifest",
                *(line.id, line.kind, line.manifest, line.created, line.label),
            )
            if line.kind == "checkpoint" and not messages.get(catalog, line.id):
                catalog.run("update snapshots set pinned = 1 where id = ?", line.id)
                pinned += 1
    return pinned


def _report(store: Store, damaged: Path, pinned: int, now: float) -> None:
    """Tell the user of the repair, in `verify` and in the latest conversation."""
    text = f"The catalog was damaged, and has been rebuilt from what could be read of {damaged}."
    if pinned:
        text += f" Checkpoints whose message was lost are pinned in History: {pinned}."
    store.catalog.set("repaired", text)
    if conversation := ids.conversation(store.catalog, None):
        messages.add(store.catalog, ids.new_id(), conversation, "notice", text, now)
