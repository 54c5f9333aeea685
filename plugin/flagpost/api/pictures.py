"""Requests for pictures of scenes, which the user's Godot draws."""

from msgspec import Struct

from flagpost.api.request import Request, Result
from flagpost.api.review import Span
from flagpost.base.paths import ProjectPath


class Picture(Struct, frozen=True):
    """A scene as drawn at one end of a span, or the reason why it was not."""

    file: str | None  # a PNG in a cache, to be read at once
    reason: str = ""


class ScenePictures(Result, frozen=True):
    """A scene before and after, from the same camera."""

    old: Picture
    new: Picture


class DrawScene(Request[ScenePictures], frozen=True):
    """Draw a Godot scene at both ends of a span, or find the pictures again. It needs consent."""

    span: Span
    path: ProjectPath
    moved_from: ProjectPath | None = None


class Thumbnail(Result, frozen=True):
    """A scene as a turn left it. Both fields are None if there is no picture."""

    path: ProjectPath | None = None
    file: str | None = None


class TurnThumbnail(Request[Thumbnail], frozen=True):
    """Find a picture of one of some scenes that a turn changed.

    Godot is started only for a turn that has just ended, and only with consent.
    """

    span: Span
    paths: list[ProjectPath]
