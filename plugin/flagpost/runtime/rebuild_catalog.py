"""Replacing a damaged catalog. The old file is left as it is, beside the new one."""

import contextlib
from pathlib import Path

from msgspec.structs import asdict, replace

from flagpost import disk
from flagpost.base.task import Task
from flagpost.errors import CatalogDamaged
from flagpost.machine import registry
from flagpost.runtime import notices
from flagpost.runtime.access import WAIT_FOR_WRITER
from flagpost.runtime.open_project import Locks, OpenProject
from flagpost.store import ledger, reserve
from flagpost.store.catalog import Catalog
from flagpost.store.packer import Packer
from flagpost.store.salvage import salvage
from flagpost.store.store import Store, catalog_name
from flagpost.timeline import ids, messages, search, snapshots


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
            if reserve.free_space(folder) < reserve.RESERVED_BYTES:
                reserve.release(folder)  # cleanup has to wait for this
            with contextlib.closing(Store(folder, edition)) as store:
                store.catalog.migrate()
                lost = salvage(damaged, store.catalog)
                Packer(store.packs).reconcile()
                orphans, pinned = _recover_snapshots(store)
                lost["messages"] = max(lost["messages"], orphans)
                _report(store, damaged, _losses(store.catalog, lost), pinned, project.clock())
            registry.save(replace(record, catalog=edition))
    project.attach()


def _recover_snapshots(store: Store) -> tuple[int, int]:
    """Put back the ledger's snapshots. Return how many lost their message, and were pinned.

    One whose message is lost is pinned, so that it is in History and retention passes it by. So is
    one whose own row is lost, as it may have been.
    """
    catalog = store.catalog
    position = orphans = pinned = 0
    claimed = set(catalog.column("select checkpoint from messages"))
    with catalog.transaction():
        search.rebuild(catalog)
        for line in ledger.read(store.folder):
            known = snapshots.get(catalog, line.id)
            position = known.position if known else position
            if not store.packs.has(line.manifest):
                continue
            if known:
                sql = "update snapshots set manifest = ? where id = ?"
                catalog.run(sql, line.manifest, line.id)
            else:
                position += 1
                is_taken = catalog.rows("select 1 from snapshots where position = ?", position)
                place = None if is_taken else position
                catalog.insert("snapshots", position=place, **asdict(line))
            is_orphan = line.kind == "checkpoint" and line.id not in claimed
            is_orphan = is_orphan and not (known and known.pinned)
            orphans += is_orphan
            may_have_been_pinned = not known and line.kind in ("checkpoint", "safety")
            if is_orphan or may_have_been_pinned:
                snapshots.pin(catalog, line.id, True)
                pinned += 1
    return orphans, pinned


def _losses(catalog: Catalog, lost: dict[str, int]) -> dict[str, int]:
    """Return how many of each thing are lost, by its name for the user."""
    no_undo = "from messages where kind = 'restore' and id not in (select id from restores)"
    short_lists = (
        "from messages m where added + modified + deleted >"
        " (select count(*) from changes where message = m.id)"
    )

    def count(rows: str) -> int:
        return int(catalog.value(f"select count(*) {rows}"))

    return {
        "messages": lost["messages"],
        "conversations' titles": lost["conversations"],
        "lists of changed files": count(short_lists),
        "records for undoing a restore": max(lost["restores"], count(no_undo)),
    }


def _report(store: Store, damaged: Path, losses: dict[str, int], pinned: int, now: float) -> None:
    """Tell the user of the repair: at once, in `verify` and in the latest conversation."""
    catalog = store.catalog
    text = f"The catalog was damaged, and has been rebuilt from what could be read of {damaged}."
    text += f" Messages kept: {catalog.value('select count(*) from messages'):,}."
    if named := [f"{name}: {number:,}" for name, number in losses.items() if number]:
        text += f" Lost, at least: {'; '.join(named)}."
    else:
        text += " None is known to be lost."
    if pinned:
        text += f" Snapshots that lost their message or record are pinned in History: {pinned:,}."
    catalog.set("repaired", text)
    if conversation := ids.conversation(catalog, None):
        messages.add(catalog, ids.new_id(), conversation, "notice", text, now)
    notices.add_to(catalog, text)
