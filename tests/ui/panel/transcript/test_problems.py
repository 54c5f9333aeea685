import unity_project
from flagpost import api
from flagpost_ui.review.files import FileList
from projects import write
from ui_driver import click, composer, dialog, named, rows, send, texts, until


def test_a_turn_says_what_it_broke_and_offers_the_change_and_a_fix(root, open_panel, service):
    write(root, unity_project.files())
    panel = open_panel()
    harmless = send(panel, "!echo a > Assets/A.txt")
    service.call(api.Send("!echo b > Assets/A.txt; rm Assets/Hero.cs*"))
    until(lambda: "1 new problem" in texts(panel))
    assert "problem" not in texts(harmless)

    panel = open_panel()
    until(lambda: "The script Assets/Hero.cs is missing" in texts(panel))
    click(rows(panel)[-1], "Hero.prefab:6")
    review = dialog(panel)
    assert until(review.findChild(FileList).current).path == "Assets/Hero.cs"
    review.reject()

    composer(panel).setPlainText("And a boss.")
    click(panel, "Ask to fix")
    click(panel, "Ask to fix")
    draft, request = composer(panel).toPlainText().split("\n\n")
    assert draft == "And a boss." and "\n- Assets/Hero.prefab:6: The script" in request

    composer(panel).setPlainText("!make")
    click(panel, "Ask to fix")
    assert composer(panel).toPlainText() == f"{request}\n\n!make"
    click(panel, "1 new problem")
    assert not named(panel, "Hero.prefab:6")
