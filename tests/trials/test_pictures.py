import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from flagpost import api
from flagpost.errors import Cancelled, FlagpostError
from flagpost.trials import copies, drawing, pictures
from projects import eventually
from stand_in_painter import Painter, scene


@pytest.fixture
def painter(game, tmp_path):
    painter = Painter(tmp_path / "painter")
    game.write({"project.godot": "config_version=5\n", "a.tscn": scene(2), "a.gd": "extends Node"})
    game.checkpoint()
    game.call(api.AllowGodot(painter.program))
    return painter


def turn(game, files):
    begun = game.call(api.BeginTurn("change it", "test"))
    game.write(files)
    game.call(api.EndTurn("test", id=begun.id))
    return api.Span(begun.id, turn=True)


def seen(game, span, path="a.tscn", moved_from=None):
    drawn = game.call(api.DrawScene(span, path, moved_from))
    return [each.reason or Path(each.file).read_bytes() for each in (drawn.old, drawn.new)]


def png(painter, size):
    return Path(painter.program).with_name(f"{size}.png").read_bytes()


def test_scene_that_grew_is_drawn_again_in_the_larger_frame_and_then_cached(game, painter):
    span = turn(game, {"a.tscn": scene(3)})
    before = game.tree()
    assert seen(game, span) == seen(game, span) == [png(painter, 2), png(painter, 3)]
    assert painter.runs() == ["import", "2", "3", "2"]
    assert game.tree() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "imports"),
    [
        ({"a.gd": "extends Node\nvar speed"}, 1),
        ({"a.gd": "class_name Hero\nextends Node"}, 2),
        ({"a.tscn": scene(1).replace("format=3", 'format=3 uid="uid://b"')}, 2),
        ({"project.godot": "config_version=5\n\n"}, 2),
        ({"new.png": "pixels"}, 2),
    ],
)
def test_second_side_is_imported_only_if_it_needs_to_be(game, painter, edit, imports):
    span = turn(game, {"a.tscn": scene(1), **edit})
    assert seen(game, span) == [png(painter, 2), png(painter, 1)]
    assert painter.runs().count("import") == imports


def test_disk_is_drawn_as_it_is_now_and_a_moved_scene_under_both_names(game, painter):
    span = api.Span(game.checkpoint())
    (game.root / "a.tscn").unlink()
    game.write({"b é.tscn": scene(1)})
    assert seen(game, span, "b é.tscn", "a.tscn") == [png(painter, 2), png(painter, 1)]


@pytest.mark.slow
def test_extracting_a_file_leaves_day_old_pictures_alone(game, painter):
    span = turn(game, {"b.tscn": scene(1)})
    picture = Path(game.call(api.DrawScene(span, "b.tscn")).new.file)
    os.utime(picture.parents[1], (0, 0))
    game.call(api.Extract(span, "new", "b.tscn"))
    assert picture.exists()


def test_nothing_runs_without_consent(game, tmp_path):
    game.write({"project.godot": "", "a.tscn": scene(1)})
    span = turn(game, {"a.tscn": scene(2)})
    assert game.call(api.TurnThumbnail(span, ["a.tscn"])) == api.Thumbnail()
    with pytest.raises(FlagpostError, match="needs your consent"):
        seen(game, span)


def test_godot_3_gets_a_sentence_and_is_not_started(game, painter):
    span = turn(game, {"old/project.godot": "config_version=4\n", "old/b.tscn": scene(1)})
    assert seen(game, span, "old/b.tscn") == ["no such file", "only Godot 4 scenes can be drawn"]
    assert painter.runs() == []


@pytest.mark.slow
def test_failed_run_names_its_cause_and_is_not_cached(game, painter, monkeypatch):
    span = turn(game, {"b.tscn": scene("crash"), "c.tscn": scene("hang")})
    for _ in range(2):
        with pytest.raises(FlagpostError, match=r"without drawing the scene: No display\.$"):
            seen(game, span, "b.tscn")
    monkeypatch.setattr(drawing, "SECONDS", 0.2)
    with pytest.raises(FlagpostError, match="did not draw the scene in"):
        seen(game, span, "c.tscn")


@pytest.mark.slow
def test_next_turn_does_not_wait_for_a_picture_which_can_be_cancelled(game, painter):
    span, cancel = turn(game, {"b.tscn": scene("hang")}), threading.Event()
    with ThreadPoolExecutor() as pool:
        drawn = pool.submit(game.call, api.DrawScene(span, "b.tscn"), None, cancel)
        eventually(lambda: "hang" in painter.runs())
        turn(game, {"b.tscn": scene(1)})
        assert not drawn.done()
        cancel.set()
        assert isinstance(drawn.exception(), Cancelled)


@pytest.mark.slow
def test_thumbnail_passes_over_an_empty_scene_and_draws_no_old_turn(game, painter):
    old = turn(game, {"b.tscn": scene(1)})
    game.now += 3600
    assert game.call(api.TurnThumbnail(old, ["b.tscn"])) == api.Thumbnail()
    assert painter.runs() == []
    seen(game, old, "b.tscn")
    assert game.call(api.TurnThumbnail(old, ["b.tscn"])).path == "b.tscn"
    new = turn(game, {"c.tscn": scene("empty"), "d.tscn": scene(3)})
    thumbnail = game.call(api.TurnThumbnail(new, ["c.tscn", "d.tscn"]))
    with Image.open(thumbnail.file) as image:
        assert (thumbnail.path, image.getpixel((0, 0))) == ("d.tscn", (3, 0, 0))


@pytest.mark.slow
def test_pictures_are_safe_to_lose_bounded_and_removed_with_the_copies(game, painter, monkeypatch):
    span = turn(game, {"b.tscn": scene(1), "c.tscn": scene(3)})
    first = Path(game.call(api.DrawScene(span, "b.tscn")).new.file)
    first.unlink()
    assert seen(game, span, "b.tscn")[1] == png(painter, 1)
    monkeypatch.setattr(pictures, "MOST_BYTES", 1)
    second = Path(game.call(api.DrawScene(span, "c.tscn")).new.file)
    assert (first.exists(), second.exists()) == (False, True)
    copies.remove()
    assert not second.exists()
