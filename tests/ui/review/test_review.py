import io
import struct
import zlib

import pytest
from PIL import Image
from PySide6.QtCore import QObject, QPoint, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QTreeWidgetItemIterator

import ui_driver as ui
from flagpost import api
from flagpost_ui.review.files import FileList
from flagpost_ui.review.previews.image import ImagePair
from projects import tree, write

SCENE = (
    '[gd_scene]\n\n[node name="Level" type="Node"]\n\n[node name="Player" parent="."]\nspeed = {}\n'
)
TWO_FIELDS = '[gd_scene format=3]\n\n[node name="Level" type="Node"]\nspeed = {0}\njump = {0}\n'
SCRIPT = "speed = {}\n\n\njump = {}\n"
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">
<rect width="{}" height="1"/></svg>"""


def picture(kind, dots, **options):
    image, data = Image.new("RGB" if kind == "JPEG" else "RGBA", (8, 8), "teal"), io.BytesIO()
    for x in range(dots):
        image.putpixel((x, 0), (255, 0, 0, 255))
    image.save(data, kind, **options)
    return data.getvalue()


def turn(service, change):
    begun = service.call(api.BeginTurn("make it better", "test"))
    change()
    service.call(api.EndTurn("test", id=begun.id))


def rows_of(view):
    model = view.model()
    columns = range(model.columnCount())
    return [tuple(model.index(r, c).data() for c in columns) for r in range(model.rowCount())]


def open_review(panel):
    ui.click(panel, "Review")
    review = ui.dialog(panel)
    ui.until(lambda: rows_of(review.findChild(FileList)))
    return review


def pick(review, name):
    files = review.findChild(FileList)
    files.selectRow(next(n for n, row in enumerate(rows_of(files)) if row[0].startswith(name)))


def shown(review, name):
    return ui.until(lambda: ui.named(review, name))[0]


def test_turn_is_reviewed_as_text_scene_and_move_and_one_file_is_reverted(
    root, service, open_panel
):
    write(root, {"a.gd": "speed = 200\n", "a.tscn": SCENE.format(200)})
    write(root, {"old/hit.wav": b"\0hit", "old/hit.wav.import": "uid"})

    def change():
        write(root, {"a.gd": "speed = 350\n", "a.tscn": SCENE.format(350)})
        (root / "old").rename(root / "new")

    turn(service, change)
    write(root, {"mine.txt": "hello"})
    panel = open_panel()
    review = open_review(panel)
    files = review.findChild(FileList)
    assert rows_of(files) == [
        ("Project folder", None),
        ("a.gd", "turn"),
        ("a.tscn", "turn"),
        ("new", None),
        ("hit.wav +.import", "turn"),
    ]
    lines = shown(review, "Changed lines")
    assert rows_of(lines) == [("−speed = 200", "+speed = 350")]
    ui.click(review, "Unified")
    assert rows_of(lines) == [("−speed = 200",), ("+speed = 350",)]
    assert not lines.grab().isNull()

    pick(review, "a.tscn")
    items = [each.value() for each in QTreeWidgetItemIterator(shown(review, "Changed objects"))]
    assert [(i.text(0), i.text(1)) for i in items][1:] == [("Player", ""), ("speed", "200 → 350")]

    to = shown(review, "To")
    to.setCurrentIndex(0)
    to.activated.emit(0)
    ui.until(lambda: ("mine.txt", "you") in rows_of(files))
    QTest.keyClicks(shown(review, "Filter"), "HIT")
    ui.until(lambda: len(rows_of(files)) == 2)
    ui.click(review, "Revert selected")
    ui.until(lambda: "Revert these files" in ui.texts(panel))
    ui.click(ui.dialog(panel), "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)
    assert set(tree(root)) == {
        "a.gd",
        "a.tscn",
        "mine.txt",
        "old",
        "old/hit.wav",
        "old/hit.wav.import",
    }
    assert len(ui.rows(panel)) == 1


def test_images_of_every_kind_and_bad_ones(root, service, open_panel):
    kinds = {"png": "PNG", "jpg": "JPEG", "webp": "WEBP", "tga": "TGA"}

    def images(dots):
        options = {"lossless": True, "rle": True}
        made = {f"a.{end}": picture(kind, dots, **options) for end, kind in kinds.items()}
        return made | {"a.svg": SVG.format(dots)}

    header = b"IHDR" + struct.pack(">IIBBBBB", 90_000, 90_000, 8, 6, 0, 0, 0)
    sound = picture("PNG", 1)
    absurd = sound[:12] + header + struct.pack(">I", zlib.crc32(header)) + sound[33:]
    write(root, images(1))
    turn(service, lambda: write(root, images(4) | {"cut.png": sound[:50], "huge.png": absurd}))
    review = open_review(open_panel())
    for name in images(1):
        pick(review, name)
        ui.until(lambda: "After: 8 × 8" in ui.texts(review))
        assert name == "a.jpg" or "3 pixels differ" in ui.texts(review)
    pair = ui.visible(review, ImagePair)[0]
    zoom = pair.views[1].zoom
    ui.click(review, "Zoom out")
    assert pair.views[0].zoom == pair.views[1].zoom < zoom
    ui.click(review, "Changed pixels")
    assert pair.overlay.isVisible()
    assert [bool(pair.overlay.pixmap().toImage().pixelColor(x, 0).alpha()) for x in (0, 1)] == [
        False,
        True,
    ]
    for name, words in (("cut.png", "damaged"), ("huge.png", "too large")):
        pick(review, name)
        ui.until(lambda words=words: words in ui.texts(review))


@pytest.fixture
def launched():
    class Desktop(QObject):
        @Slot(QUrl)
        def launch(self, url):
            files.append(url.toLocalFile())

    files, desktop = [], Desktop()
    QDesktopServices.setUrlHandler("file", desktop, "launch")
    yield files
    QDesktopServices.unsetUrlHandler("file")


def test_archived_turn_is_read_only_and_never_launches_a_program(
    root, service, open_panel, launched
):
    turn(service, lambda: write(root, {"a.wav": b"RIFF\0", "b.exe": b"MZ\0"}))
    service.call(api.Restore(service.call(api.Log()).messages[0].id))
    panel = open_panel()
    ui.click(panel, "1 archived message")
    review = open_review(panel)
    ui.click(review, "Open after")
    with open(ui.until(lambda: launched)[0], "rb") as copy:
        assert copy.read() == b"RIFF\0"
    pick(review, "b.exe")
    ui.click(review, "Open after")
    ui.until(lambda: "might run as a program" in ui.texts(review))
    assert len(launched) == 1
    assert not ui.named(review, "Revert selected", QAbstractButton)[0].isEnabled()


def test_confirmation_has_thumbnails_a_review_and_keeps_edits(root, service, open_panel):
    write(root, {"code": "1\n2\n3\n", "clash": "1\n", "a.png": picture("PNG", 1)})
    turn(
        service,
        lambda: write(root, {"code": "T\n2\n3\n", "clash": "T\n", "a.png": picture("PNG", 4)}),
    )
    write(root, {"code": "T\n2\nmine\n", "clash": "mine\n"})
    panel = open_panel()
    confirmation = ui.click_flag(panel, ui.until(lambda: ui.rows(panel))[0])
    assert all(shown(confirmation, "a.png, now and after the restore").images)
    ui.click(confirmation, "Review")
    files = ui.until(lambda: ui.visible(panel, FileList))[0]
    ui.until(lambda: ("code", "both") in rows_of(files))
    ui.click(files.window(), "Close")

    ui.click(confirmation, "Keep my edits")
    assert rows_of(shown(confirmation, "Conflicts")) == [
        ("clash", "As now, turns' changes too", "The file as it was")
    ]
    assert not ui.named(confirmation, "Restore", QAbstractButton)[0].isEnabled()
    assert "during a turn count as the turn's" in ui.texts(confirmation)
    ui.click(confirmation, "All mine")
    ui.click(confirmation, "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)
    contents = [(root / name).read_bytes() for name in ("code", "clash", "a.png")]
    assert contents == [b"1\n2\nmine\n", b"mine\n", picture("PNG", 1)]


def test_history_opens_the_review(root, service, open_panel):
    service.call(api.Checkpoint("kept", pin=True))
    write(root, {"later": ""})
    panel = open_panel()
    panel.show_history()
    ui.click(ui.dialog(panel), "Review")
    files = ui.until(lambda: ui.visible(panel, FileList))[0]
    assert ui.until(lambda: rows_of(files))[1] == ("later", "you")


def test_a_diff_is_read_and_copied_by_keyboard(root, service, open_panel):
    same = "".join(f"{number}\n" for number in range(20))
    write(root, {"a.txt": same + "old\n"})
    turn(service, lambda: write(root, {"a.txt": same + "new" * 99 + "\n", "b.txt": "one\n"}))
    review = open_review(open_panel())
    lines = shown(review, "Changed lines")
    ui.until(review.findChild(FileList).hasFocus)
    ui.press(Qt.Key.Key_Return, Qt.Key.Key_Right, Qt.Key.Key_Right)
    assert lines.hasFocus() and shown(review, "Scroll sideways").value() > 0
    ui.press(Qt.Key.Key_A, Qt.Key.Key_C, modifier=Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().split() == ["17", "18", "19", "old", "new" * 99]

    pick(review, "b.txt")
    ui.until(lambda: rows_of(lines) == [("+one",)])
    assert not ui.named(review, "Scroll sideways") and not ui.named(review, "Unified")


def test_as_text_keeps_the_focus(root, service, open_panel):
    write(root, {"a.tscn": SCENE.format(200)})
    turn(service, lambda: write(root, {"a.tscn": SCENE.format(350)}))
    review = open_review(open_panel())
    box = shown(review, "As text")
    ui.until(lambda: box.hasFocus() or ui.press(Qt.Key.Key_Tab))
    ui.press(Qt.Key.Key_Space)
    shown(review, "Changed lines")
    assert box.hasFocus()


def click_button_on(view, row):
    middle = view.visualRect(view.model().index(row, 0)).center().y()
    place = QPoint(view.viewport().width() - 20, middle)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_picks_by_mouse_and_keyboard_make_one_restore_with_a_conflict(root, service, open_panel):
    write(root, {"a.gd": SCRIPT.format(1, 1), "a.tscn": TWO_FIELDS.format(1)})
    turn(
        service, lambda: write(root, {"a.gd": SCRIPT.format(2, 2), "a.tscn": TWO_FIELDS.format(2)})
    )
    write(root, {"a.tscn": TWO_FIELDS.format(3)})
    panel = open_panel()
    review = open_review(panel)
    lines = shown(review, "Changed lines")
    assert not ui.named(review, "Revert picked")
    click_button_on(lines, 0)
    ui.click(review, "Clear picks")
    assert ui.named(review, "Revert selected")
    click_button_on(lines, 3)

    pick(review, "a.tscn")
    objects = shown(review, "Changed objects")
    objects.setFocus()
    ui.until(objects.hasFocus)
    ui.press(Qt.Key.Key_Home, Qt.Key.Key_Down, Qt.Key.Key_Space)
    assert "Picked in a.gd" in ui.texts(review)
    ui.click(review, "Revert picked")

    ui.until(lambda: "Revert the picked changes" in ui.texts(panel))
    confirmation = ui.dialog(panel)
    assert not ui.named(confirmation, "Keep my edits")
    assert rows_of(shown(confirmation, "Conflicts"))[1:] == [("Level: speed", "3", "1")]
    ui.click(confirmation, "All reverted")
    ui.click(confirmation, "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)
    assert (root / "a.gd").read_text() == SCRIPT.format(2, 1)
    assert (root / "a.tscn").read_text() == TWO_FIELDS.format(3).replace("speed = 3", "speed = 1")
