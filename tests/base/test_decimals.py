import pytest

from flagpost.base.decimals import rounded


def test_long_decimals_are_rounded():
    assert rounded(["(10.00001, -0.49277484)", "40.0"]) == ["(10, -0.493)", "40.0"]


@pytest.mark.parametrize(
    "values", [["0.12341", "0.12342"], ['"pi is 3.14159"', "0.00012"], ["v1.23456", "1.2345e-05"]]
)
def test_differences_text_and_tiny_numbers_are_kept(values):
    assert rounded(values) == values
