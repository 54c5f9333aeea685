"""A moved file is one row, and goes back with both its halves."""

import pytest

from flagpost import api
from flagpost.cli.main import run


def script(name, more=""):
    return "".join(f"var {name}_{n} = {n}\n" for n in range(8)) + more


A, B, EDITED = script("a"), script("b"), script("a", "var more\n")
CASES = {
    "edited": ({"a.gd": A}, {"b.gd": EDITED}, ["moved     a.gd -> b.gd"]),
    "name left to a new file": (
        {"a.gd": A},
        {"a.gd": B, "b.gd": EDITED},
        ["added     a.gd", "moved     a.gd -> b.gd"],
    ),
    "replacing": (
        {"a.gd": A, "b.gd": B},
        {"b.gd": EDITED},
        ["moved     a.gd -> b.gd  (replacing another file)"],
    ),
    "chain": (
        {"a.gd": A, "b.gd": B},
        {"b.gd": EDITED, "c.gd": B},
        ["moved     a.gd -> b.gd", "moved     b.gd -> c.gd"],
    ),
}


def change(game, before, after):
    game.write(before)
    tree, message = game.tree(), game.checkpoint()
    for path in before:
        (game.root / path).unlink()
    game.write(after)
    return tree, message


@pytest.mark.parametrize(("before", "after", "rows"), CASES.values(), ids=CASES)
def test_move_is_one_row_and_either_name_takes_it_all_back(game, capsys, before, after, rows):
    tree, message = change(game, before, after)
    assert run(["-C", str(game.root), "diff", message]) == 0
    assert capsys.readouterr().out.splitlines() == rows
    listed = [
        f"{item.kind:8}  " + " -> ".join(filter(None, [item.moved_from, item.path]))
        for item in game.call(api.Review(api.Span(message))).items
    ]
    assert listed == [row.partition("  (")[0] for row in rows]
    for path in before | after:
        planned = game.restore(message, paths=[path], dry_run=True).changes
        assert {each.path for each in planned} == before.keys() | after.keys()
    game.restore(message, paths=["b.gd"])
    assert game.tree() == tree


def test_new_file_under_a_reused_name_is_not_compared_with_the_one_that_left(game):
    _, message = change(game, *CASES["name left to a new file"][:2])
    compared = game.call(api.Compare(api.Span(message), "a.gd", added=True))
    assert (compared.old_size, compared.notes) == (None, ["Another file had this name before."])
