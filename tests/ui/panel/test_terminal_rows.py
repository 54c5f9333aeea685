"""A terminal agent's background job and rewind, in the panel."""

from terminal_session import TerminalSession
from ui_driver import click, dialog, named, texts, until


def test_rewound_turn_is_put_back_from_its_notice(root, home, service, open_panel):
    claude = TerminalSession(service, home)
    job = "<task-notification><summary>The bake completed</summary>"
    for text, after, file in (
        (job, "a", "baked"),
        ("add lava", "b", "lava"),
        ("fish", "b", "fish"),
    ):
        claude.prompt(text, after)
        (root / file).write_text("new")
        claude.finish()
    panel = open_panel()
    until(lambda: "Claude Code was rewound to before “add lava”" in texts(panel))
    assert {"Background job", "The bake completed"} <= set(texts(panel).splitlines())
    click(panel, "Put back…")
    click(dialog(panel), "Undo turn")
    until(lambda: not named(panel, "Put back…") and not (root / "lava").exists())
    assert (root / "fish").exists()
