"""What the commands say about an open editor's documents."""

import contextlib

import pytest

from engine_editor import EngineEditor
from projects import write


@pytest.fixture
def engine(root):
    with contextlib.closing((editor := EngineEditor(root)).server):
        yield editor


def test_status_names_a_stale_document_with_the_way_out(flagpost, engine):
    engine.stale = {"water.gdshader": "Open it again."}
    said = flagpost("status").stdout
    assert all(
        part in said for part in ("Out of date in Engine", "water.gdshader", "Open it again.")
    )
    (editor,) = flagpost.json("status")["editors"]
    assert editor["stale"] == [{"path": "water.gdshader", "reason": "Open it again."}]


def test_log_gives_the_id_that_brings_an_overwritten_file_back(flagpost, root, engine):
    write(root, {"tiles": "only copy"})
    engine.type("level", "typed")
    engine.on_save = {"tiles": "from memory"}
    assert "tiles was changed by a save in Engine" in flagpost("checkpoint").stderr
    snapshot = flagpost("log").stdout.split()[-1].rstrip(".")
    flagpost("restore", snapshot, "--path", "tiles", "--yes")
    assert (root / "tiles").read_text() == "only copy"
