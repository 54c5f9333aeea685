"""Transforms, shown as the position, rotation and scale that the inspector has for them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from flagpost.formats.scene.godot.variant import Variant
from flagpost.formats.scene.objects import Value

TRANSFORM = re.compile(r"Transform(?:2D|3D)?\(")

_TOLERANCE = 1e-4  # Godot writes about six digits


class _Pose(NamedTuple):
    """A transform's three aspects, as they are shown."""

    position: str
    rotation: str
    scale: str


class Transform(Variant):
    """A transform. It is merged whole, and one that is skewed or flat is shown as its numbers."""

    merges_by_part = False

    def described(self) -> str:
        if self._pose is None:
            return super().described()
        return ", ".join(f"{name} {text}" for name, text in self._pose._asdict().items())

    def parts(self) -> Mapping[str, Value] | None:
        if self._pose is None:
            return None
        aspects = self._pose._asdict().items()
        if self.label == "transform" and not self.place.path:
            return {name: Value(name, text) for name, text in aspects}
        return {name: Value(self.label, self.place.inside(name).show(x)) for name, x in aspects}

    def parts_since(self, old: Value | None) -> Mapping[str, Value] | None:
        """Return its aspects if just one has changed, so that one edit is one row."""
        if not (isinstance(old, Transform) and old._pose and self._pose):
            return None
        changed = sum(map(str.__ne__, old._pose, self._pose))
        moved = old._pose.position != self._pose.position
        hides_a_change = moved and old._numbers[0] != self._numbers[0]
        return self.parts() if changed == 1 and not hides_a_change else None

    @cached_property
    def _numbers(self) -> tuple[list[str], list[str]]:
        """The basis and the origin."""
        numbers = self.text.partition("(")[2].removesuffix(")").split(",")
        size = 4 if len(numbers) == 6 else 9
        return numbers[:size], numbers[size:]

    @cached_property
    def _pose(self) -> _Pose | None:
        texts, origin = self._numbers
        if (len(texts), len(origin)) not in ((4, 2), (9, 3)):
            return None
        try:
            basis = [float(each) for each in texts]
        except ValueError:  # such as inf_neg, which has no rotation
            return None
        axes: list[list[float]]
        if len(basis) == 4:
            axes = [[*basis[:2], 0], [*basis[2:], 0], [0, 0, 1]]
        else:
            axes = [basis[column::3] for column in range(3)]
        scale = [math.hypot(*axis) for axis in axes]
        if not all(0 < each < math.inf for each in scale):
            return None
        x, y, z = ([each / size for each in axis] for axis, size in zip(axes, scale, strict=True))
        if max(abs(_dot(x, y)), abs(_dot(y, z)), abs(_dot(z, x))) > _TOLERANCE:
            return None
        sign = math.copysign(1, _dot(_cross(x, y), z))
        if len(basis) == 4:
            angles, scale = [math.atan2(x[1], x[0])], [scale[0], sign * scale[1]]
        else:
            angles = _euler(*([sign * each for each in axis] for axis in (x, y, z)))
            scale = [sign * each for each in scale]
        rotation = _listed(f"{round(math.degrees(angle), 2) + 0.0:g}°" for angle in angles)
        return _Pose(_listed(origin), rotation, _listed(f"{each:.5g}" for each in scale))


def _euler(x: Sequence[float], y: Sequence[float], z: Sequence[float]) -> list[float]:
    """Return the angles of three unit axes, turned in Godot's default order: Y, X, Z."""
    level = math.hypot(z[0], z[2])
    pitch = math.atan2(-z[1], level)
    if level < _TOLERANCE:  # it points straight up or down, where yaw and roll are one turn
        return [pitch, math.atan2(-x[2], x[0]), 0]
    return [pitch, math.atan2(z[0], z[2]), math.atan2(x[1], y[1])]


def _dot(a: Sequence[float], b: Sequence[float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Sequence[float], b: Sequence[float]) -> list[float]:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def _listed(texts: Iterable[str]) -> str:
    found = list(texts)
    return found[0] if len(found) == 1 else f"({', '.join(found)})"
