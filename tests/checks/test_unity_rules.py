import shutil

import pytest

import unity_project
from flagpost import api
from flagpost.checks.cache import cache_file
from projects import posix_only
from unity_project import HEADING, HERO, MATERIAL, SCRIPT, meta

NO_SCRIPT = (
    "Assets/Hero.prefab",
    6,
    f"The script Assets/Hero.cs is missing: no asset has the GUID {SCRIPT}.",
)
SCRIPT_FILES = ("Assets/Hero.cs", "Assets/Hero.cs.meta")


@pytest.fixture
def unity(game):
    game.write(unity_project.files())
    game.checkpoint()
    return game


def found(game, id=None):
    return [(each.path, each.line, each.text) for each in game.call(api.Check(id)).problems]


def remove(game, *paths):
    for path in paths:
        (game.root / path).unlink()


def move_script(game, folder):
    (game.root / folder).mkdir(parents=True, exist_ok=True)
    for path in SCRIPT_FILES:
        shutil.move(game.root / path, game.root / folder)


def test_a_deleted_script_is_missing_from_then_on_with_or_without_its_meta(unity):
    before = unity.checkpoint()
    remove(unity, "Assets/Hero.cs")
    assert found(unity) == [NO_SCRIPT]
    remove(unity, "Assets/Hero.cs.meta")
    after = unity.checkpoint()
    assert found(unity) == found(unity, after) == [NO_SCRIPT]
    cache_file(unity.store).unlink()
    assert (found(unity, after), found(unity, before)) == ([NO_SCRIPT], [])


def test_a_lost_meta_is_named_and_a_new_guid_mends_no_reference(unity):
    remove(unity, "Assets/Skin.mat.meta")
    missing, lost = found(unity)
    assert missing[:2] == ("Assets/Hero.prefab", 8)
    assert lost[0] == "Assets/Skin.mat.meta" and MATERIAL in lost[2]
    unity.checkpoint()
    unity.write({"Assets/Skin.mat.meta": meta("e" * 32)})
    assert found(unity) == [missing]


def test_a_guid_counts_twice_only_where_unity_imports(unity):
    for folder in ("Assets/Samples~", "Assets/.old", "Assets/Mac.bundle", "Backup", "Assets/Z"):
        assert found(unity) == []
        unity.write({f"{folder}/Hero.cs": "", f"{folder}/Hero.cs.meta": meta(SCRIPT.upper())})
    ((path, line, text),) = found(unity)
    assert (path, line) == ("Assets/Z/Hero.cs.meta", 2) and "same GUID as Assets/Hero.cs" in text


def test_files_that_do_not_parse_are_named_however_they_are_saved(unity):
    unity.write(
        {
            "Assets/A.prefab": "\ufeff" + (HERO + "oops\n").replace("\n", "\r\n"),
            "Assets/B.prefab": HERO + "<<<<<<< ours\n=======\n>>>>>>> theirs\n",
            "Assets/C.prefab": HERO.replace(f"11500000, guid: {SCRIPT}, type: 3", "0"),
            "Assets/C.prefab.meta": "",
            "Assets/Binary.asset": b"\0\1\2",
            "Assets/Pointer.unity": "version https://git-lfs.github.com/spec/v1\n",
            "Assets/StreamingAssets/Data.asset": HERO + "oops\n",
        }
    )
    assert [(path[7:], line, text[:23]) for path, line, text in found(unity)] == [
        ("A.prefab", 12, "The file does not parse"),
        ("B.prefab", 12, "The file has an unresol"),
        ("C.prefab", 6, "A component has no scri"),
        ("C.prefab.meta", 0, "The .meta file has no G"),
    ]


@pytest.mark.parametrize(
    ("folder", "more"),
    [
        ("Assets/Code", {"Assets/New.cs": "class New {}"}),
        ("Packages/hero", {"Packages/hero/package.json": "{}"}),
        ("Shared", {"Packages/manifest.json": '{"dependencies": {"hero": "file:../Shared"}}'}),
        ("Old", {"Packages/manifest.json": '{"dependencies": {"com.hero": "1.0.0"}}'}),
        ("Assets/Big", {".flagpostignore": "Big/\n"}),
    ],
)
def test_a_script_that_moves_where_unity_may_find_it_is_not_missing(unity, folder, more):
    move_script(unity, folder)
    unity.write(more)
    assert found(unity) == []


def test_a_scene_loads_without_what_it_baked(unity):
    unity.write({"Assets/Hero.prefab": HERO.replace("skin:", "m_NavMeshData:")})
    remove(unity, "Assets/Skin.mat", "Assets/Skin.mat.meta")
    assert found(unity) == []


def test_a_material_may_keep_the_slot_of_an_earlier_shader(unity):
    def material(**slots):
        return f"{HEADING}--- !u!21 &1\nMaterial:\n  m_Saved:\n    m_TexEnvs:\n" + "".join(
            f"    - {name}:\n        m_Texture: {{fileID: 2800000, guid: {guid}, type: 3}}\n"
            for name, guid in slots.items()
        )

    unity.write(
        {
            "Assets/Orphan.png.meta": meta("e" * 32),
            "Assets/Pink.mat": material(_BaseMap="e" * 32, _MainTex="e" * 32),
            "Assets/Fine.mat": material(_BaseMap="e" * 32, _MainTex="f" * 32),
        }
    )
    assert [each[:2] for each in found(unity)] == [("Assets/Pink.mat", 8)]


def test_each_project_under_a_root_has_its_own_guids(game):
    game.write(unity_project.files("client/") | unity_project.files("server/"))
    assert found(game, game.checkpoint()) == []
    remove(game, *(f"server/{path}" for path in SCRIPT_FILES))
    assert [each[:2] for each in found(game)] == [("server/Assets/Hero.prefab", 6)]


@posix_only
def test_only_the_turn_that_deleted_a_script_is_blamed(unity):
    guilty = unity.send("!rm Assets/Hero.cs").id
    later = unity.send("!rm Assets/Hero.cs.meta").id
    assert [unity.call(api.TurnProblems(each)).ok for each in (guilty, later)] == [False, True]
