"""What every request and result is."""

from typing import ClassVar, Generic, TypeVar

from msgspec import Struct


class Result(Struct, frozen=True, tag=True):
    """What a request returns."""


R = TypeVar("R", bound=Result)


class Request(Struct, Generic[R], frozen=True, tag=True):
    """Something asked of a project. `R` is the type of its result."""

    # Those about the machine work with no project, and with one whose store cannot be opened.
    about_machine: ClassVar[bool] = False


class Done(Result, frozen=True):
    """The result of a request that has nothing to report."""
