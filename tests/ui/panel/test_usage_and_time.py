"""The assistant's model, context and cost, and the time of a turn."""

import os
import time

import pytest

import ui_driver as ui
from configurable_agent import use_configurable_agent
from flagpost import api
from flagpost_ui.panel.composer.usage import Usage
from flagpost_ui.panel.transcript.turn_time import RunningRemark, duration


@pytest.mark.parametrize(
    ("context", "shown"),
    [
        (None, ""),
        (api.ContextUse(420, 1000), "Context 42%"),
        (api.ContextUse(2000, 1000, 0.5, "EUR"), "Context 100% · 0.50 EUR"),
        (api.ContextUse(5, 0, 1.25, "USD"), "$1.25"),
    ],
)
def test_usage_shows_only_what_is_reported(qtbot, context, shown):
    usage = Usage()
    qtbot.addWidget(usage)
    usage.show()
    usage.show_state(
        api.AssistantState(assistants=[], chosen="", modes=[], mode=None, context=context)
    )
    assert ui.texts(usage).strip() == shown


@pytest.mark.slow
def test_panel_follows_the_agents_model_and_usage(root, open_panel):
    use_configurable_agent()
    panel = open_panel()
    ui.until(lambda: ui.composer(panel).placeholderText().startswith("Ask"))
    ui.send(panel, "use 420 0.31")
    ui.until(lambda: "Context 42% · $0.31" in ui.texts(panel))
    assert "Small" in ui.texts(panel)


def test_running_turn_shows_its_time_after_a_while(qtbot):
    fresh, old = (RunningRemark("Running…", time.time() - ago) for ago in (0, 3700))
    qtbot.addWidget(fresh)
    qtbot.addWidget(old)
    assert (fresh.label.text(), old.label.text()) == ("Running…", "Running… 1 h 1 min")
    assert (duration(42.9), duration(185)) == ("42 s", "3 min 5 s")


@pytest.mark.parametrize(("seen", "seconds"), [(True, 75), (False, None)])
def test_turn_has_a_time_only_if_its_end_was_seen(game, seen, seconds):
    turn = game.call(api.BeginTurn("jump", "test", pid=os.getpid())).id
    game.now += 75
    game.call(api.EndTurn("test", id=turn) if seen else api.Stop())
    assert game.log()[0].seconds == seconds
