"""Real agents' interactive screens, used as people use them."""

import threading

import pytest

from agent_screen import AgentScreen
from flagpost import api
from flagpost.changes.authors import origins_along
from flagpost.timeline import messages, snapshots
from model_server import Call
from real_agents import REAL_AGENTS

pytestmark = pytest.mark.slow


@pytest.fixture
def screen(name, model, environment, game, home):
    game.call(api.Setup(name))
    screen = AgentScreen(name, game.root, home, environment)
    try:
        screen.start()
        yield screen
    finally:
        (home / "go").touch()
        screen.close()


def record(game):
    """Reads the catalog and sends no request, so only the service can have noticed anything."""
    catalog = game.local.project.catalog
    return [
        (row.text, row.outcome, sorted(each.path for each in messages.changes(catalog, row.id)))
        for row in messages.select(catalog, "order by position")
    ]


def has_ended(game, count):
    return [outcome for _, outcome, _ in record(game)].count("finished") == count


def held_command(name, home):
    wait = f"until [ -e {home}/go ]; do sleep 0.1; done"
    return REAL_AGENTS[name].shell(f"echo > early.txt; {wait}; echo > late.txt")


def hold_reply(model, text):
    """Returns the events of the model having been asked for this reply, and of letting it go."""
    asked, go, next_step = threading.Event(), threading.Event(), model.next_step

    def held(body):
        if (step := next_step(body)) == text:
            asked.set()
            go.wait(40)
        return step

    model.next_step = held
    return asked, go


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_prompt_that_waits_for_a_turn_gets_only_its_own_changes(name, screen, model, game):
    shell = REAL_AGENTS[name].shell
    asked, go = hold_reply(model, "One.")
    model.play("", shell("echo > a.txt"), "One.", shell("echo > b.txt"), "Two.")
    screen.send("dig a moat")
    screen.until(asked.is_set)
    screen.send("fill it")
    screen.until(lambda: "ueued" in screen.text() and (name == "gemini" or game.log()[0].mentions))
    go.set()
    screen.until(lambda: has_ended(game, 2))
    assert record(game) == [
        ("dig a moat", "finished", ["a.txt"]),
        ("fill it", "finished", ["b.txt"]),
    ]
    assert game.log()[0].mentions == []


@pytest.mark.parametrize("name", ["claude"])
def test_prompt_that_joins_a_turn_and_a_background_job(name, screen, model, game, home):
    model.play("", held_command(name, home), "One.")
    screen.send("dig a moat")
    screen.until((game.root / "early.txt").exists)
    screen.send("make it deep")
    screen.until(lambda: "ueued" in screen.text() and game.log()[0].mentions)
    (home / "go").touch()
    screen.until(lambda: has_ended(game, 1))
    assert record(game) == [("dig a moat", "finished", ["early.txt", "late.txt"])]
    assert game.log()[0].mentions == ["Sent during this turn: “make it deep”"]

    job = {"command": f"until [ -e {home}/baked ]; do sleep 0.1; done", "description": "Bake"}
    start = Call("Bash", job | {"run_in_background": True})
    model.play("", start, "Baking.", REAL_AGENTS[name].shell("echo > c.txt"), "Baked.")
    screen.send("bake the lights")
    screen.until(lambda: has_ended(game, 2))
    (home / "baked").touch()
    screen.until(lambda: has_ended(game, 3))
    text = '[Background job] Background command "Bake" completed (exit code 0)'
    assert record(game)[-1] == (text, "finished", ["c.txt"])
    assert game.log()[-1].flag == "available"


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_escape_frees_the_flags(name, screen, model, game, home):
    model.play("", held_command(name, home))
    screen.send("dig a moat")
    screen.until((game.root / "early.txt").exists)
    assert game.log()[0].flag == "busy"
    screen.press("Escape")
    screen.until(lambda: record(game) == [("dig a moat", "stopped", ["early.txt"])])
    catalog = game.local.project.catalog
    assert origins_along(catalog, snapshots.select(catalog, "order by position"))[-1] == "turn"
    assert game.log()[0].flag == "available"

    asked, go = hold_reply(model, "Never said.")
    model.play("", "Never said.")
    screen.send("think hard")
    screen.until(asked.is_set)
    screen.press("Escape")
    screen.until(lambda: record(game)[1:] == [("think hard", "stopped", [])])
    go.set()


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_rewind_is_shown_and_the_rest_can_be_put_back(name, screen, model, game):
    def turn(count, prompt, file):
        model.play("", REAL_AGENTS[name].shell(f"echo > {file}"), f"Made {file}")
        screen.send(prompt)
        screen.until(lambda: has_ended(game, count) and "esc to" not in screen.text())

    turn(1, "dig a moat", "moat.txt")
    turn(2, "add lava", "lava.txt")
    screen.send("/rewind")
    screen.wait_for("(current)" if name == "claude" else "Stay at current position")
    screen.press("Up")
    screen.enter()
    screen.wait_for("1. Restore conversation" if name == "claude" else "1. Rewind conversation")
    screen.enter()
    screen.until(lambda: "Made lava.txt" not in screen.text() and "1. Re" not in screen.text())
    screen.press("C-u")
    turn(3, "add fish", "fish.txt")

    screen.until(lambda: any(each.kind == "notice" for each in game.log()))
    (notice,) = [each for each in game.log() if each.kind == "notice"]
    assert "was rewound to before “add lava”" in notice.text
    (offer,) = notice.reply
    plan = game.call(api.UndoTurn(offer.id, dry_run=True))
    game.call(api.UndoTurn(offer.id, consent=plan.consent()))
    assert sorted(file.name for file in game.root.glob("*.txt")) == ["fish.txt", "moat.txt"]
