import pytest

import unity_project
from flagpost import api
from projects import posix_only
from unity_project import HERO, SCRIPT

WARNING = (
    "This breaks Assets/Hero.prefab. "
    f"The script Assets/Hero.cs is missing: no asset has the GUID {SCRIPT}."
)


def breaks(outcome):
    return [each for each in outcome.warnings if " breaks " in each]


@pytest.fixture
def before_script(game):
    """A checkpoint, after which the script and its use were added."""
    whole = unity_project.files()
    game.write({path: text for path, text in whole.items() if ".cs" not in path})
    game.write({"Assets/Hero.prefab": HERO.replace(SCRIPT, "f" * 32)})
    checkpoint = game.checkpoint()
    game.write(whole)
    return checkpoint


def test_reverting_a_file_in_use_warns_and_that_consent_is_enough(game, before_script):
    assert not breaks(game.restore(before_script, dry_run=True))
    assert not breaks(game.restore(before_script, "files", paths=["Assets"], dry_run=True))
    paths = ["Assets/Hero.cs"]
    plan = game.restore(before_script, "files", paths=paths, dry_run=True)
    assert plan.ask and breaks(plan) == [WARNING]
    assert game.restore(before_script, "files", paths=paths, consent=plan.consent()).done
    assert [each.path for each in game.call(api.Check()).problems] == ["Assets/Hero.prefab"]


def test_many_problems_make_few_warnings(game, before_script):
    game.write({f"Assets/Copy{n}.prefab": HERO for n in range(4)})
    plan = game.restore(before_script, "files", paths=["Assets/Hero.cs"], dry_run=True)
    assert breaks(plan)[3:] == ["It breaks more in Assets/Copy3.prefab, Assets/Hero.prefab."]


@posix_only
def test_a_merged_file_is_checked_before_it_is_written(game):
    game.write(unity_project.files())
    notes = "".join(f"# {n}\n" for n in range(9))
    game.write({"Assets/Hero.cs.meta": f"fileFormatVersion: 2\nguid: {'c' * 32}\n{notes}a: 1\n"})
    turn = game.send(
        f"!cd Assets; sed s/{'c' * 32}/{SCRIPT}/ Hero.cs.meta >x; mv x Hero.cs.meta"
    ).id
    game.write({"Assets/Hero.cs.meta": game.read("Assets/Hero.cs.meta").replace("a: 1", "a: 2")})
    for request in (
        api.UndoTurn(turn, dry_run=True),
        api.Restore(turn, keep_my_edits=True, dry_run=True),
    ):
        plan = game.call(request)
        assert plan.merged == ["Assets/Hero.cs.meta"]
        assert WARNING in breaks(plan) and "same GUID" in breaks(plan)[1]


def test_a_reverted_hunk_warns_of_the_signal_whose_method_goes(game):
    scene = (
        '[gd_scene format=3]\n\n[ext_resource type="Script" path="res://a.gd" id="1"]\n\n'
        '[node name="A" type="Timer"]\nscript = ExtResource("1")\n\n'
    )
    game.write({"project.godot": "config_version=5\n", "a.gd": "extends Timer\n", "a.tscn": scene})
    span = api.Span(game.checkpoint())
    signal = '[connection signal="timeout" from="." to="." method="_on_rang"]\n'
    game.write({"a.gd": "extends Timer\nfunc _on_rang():\n\tpass\n", "a.tscn": scene + signal})
    hunks = game.call(api.Compare(span, "a.gd", as_text=True)).hunks
    parts = api.Parts(span, [api.FileParts("a.gd", None, hunks, as_text=True)])
    (warning,) = breaks(game.restore(span.old, "files", parts=parts, dry_run=True))
    assert warning.startswith("This breaks a.tscn. ") and "_on_rang" in warning
