"""Requests that look for broken references. They keep nothing waiting."""

from flagpost.api.request import Request, Result
from flagpost.base.values import Problem


class Checked(Result, frozen=True):
    """The problems that were found, by path and line. `ok` means none."""

    ok: bool
    problems: list[Problem]


class Check(Request[Checked], frozen=True):
    """Find the problems of a checkpoint or a snapshot or, with no ID, of the disk now."""

    id: str | None = None


class TurnProblems(Request[Checked], frozen=True):
    """Find the problems that a message's result has, and its checkpoint had not.

    There are none while the turn runs, or if either snapshot is missing. Godot's errors are among
    them once it has loaded the turn, which `load` has it do now.
    """

    id: str
    load: bool = False
