"""Requests that run a project's code in a scratch copy."""

from flagpost.api.checks import Checked
from flagpost.api.request import Done, Request, Result
from flagpost.base.paths import ProjectPath
from flagpost.base.values import Event, Skipped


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


class GameList(Result, frozen=True):
    """The folders of a snapshot's Godot projects, the outermost first."""

    games: list[ProjectPath]


class Games(Request[GameList], frozen=True):
    """List what can be played at a checkpoint. If nothing can, the error says what to do."""

    id: str | None = None  # None is the newest snapshot, which may have none


class PlayStarted(Event, frozen=True):
    """The copy is ready, and the game is starting."""

    left_out: list[Skipped]


class Played(Result, frozen=True):
    """How a game ended."""

    status: int
    output: str
    left_out: list[Skipped]


class Play(Request[Played], frozen=True):
    """Run the game as it was at a checkpoint or snapshot, in a copy, until it is closed.

    It needs consent. Cancelling ends the game. `game` picks one of several Godot projects.
    """

    id: str
    game: ProjectPath | None = None


class RemoveCopies(Request[Done], frozen=True):
    """Delete every project's scratch copies, but for those that are in use."""

    about_machine = True


class CheckLoad(Request[Checked], frozen=True):
    """Answer as `Check` does, and add the errors of loading a copy in Godot. It needs consent."""

    id: str | None = None


class Loading(Result, frozen=True):
    """Whether the service is loading a turn's result, and why the last one got no verdict."""

    running: bool
    failure: str


class GetLoading(Request[Loading], frozen=True):
    """Ask about the background load check. It is out of date whenever "problems" is."""


class StopLoading(Request[Done], frozen=True):
    """Cancel the background load check. The next turn is checked again."""
