import miniaudio
import pytest
from PySide6.QtWidgets import QAbstractButton

import small_assets as assets
import ui_driver as ui
from flagpost import api
from flagpost_ui.review.previews.facts import Facts
from flagpost_ui.review.previews.picture import PictureView
from flagpost_ui.review.previews.sound import SoundView
from projects import write

pytestmark = pytest.mark.slow


@pytest.fixture
def review_of(root, service, open_panel):
    def review_of(before, after):
        write(root, before)
        begun = service.call(api.BeginTurn("change the assets", "test"))
        write(root, after)
        service.call(api.EndTurn("test", id=begun.id))
        panel = open_panel()
        ui.click(panel, "Review")
        return ui.dialog(panel)

    return review_of


@pytest.fixture
def speaker(monkeypatch):
    """Stands in for the sound card, and lists the feed of each device that is open."""
    feeds = []

    class Device:
        def __init__(self, **_layout):
            self.start, self.close = feeds.append, feeds.pop

    monkeypatch.setattr(miniaudio, "PlaybackDevice", Device)
    return feeds


def changed_facts(review):
    table = ui.until(lambda: ui.visible(review, Facts))[0]
    rows = map(table.topLevelItem, range(table.topLevelItemCount()))
    return {row.text(0): (row.text(1), row.text(2)) for row in rows if row.font(0).bold()}


def test_each_side_of_a_sound_plays_until_the_review_closes(review_of, speaker):
    before, after = assets.wav(20), assets.wav(30, 0.25)
    review = review_of({"a.wav": before}, {"a.wav": after})
    assert changed_facts(review) == {
        "Length": ("0:20.000", "0:30.000"),
        "Peak": ("-6.0 dB", "-12.0 dB"),
    }
    assert [view.waveform.seconds for view in review.findChild(SoundView).waveforms] == [20, 30]
    for button, sound in ("Play before", before), ("Play after", after):
        ui.click(review, button)
        assert [feed.send(100) for feed in speaker] == [sound[44:244]]
    assert not review.grab().isNull()
    ui.click(review, "Close")
    assert not speaker


def test_sound_stops_at_its_end_and_a_damaged_side_says_so(review_of, speaker):
    review = review_of({"a.wav": b"RIFF\0"}, {"a.wav": assets.wav(0.1)})
    ui.click(review, "Play after")
    assert speaker
    ui.until(lambda: not speaker)
    assert "Before: This file is damaged" in ui.texts(review)
    assert not ui.named(review, "Play before", QAbstractButton)


def test_missing_sound_device_is_named(review_of, monkeypatch):
    def refuse(**_layout):
        raise miniaudio.MiniaudioError("failed to init device")

    monkeypatch.setattr(miniaudio, "PlaybackDevice", refuse)
    review = review_of({"a.wav": assets.wav(0.1)}, {"a.wav": assets.wav(0.2)})
    ui.click(review, "Play after")
    assert "no sound device" in ui.texts(review)


def test_mesh_that_grew_looks_larger_and_is_also_text(review_of):
    review = review_of(
        {"a.obj": assets.obj(1)}, {"a.obj": assets.obj(2).replace("1 2 3 4", "2 3 4")}
    )
    assert changed_facts(review) == {
        "Size": ("1 × 1 × 0", "2 × 2 × 0"),
        "Triangles": ("2", "1"),
        "Vertices": ("4", "3"),
    }
    views = review.findChild(PictureView).images.views
    before, after = (view.item.pixmap().toImage() for view in views)
    assert before.pixel(400, 240) == before.pixel(0, 0) != after.pixel(400, 240)
    ui.click(review, "From behind")
    assert views[1].item.pixmap().toImage() != after
    ui.click(review, "As text")
    assert ui.until(lambda: ui.named(review, "Changed lines"))
