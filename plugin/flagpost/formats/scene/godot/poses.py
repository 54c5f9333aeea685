"""The transform that Godot 4 saves in place of a 3D node's position, rotation and scale.

Assistants often write those three. A merge must not take Godot's rewriting of them for an edit.
"""

import math
import re
from collections.abc import Sequence
from typing import TypeAlias

from flagpost.formats.scene.godot.document import Section, Statement, statements

_Matrix: TypeAlias = list[list[float]]  # by row

_ASPECTS = ("position", "rotation", "rotation_degrees", "scale")
_NOT_FOLLOWED = {"rotation_order", "quaternion", "basis"}
_IDENTITY = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]
_TOLERANCE = 1e-5  # Godot computes with 32-bit floats
_CALL = re.compile(r"(Vector3|Transform3D)\s*+\(([^()]*+)\)")


def with_transform(typed: Section, saved: Section, node_type: str) -> Section:
    """Return a node with one transform for its pose, if another version of it has no aspects.

    Where the two poses are the same, it takes that version's spelling.
    """
    lines, others = statements(typed.body), {each.name: each for each in statements(saved.body)}
    posing = [each for each in lines if each.name in (*_ASPECTS, "transform")]
    names = {each.name for each in lines}
    if names.isdisjoint(_ASPECTS) or names & _NOT_FOLLOWED or others.keys() & _ASPECTS:
        return typed
    transform = others.get("transform")
    if not (transform or "transform" in names or node_type.endswith("3D")):
        return typed  # they may be a script's own properties
    if (numbers := _transform_after(posing)) is None:
        return typed
    if _is_close(numbers, _numbers(transform) if transform else _IDENTITY):
        line = transform.line if transform else ""
    else:
        listed = ", ".join(f"{round(each, 9) + 0.0:.8g}" for each in numbers)
        line = f"transform = Transform3D({listed})\n"
    body = "".join(each.lead + ("" if each in posing else each.line) for each in lines)
    return typed._replace(body=line + body)


def _transform_after(posing: Sequence[Statement]) -> list[float] | None:
    """Return the twelve numbers that these statements leave, or None if that cannot be told."""
    basis, origin = _rows(_IDENTITY), _IDENTITY[9:]
    for each in posing:
        numbers = _numbers(each)
        if len(numbers) != (12 if each.name == "transform" else 3):
            return None
        scale = _scale_of(basis)
        if each.name == "transform":
            basis, origin = _rows(numbers), numbers[9:]
        elif each.name == "position":
            origin = numbers
        elif each.name != "scale":
            angles = numbers if each.name == "rotation" else [math.radians(n) for n in numbers]
            basis = _scaled(_rotation(*angles), scale)
        elif all(scale):
            basis = _scaled(basis, [new / old for new, old in zip(numbers, scale, strict=True)])
        else:
            return None
    return [*(each for row in basis for each in row), *origin]


def _numbers(statement: Statement) -> list[float]:
    """Return the numbers of a vector or a 3D transform, and none for any other value."""
    found = _CALL.match(statement.value)
    try:
        numbers = [float(each) for each in found[2].split(",")] if found else []
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _rows(numbers: list[float]) -> _Matrix:
    return [numbers[0:3], numbers[3:6], numbers[6:9]]


def _scale_of(basis: _Matrix) -> list[float]:
    """Return the lengths of the axes. In a mirrored basis, Godot calls all three negative."""
    (a, b, c), (d, e, f), (g, h, i) = basis
    sign = math.copysign(1, a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
    return [sign * math.hypot(*axis) for axis in zip(*basis, strict=True)]


def _scaled(basis: _Matrix, factors: list[float]) -> _Matrix:
    return [[each * factor for each, factor in zip(row, factors, strict=True)] for row in basis]


def _rotation(x: float, y: float, z: float) -> _Matrix:
    """Return the basis for three angles, turned in Godot's default order: Y, X, Z."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(angle), math.cos(angle)) for angle in (x, y, z))
    return [
        [cy * cz + sy * sx * sz, sy * sx * cz - cy * sz, sy * cx],
        [cx * sz, cx * cz, -sx],
        [cy * sx * sz - sy * cz, sy * sz + cy * sx * cz, cy * cx],
    ]


def _is_close(one: list[float], other: list[float]) -> bool:
    return len(one) == len(other) and all(
        math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        for a, b in zip(one, other, strict=True)
    )
