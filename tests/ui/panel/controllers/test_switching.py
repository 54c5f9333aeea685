"""Which conversation is shown, and what happens in the others."""

import pytest

import ui_driver as ui
from flagpost import api
from scripted_agent import use_scripted_agent


def test_a_question_in_another_conversation_is_pointed_to(root, open_panel):
    use_scripted_agent()
    panel = open_panel()
    ui.submit(panel, "ask a.gd")
    ui.until(lambda: ui.named(panel, "Allow"))
    assert not ui.named(panel, "Turn in another conversation")
    panel.new_conversation()
    ui.until(lambda: "waiting for your answer in “ask a.gd”" in ui.texts(panel))
    ui.click(panel, "Show the question")
    ui.click(panel, "Allow")
    ui.until(lambda: not panel.busy)
    assert (root / "a.gd").exists() and not ui.named(panel, "Turn in another conversation")


@pytest.mark.slow
def test_reopens_on_the_conversation_that_was_read_unless_it_is_gone(open_panel, service):
    def shown(panel):
        return [row.message.text for row in ui.until(lambda: ui.rows(panel))]

    read = service.call(api.Checkpoint("read", "new"))
    assert shown(open_panel()) == ["read"]
    service.call(api.Checkpoint("later", "new"))
    assert shown(open_panel()) == ["read"]
    service.call(api.DeleteConversation(read.conversation))
    assert shown(open_panel()) == ["later"]
