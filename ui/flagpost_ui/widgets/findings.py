"""The words for what a search found."""

from PySide6.QtCore import QCoreApplication

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.values import Problem

_PROBLEMS_SHOWN = 3


def name_suspect(suspect: api.Suspect) -> str:
    """Name a suspect within a sentence."""
    return printable(suspect.title())


def list_problems(problems: list[Problem]) -> str:
    """Return a line for each of the first few problems."""
    lines = [printable(f"{each.path}: {each.text}") for each in problems[:_PROBLEMS_SHOWN]]
    if more := len(problems) - len(lines):
        lines.append(QCoreApplication.translate("Findings", "and %Ln more", "", more))
    return "\n".join(lines)
