"""The released requests for pictures of scenes. Only add to it."""

import pytest

from flagpost import api


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("DrawScene", ("span", "path", "moved_from")),
        ("ScenePictures", ("old", "new")),
        ("Picture", ("file", "reason")),
        ("TurnThumbnail", ("span", "paths")),
        ("Thumbnail", ("path", "file")),
    ],
)
def test_fields_keep_their_names_and_order(name, fields):
    assert getattr(api, name).__struct_fields__[: len(fields)] == fields
