import ui_driver as ui
from flagpost import api
from flagpost_ui.client.consent import ConsentDialog
from projects import write
from stand_in_painter import Painter, scene


def turn(service, root, files):
    begun = service.call(api.BeginTurn("move it", "test"))
    write(root, files)
    service.call(api.EndTurn("test", id=begun.id))


def test_review_offers_pictures_and_after_consent_a_turn_gets_a_thumbnail(
    root, tmp_path, service, open_panel
):
    painter = Painter(tmp_path / "painter")
    write(root, {"project.godot": "config_version=5\n", "b.tscn": scene(3)})
    turn(service, root, {"b.tscn": scene(2)})
    panel = open_panel()
    ui.click(panel, "Review")
    review = ui.dialog(panel)
    ui.click(review, "See the scene before and after…")
    consent = ui.until(lambda: ui.visible(review, ConsentDialog))[0]
    assert painter.runs() == []
    ui.named(consent, "Godot")[0].setText(painter.program)
    ui.click(consent, "Allow")
    ui.until(lambda: "144 pixels differ" in ui.texts(review))
    assert ui.named(review, "Changed objects")
    ui.click(review, "Close")

    turn(service, root, {"a.gd": "", "c.tscn": scene(1)})
    ui.click(panel, "See c.tscn before and after")
    ui.until(lambda: "Before: no such file" in ui.texts(review))
    assert "After: 16 × 9" in ui.texts(review)
