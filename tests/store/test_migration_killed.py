"""A process that dies while it takes a history from format 1 to format 2."""

import contextlib
import itertools
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from flagpost.store.store import Store

FORMAT_1 = Path(__file__).parents[1] / "released" / "format_1.zip"
DIE_BEFORE_A_STATEMENT = """
import itertools, os, pathlib, sys
from flagpost.store.store import Store

store, counter = Store(pathlib.Path(sys.argv[1])), itertools.count()
fatal = int(sys.argv[2])
store.catalog._connection.set_trace_callback(lambda _: next(counter) == fatal and os._exit(9))
store.migrate()
os._exit(0)
"""


def unpack(folder):
    with zipfile.ZipFile(FORMAT_1) as fixture:
        fixture.extractall(folder)
    return next(folder.glob("stores/*"))


def content(store):
    digests = store.catalog.column("select digest from objects")
    rows = [store.catalog.rows(f"select * from {table}") for table in ("snapshots", "messages")]
    return {digest: store.packs.get(digest) for digest in digests}, rows


@pytest.mark.slow
def test_death_before_any_statement_of_the_migration_loses_nothing(tmp_path):
    with contextlib.closing(Store(unpack(tmp_path / "whole"))) as store:
        expected = content(store)
    for fatal in itertools.count():
        folder = unpack(tmp_path / str(fatal))
        code = subprocess.call([sys.executable, "-c", DIE_BEFORE_A_STATEMENT, folder, str(fatal)])
        assert code in (0, 9)
        with contextlib.closing(Store(folder)) as store:
            assert code or not store.catalog.needs_migration
            store.migrate()
            store.catalog.check()
            assert content(store) == expected
        if not code:
            break
    assert fatal > 3
