"""Drawing triangles with a depth buffer, and no GPU."""

from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from flagpost.base.decoded import Bounds

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

_SIDE = 640
_TURNS = np.radians([35, 215])
_TILT = np.radians(25)
_LIGHT = np.array([-0.36, 0.72, 0.6])
_BACKGROUND = (58, 62, 70)
_BATCH = 2_000_000  # pixels that are worked on at once
_NOTHING = np.iinfo(np.int64).max


def draw(triangles: Array, colours: Array, frame: Bounds) -> list[Image.Image]:
    """Draw triangles from the front and from behind, with a camera that fits `frame`."""
    low, high = np.array(frame)
    views = []
    for turn in _TURNS:
        right = np.array([np.cos(turn), 0, -np.sin(turn)])
        back = np.array([np.sin(turn) * np.cos(_TILT), np.sin(_TILT), np.cos(turn) * np.cos(_TILT)])
        axes = np.array([right, np.cross(back, right), back])
        extent = (np.abs(axes[:2]) @ (high - low)).max() or 1
        seen = (triangles - (low + high) / 2) @ axes.T * (0.94 * _SIDE / extent)
        normals = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
        lit = (normals @ _LIGHT * np.sign(normals[:, 2])).clip(0)  # both sides of a face are drawn
        shades = np.vstack([colours * (0.35 + 0.65 * lit[:, None]) * 255, _BACKGROUND])
        nearest = _nearest(seen * (1, -1, -1) + _SIDE / 2)
        views.append(Image.fromarray(shades.clip(0, 255).astype(np.uint8)[nearest]))
    return views


def _nearest(triangles: Array) -> Array:
    """Return the index of the nearest triangle at each pixel, or -1."""
    buffer = np.full(_SIDE * _SIDE, _NOTHING)  # a depth in the high half, an index in the low
    areas = (np.ptp(triangles[:, :, :2], axis=1) + 1).prod(axis=1).cumsum()
    cuts = np.flatnonzero(np.diff(areas // _BATCH)) + 1
    for batch in np.split(np.arange(len(triangles)), cuts):
        owners, pixels, depths = _fragments(triangles[batch])
        np.minimum.at(buffer, pixels, (depths * 2**16).astype(np.int64) << 32 | batch[owners])
    return np.where(buffer == _NOTHING, -1, buffer & 0xFFFFFFFF).reshape(_SIDE, _SIDE)


def _fragments(triangles: Array) -> tuple[Array, Array, Array]:
    """Return each pixel that a triangle covers: the triangle, the pixel and its depth."""
    by_height = np.take_along_axis(triangles, triangles[:, :, 1].argsort(axis=1)[..., None], axis=1)
    owners, y = _whole_numbers(by_height[:, 0, 1], by_height[:, 2, 1])
    top, middle, bottom = by_height[owners].transpose(1, 0, 2)
    above = (y < middle[:, 1])[:, None]
    long = _crossing(top, bottom, y)
    short = _crossing(middle, np.asarray(np.where(above, top, bottom)), y)
    rows, x = _whole_numbers(np.minimum(long, short)[:, 0], np.maximum(long, short)[:, 0])
    across = (short - long)[rows]
    depths = long[rows, 2] + (x - long[rows, 0]) / across[:, 0] * across[:, 2]
    return owners[rows], y[rows] * _SIDE + x, depths


def _crossing(start: Array, end: Array, y: Array) -> Array:
    """Return the point at which each edge crosses its row."""
    share = (y - start[:, 1]) / (end[:, 1] - start[:, 1])
    return np.asarray(start + share[:, None] * (end - start))


def _whole_numbers(starts: Array, ends: Array) -> tuple[Array, Array]:
    """List the whole numbers on the screen in each half-open range: the range, and the number."""
    first, stop = (np.ceil(each).clip(0, _SIDE).astype(np.int64) for each in (starts, ends))
    counts = stop - first
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (stop - counts.cumsum())[ranges]
