"""What is stored of a terminal's session is still understood."""

from flagpost import api

STORED = (
    '[{"conversation":"%s","assistant":"claude","session":"one","transcript":"gone.jsonl",'
    '"read":0,"prompts":[{"message":"%s","anchor":"a","turn":"t"}],"turn":"t","began":1.0,'
    '"interrupted":0,"queued":["fish"]}]'
)


def test_stored_session_still_gives_its_queued_prompt_a_turn(game):
    begun = game.call(api.BeginTurn("moat", "claude", "one"))
    game.store.catalog.set("terminals", (STORED % (begun.conversation, begun.id)).encode())
    game.call(api.EndTurn("claude", "one", turn="t"))
    assert [message.text for message in game.log()] == ["moat", "fish"]


def test_background_job_keeps_the_prefix_by_which_it_is_known(game):
    game.call(api.BeginTurn("<task-notification><summary>Baked</summary>", "claude", "one"))
    assert [(each.kind, each.text) for each in game.log()] == [("prompt", "[Background job] Baked")]
