from hypothesis import given, settings
from hypothesis import strategies as st

from flagpost.bisect import search


def run(truth, restored=()):
    """Returns the marks at the end, and the order in which states were tried."""
    marks = ["gone" if each == "gone" else "untried" for each in truth]
    tried = []
    while (index := search.next_to_try(marks, restored)) is not None:
        assert marks[index] == "untried"
        marks[index] = truth[index]
        tried.append(index)
    return marks, tried


def test_every_culprit_is_found_by_halving_after_both_ends():
    for culprit in range(1, 65):
        marks, tried = run(["good"] * culprit + ["bad"] * (65 - culprit))
        assert search.bounds(marks) == (culprit - 1, culprit)
        assert tried[:2] == [64, 0]
        assert len(tried) == search.runs_left(["untried"] * 65) == 8


def test_ends_that_do_not_differ_stop_the_search():
    assert run(["good", "bad", "good"])[1] == [2]
    assert run(["bad", "good", "bad"])[1] == [2, 0]


def test_a_long_run_of_skips_is_not_walked():
    marks, tried = run(["good"] * 5 + ["bad"] * 5 + ["skip"] * 80 + ["bad"] * 10)
    assert search.bounds(marks) == (4, 5)
    assert len(tried) < 20


def test_a_fault_that_a_restore_mended_is_not_blamed():
    marks, _ = run(["good", *["bad"] * 6, "good", "bad"], restored={7})
    assert search.bounds(marks) == (7, 8)


@settings(max_examples=60)
@given(st.lists(st.sampled_from([None, None, "skip", "gone"]), min_size=1), st.integers(0, 12))
def test_the_range_is_the_narrowest_that_skips_allow(hidden, culprit):
    truth = [each or ("good" if at < culprit else "bad") for at, each in enumerate(hidden)]
    assert search.bounds(run(truth)[0]) == search.bounds(truth)
