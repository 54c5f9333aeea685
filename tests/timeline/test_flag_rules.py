"""Deciding flags from given rows and views, and how little that may cost."""

import pytest

from flagpost.base.task import Task
from flagpost.errors import Cancelled, CatalogDamaged, Damaged, FlagpostError
from flagpost.timeline import flags, messages
from projects import write
from restoring import raising
from views import SKIPPED, folder, view

GENERATED_UID = "uid://bcdefghijklm\n"


def checkpoint(writer, message_id, files):
    write(writer.root, files)
    writer.record(writer.scan(), "checkpoint", "", message_id)
    messages.add(writer.catalog, message_id, "talk", "note", "", 0, checkpoint=message_id)


def decide(writer, *, busy=False, scan=None, unsaved=list):
    rows = messages.select(writer.catalog, "order by position")
    scan = scan or (lambda: writer.project.current_view(Task()))
    return flags.decide(writer.store, writer.root, rows, busy=busy, scan=scan, unsaved=unsaved)


def test_busy_hides_no_lasting_reason_and_needs_no_scan(writer):
    catalog = writer.catalog
    checkpoint(writer, "live", {})
    messages.add(catalog, "none", "talk", "prompt", "", 0)
    messages.add(catalog, "expired", "talk", "shell", "", 0, checkpoint="gone")
    messages.add(catalog, "archived", "talk", "note", "", 0)
    messages.add(catalog, "marker", "talk", "restore", "", 0)
    catalog.run("update messages set archived_by = 'marker' where id = 'archived'")
    assert decide(writer, busy=True, scan=raising(AssertionError("scanned"))) == {
        "live": "busy",
        "none": "none",
        "expired": "expired",
        "archived": "archived",
    }


def test_long_conversation_costs_one_scan_and_few_comparisons(writer, monkeypatch):
    for message_id, name in zip("abcde", "12344", strict=True):
        checkpoint(writer, message_id, dict.fromkeys("1234"[int(name) :], "old") | {name: "new"})
    calls, diff = [], flags.diff
    monkeypatch.setattr(flags, "diff", lambda *views: calls.append("diff") or diff(*views))
    found = decide(writer, unsaved=lambda: calls.append("unsaved") or [])
    assert [found[each] for each in "abcde"] == ["available"] * 3 + ["unchanged"] * 2
    assert calls == ["unsaved", "diff", "diff"]


@pytest.mark.parametrize(
    ("path", "now", "older"),
    [
        ("a", {"a": "2"}, view({"a": "2"})),
        ("a", {"a": "2"}, view({"a": SKIPPED})),
        ("a", {"a": "2"}, view({}, ignore=["a"])),
        ("a", {}, view({"a": SKIPPED})),
        ("a", {"a": folder()}, view({"a/cache": SKIPPED})),
        ("a.meta", {"a": "1", "a.meta": "2"}, view({"a": SKIPPED, "a.meta": "1"})),
    ],
    ids=["same", "unreadable", "excluded", "absent", "folder", "sidecar of what is left alone"],
)
def test_path_that_differs_for_one_message_need_not_for_an_older(
    writer, monkeypatch, path, now, older
):
    checkpoint(writer, "older", {"n": "1"})
    checkpoint(writer, "newer", {"n": "2"})
    manifests = writer.catalog.column("select manifest from snapshots order by position")
    views = dict(zip(manifests, [older, view(now | {path: "other"})], strict=True))
    monkeypatch.setattr(writer.store, "view", views.__getitem__)
    assert decide(writer, scan=lambda: view(now)) == {"older": "unchanged", "newer": "available"}


@pytest.mark.parametrize(
    ("then", "now", "flag"), [("", "", "available"), ("a", "", "unchanged"), ("", "a", "unchanged")]
)
def test_unsaved_document_counts_only_if_covered_both_then_and_now(writer, then, now, flag):
    checkpoint(writer, "m", {".flagpostignore": f".flagpostignore\n{then}"})
    write(writer.root, {".flagpostignore": f".flagpostignore\n{now}"})
    assert decide(writer, unsaved=lambda: ["a", ".git/config"]) == {"m": flag}


@pytest.mark.parametrize(
    ("files", "flag"),
    [
        ({"a.gd.uid": GENERATED_UID}, "unchanged"),
        ({"a.gd.uid": GENERATED_UID, "b.gd.uid": "edited"}, "available"),
        ({"a.gd.uid": GENERATED_UID, "z": "new"}, "available"),
    ],
)
def test_sidecars_that_the_engine_made_are_no_change(writer, files, flag):
    checkpoint(writer, "m", {"project.godot": "", "a.gd": "", "b.gd": ""})
    if "b.gd.uid" in files:
        checkpoint(writer, "between", {"b.gd.uid": GENERATED_UID})
    write(writer.root, files)
    assert decide(writer)["m"] == flag


def test_what_cannot_be_compared_can_be_clicked_to_learn_why(writer, monkeypatch):
    checkpoint(writer, "m", {})
    assert decide(writer, scan=raising(FlagpostError("no scan"))) == {"m": "available"}
    monkeypatch.setattr(writer.store, "view", raising(Damaged("no snapshot")))
    assert decide(writer) == {"m": "available"}


def test_cancelling_and_a_damaged_catalog_are_not_taken_for_a_difference(writer, monkeypatch):
    checkpoint(writer, "m", {})
    for error in (Cancelled(), CatalogDamaged(None)):
        with pytest.raises(type(error)):
            decide(writer, scan=raising(error))
    monkeypatch.setattr(writer.store, "view", raising(CatalogDamaged(None)))
    with pytest.raises(CatalogDamaged):
        decide(writer)
