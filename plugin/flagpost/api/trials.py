"""Requests that run a project's code in a scratch copy."""

from flagpost.api.request import Request, Result


class GodotSetup(Result, frozen=True):
    """Whether Godot may and can run this project."""

    consent: bool
    program: str | None  # its full path, if one was found
    is_godot_project: bool  # by the newest snapshot


class GetGodot(Request[GodotSetup], frozen=True):
    """Find the user's Godot, and whether they have consented. It runs nothing."""


class AllowGodot(Request[GodotSetup], frozen=True):
    """Record the user's consent for this project, with the program that they chose."""

    program: str
