from typing import get_args, get_type_hints

from flagpost import api
from flagpost_ui.review.previews.registry import PREVIEWS


def test_every_kind_of_comparison_has_a_preview():
    assert set(PREVIEWS) == set(get_args(get_type_hints(api.Compared)["kind"]))
