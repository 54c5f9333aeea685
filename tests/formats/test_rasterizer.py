import numpy as np
import pytest

from flagpost.formats.assets import rasterizer


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_nearer_triangle_hides_the_other_from_either_side(order):
    triangles = np.array([[[-1, -1, z], [1, -1, z], [0, 1, z]] for z in (0.1, -0.1)])
    colours = np.array([[1, 0, 0], [0, 0, 1]])
    views = rasterizer.draw(triangles[order], colours[order], ([-1, -1, -1], [1, 1, 1]))
    front, behind = (view.getpixel((320, 320)) for view in views)
    assert front[0] > front[2] == 0
    assert behind[2] > behind[0] == 0
