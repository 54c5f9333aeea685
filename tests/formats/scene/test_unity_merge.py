import pytest

from flagpost.formats.scene.merge_objects import Broken
from unity_scenes import Level, Thing, asset, changes, data_asset, instance, merge


def level(lists_roots=True, **things):
    return Level(
        {ord(name) * 10: Thing(name, **each) for name, each in things.items()}, lists_roots
    )


def merged(*versions):
    result = merge(*versions)
    assert not result.clashes
    return result.data.decode()


A, B = ord("A") * 10, ord("B") * 10


def test_colliding_file_ids_are_renumbered_with_their_references():
    base, ours, theirs = level(A={}), level(A={}), level(A={})
    ours.things[900] = Thing("Coin", A)
    theirs.things[900] = Thing("Trap", A, scripts={902: 1}, target=901)
    both = ours.copy()
    both.things = {50: Thing("Trap", A, scripts={52: 1}, target=51)} | both.things
    result = merged(base, ours, theirs)
    assert changes(both, result) == []
    assert "&900\nGameObject" in result and result.count("&900\n") == 1


def test_an_instances_stand_in_stays_while_either_side_needs_it():
    chest = {"is_instance": True}
    base, theirs = level(A=chest, B={"parent": A}), level(A=chest)
    ours = level(A=chest, B={"parent": A}, C={"parent": A})
    assert merged(base, ours, theirs) == str(level(A=chest, C={"parent": A}))


def test_removing_what_the_other_side_built_on_is_one_clash():
    base, theirs = level(A={}, B={}), level(A={})
    ours = level(A={"scripts": {A + 2: 1}, "target": B + 1}, B={"x": 4})
    kept = merge(base, ours, theirs)
    assert (kept.data.decode(), [clash.object for clash in kept.clashes]) == (str(ours), ["B"])
    removed = merge(base, ours, theirs, "checkpoint").data.decode()
    assert removed == str(level(A={"scripts": {A + 2: 1}}))


def test_moves_that_make_a_circle_are_refused():
    with pytest.raises(Broken, match="its own ancestor"):
        merge(level(A={}, B={}), level(A={"parent": B}, B={}), level(A={}, B={"parent": A}))


def test_places_from_both_sides_keep_the_roots_in_order():
    def roots(names):
        return level(False, **{name: {} for name in names})

    assert changes(roots("XYZACD"), merged(roots("ABCD"), roots("ACD"), roots("XYZABCD"))) == []
    picked = merge(roots("ABC"), roots("BAC"), roots("CAB"), "checkpoint")
    assert (picked.data.decode(), len(picked.clashes)) == (str(roots("CAB")), 1)


def test_two_turns_of_an_instance_are_one_clash_and_never_mixed():
    def chest(*numbers):
        axes = zip("xyzw", numbers, strict=True)
        return asset(instance({(8, f"m_LocalRotation.{axis}"): n for axis, n in axes}))

    ours = chest(0.6, 0, 0, 0.8)
    result = merge(chest(0, 0, 0, 1), ours, chest(0, 0.8, 0, 0.6))
    assert (result.data.decode(), [clash.field for clash in result.clashes]) == (ours, ["Rotation"])


def test_material_properties_merge_by_name():
    def material(**floats):
        return data_asset("  m_Floats:" + "".join(f"\n  - {k}: {v}" for k, v in floats.items()))

    versions = material(b=1, c=1), material(a=1, b=1, c=1), material(b=2)
    assert merged(*versions) == material(a=1, b=2)


def test_a_meta_file_merges_and_keeps_how_it_was_saved():
    def meta(size, mode):
        lines = [
            "\ufefffileFormatVersion: 2",
            "TextureImporter:",
            f"  size: {size}",
            f"  mode: {mode}",
        ]
        return "\r\n".join(lines)

    assert merged(meta(1, 1), meta(2, 1), meta(1, 2)) == meta(2, 2)


def test_an_object_that_only_they_touched_is_wrapped_as_they_have_it():
    base, ours = level(A={"scripts": {A + 2: 1}}), level(A={"scripts": {A + 2: 1}, "x": 2})
    theirs, both = (str(each).replace(",\n    type", ", type") for each in (base, ours))
    assert merged(base, ours, theirs) == both != str(ours)
