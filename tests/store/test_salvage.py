"""Bad pages of the catalog cost only their rows, and the loss is told in numbers."""

import contextlib
import random
import sqlite3

import pytest

from flagpost import api
from flagpost.base.values import Change
from flagpost.cli.main import run
from flagpost.store.catalog import Catalog
from flagpost.store.salvage import salvage
from flagpost.timeline import messages, snapshots

PAGE, COUNT = 4096, 120
LONG = 60  # this message has overflow pages


def opened(file):
    catalog = Catalog(file)
    catalog.migrate()
    catalog.run("insert or ignore into state values ('mode', 'plan')")
    return contextlib.closing(catalog)


@pytest.fixture
def old(tmp_path):
    """A closed catalog's file. A deleted conversation has left its rows in free pages."""
    with opened(tmp_path / "old.sqlite") as catalog:
        catalog.rows("pragma secure_delete = off")
        with catalog.transaction():
            for n in range(COUNT):
                text = f"{n} " + "word " * (4000 if n == LONG else 300)
                snapshots.add(catalog, f"id{n}", "checkpoint", bytes(32), n, "x" * 80, None, "")
                messages.add(catalog, f"id{n}", "talk", "note", text, n + 0.5, checkpoint=f"id{n}")
                messages.set_changes(catalog, f"id{n}", [Change(f"{n:0200}", "added")])
            for n in range(20):
                messages.add(catalog, f"gone{n}", "deleted", "note", "word " * 300, n)
        catalog.run("delete from conversations where id = 'deleted'")
    return tmp_path / "old.sqlite"


def pages_of(file, table, kind):
    """Return the numbers of a table's pages of one kind, each with how many rows it has."""
    with contextlib.closing(sqlite3.connect(file)) as db:
        sql = "select pageno, ncell from dbstat where name = ? and pagetype = ? order by path"
        try:
            return db.execute(sql, (table, kind)).fetchall()
        except sqlite3.OperationalError:
            pytest.skip("this SQLite has no dbstat")


def ruin(file, pages, data=bytes(PAGE)):
    with file.open("r+b") as stream:
        for page, _ in pages:
            stream.seek((page - 1) * PAGE)
            stream.write(data)


def rows(catalog):
    tables = ("snapshots", "conversations", "messages", "changes")
    return {table: set(catalog.rows(f"select * from {table}")) for table in tables}


def salvaged(old, pages, data=bytes(PAGE)):
    """Ruin pages, and return how many rows each table lost, and how many it was said to."""
    with contextlib.closing(Catalog(old)) as catalog:
        before = rows(catalog)
    ruin(old, pages, data)
    with opened(old.with_name("new.sqlite")) as new:
        said, after = salvage(old, new), rows(new)
    assert all(after[table] <= before[table] for table in before)
    return {table: len(before[table] - after[table]) for table in before}, said


@pytest.mark.parametrize("data", [bytes(PAGE), random.Random(0).randbytes(PAGE)], ids=["0", "any"])
def test_bad_leaves_of_several_tables_cost_only_their_rows(old, data):
    leaves = pages_of(old, "messages", "leaf")
    bad = [leaves[0], leaves[9], leaves[-5]]
    of_snapshots = pages_of(old, "snapshots", "leaf")[1]
    lost, said = salvaged(old, [*bad, of_snapshots], data)
    count = sum(cells for _, cells in bad)
    assert lost == {
        "snapshots": of_snapshots[1],
        "conversations": 0,
        "messages": count,
        "changes": count,
    }
    assert (said["messages"], said["snapshots"]) == (count, of_snapshots[1])


def test_bad_schema_and_interior_pages_cost_no_row(old):
    roots = [pages_of(old, table, "internal")[0] for table in ("messages", "snapshots")]
    lost, _ = salvaged(old, [(1, 0), *roots])
    assert not any(lost.values())


def test_bad_root_of_the_changes_costs_only_the_rows_in_it(old):
    root = pages_of(old, "changes", "internal")[0]
    assert salvaged(old, [root])[0]["changes"] == root[1]


@pytest.mark.parametrize("which", [0, 1, -1])
def test_bad_overflow_page_costs_one_message(old, which):
    lost, said = salvaged(old, [pages_of(old, "messages", "overflow")[which]])
    assert lost["messages"] == said["messages"] == 1


def test_rows_that_are_only_in_the_log_are_kept(old):
    root = pages_of(old, "messages", "internal")[0]
    with contextlib.closing(Catalog(old)) as catalog, opened(old.with_name("new.sqlite")) as new:
        catalog.run("update messages set text = 'newer' where id = 'id7'")
        ruin(old, [root])
        salvage(old, new)
        assert messages.get(new, "id7").text == "newer"


def test_settings_are_kept(old):
    with contextlib.closing(Catalog(old)) as catalog:
        catalog.set("other", 5)
    with opened(old.with_name("new.sqlite")) as new:
        salvage(old, new)
        assert new.get("other") == 5


def test_loss_is_reported_and_snapshots_keep_their_order(game):
    made = [game.checkpoint(f"{n} " + "word " * 300) for n in range(30)]
    file = game.store.catalog_file
    game.restart()
    bad = pages_of(file, "messages", "leaf")[2]
    ruin(file, [bad, pages_of(file, "snapshots", "leaf")[0]])
    (report,) = game.call(api.Verify()).problems
    assert f"Messages kept: {30 - bad[1]}. Lost, at least: messages: {bad[1]}." in report
    assert game.log()[-1].text == report
    assert [each.id for each in snapshots.select(game.store.catalog, "order by position")] == made


def test_the_command_that_rebuilds_the_catalog_says_so_once(game, capsys):
    game.checkpoint()
    file = game.store.catalog_file
    game.restart()
    ruin(file, pages_of(file, "messages", "leaf"))
    for is_told in (True, False):
        assert run(["-C", str(game.root), "--json", "checkpoint"]) == 0
        assert ("Lost, at least: messages: 1." in capsys.readouterr().err) == is_told
