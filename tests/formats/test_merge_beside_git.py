"""The text merge is never bolder than Git's."""

import collections
import shutil

import pytest

import git_merges


@pytest.mark.skipif(not shutil.which("git"), reason="Git is not installed")
def test_what_merges_is_what_git_merges(tmp_path, full_run):
    count = 5000 if full_run else 30
    verdicts = collections.Counter(
        git_merges.verdict(versions, tmp_path) for versions in git_merges.generated(count)
    )
    assert verdicts.keys() <= {"same result", "both refuse", "only Git merges"}
    assert verdicts["same result"] > count / 2
    assert verdicts["only Git merges"] < count / 10
