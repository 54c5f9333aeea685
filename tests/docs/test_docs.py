import re
from pathlib import Path

import click

from flagpost.cli.main import COMMANDS, flagpost
from flagpost.machine import preferences

DOCS = Path(__file__).parents[2] / "docs"


def test_python_examples_run(root):
    page = (DOCS / "python-api.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {"root": root})


def test_every_command_and_flag_is_documented():
    page, context = (DOCS / "command-line.md").read_text(encoding="utf-8"), click.Context(flagpost)
    commands = [(name, flagpost.get_command(context, name)) for name in COMMANDS]
    for name, command in commands:
        commands += [(f"{name} {n}", c) for n, c in getattr(command, "commands", {}).items()]
        assert f"`{name}" in page
        for option in (each for each in command.params if isinstance(each, click.Option)):
            assert all(flag in page for flag in option.opts), name


def test_every_preference_is_documented():
    page = (DOCS / "preferences.md").read_text(encoding="utf-8")
    assert [key for key in preferences.DEFAULTS if f"| `{key}` |" not in page] == []


def test_every_link_leads_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
