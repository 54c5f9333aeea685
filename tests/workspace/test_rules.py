import pytest

import flagpost
from flagpost import FlagpostError
from flagpost.workspace.roots import find_root


def check(game, covered, left_out):
    game.write(dict.fromkeys(covered.split() + left_out.split(), "x"))
    assert game.covered() - {".flagpostignore"} == set(covered.split())


@pytest.mark.parametrize(
    ("covered", "left_out"),
    [
        (
            "u/ProjectSettings/ProjectVersion.txt u/Assets/Library/a u/Assets/a.csproj Library/a",
            "u/Library/a u/Temp/a u/obj/a u/Game.sln u/Game.csproj",
        ),
        ("g/project.godot g/a.png g/a.png.import g/a.gd.uid .godot/a", "g/.godot/a g/.import/a"),
        ("G.uproject mesh.obj Content/Saved/a", "Saved/a Binaries/a"),
        ("art/a.blend other/a.blend1", "art/a.blend1 art/a.blend@"),
        ("game.project src/build/a", ".internal/a build/a"),
        ("sub/a .gitignore", ".git/HEAD sub/.git .hg/a .flagpost/a"),
        ("env/a.py", "a/node_modules/a __pycache__/a tools/pyvenv.cfg tools/lib/a"),
        ("tools/pack.py", "tools/pyvenv.cfg tools/lib/a tools/Scripts/pip.exe"),
        (
            "ProjectSettings/ProjectVersion.txt Build/make.sh Builds/win/app.vdf MemoryCaptures/a",
            "Build/Hop.exe Builds/win/Hop_Data/level0 Builds/web/Build/Hop.wasm.gz",
        ),
        ("project.godot .godot/export_credentials.cfg", ".godot/uid_cache.bin .godot/editor/a"),
        ("G.uproject Saved/SaveGames/a.sav Binaries/ThirdParty/a.dll", "Saved/Logs/a Binaries/W/a"),
        ("a/A.uplugin a/Binaries/a b/B.uplugin b/Source/b", "b/Binaries/b a/Intermediate/a"),
        ("a", ".stfolder/a .stversions/a .dropbox.cache/a .bzr/a src/.vs/a"),
    ],
    ids=[
        "unity",
        "godot",
        "unreal",
        "blender",
        "defold",
        "version control",
        "caches",
        "scripts beside a venv",
        "unity builds",
        "godot keys",
        "unreal saves",
        "unreal plugins",
        "other programs",
    ],
)
def test_only_what_is_regenerated_is_left_out(game, covered, left_out):
    check(game, covered, left_out)


def test_files_that_git_ignores_are_covered(game):
    game.write({".gitignore": "*.psd\n", "a.psd": "x"})
    assert "a.psd" in game.covered()


def test_ignore_file_excludes_and_brings_defaults_back(game):
    game.write({".flagpostignore": "raw/\n*.tmp\n!keep.tmp\n!.godot/\n!.git\n!env/\n"})
    check(game, "project.godot keep.tmp .godot/a env/pyvenv.cfg", "raw/a b.tmp .git/HEAD")


def test_sidecars_go_with_their_asset(game):
    game.write({".flagpostignore": "*.meta\n*.psd\nraw/\n"})
    check(game, "a.png a.png.meta", "b.psd b.psd.meta raw/a raw.meta")


def test_history_inside_the_project_is_not_snapshotted(game, monkeypatch):
    monkeypatch.setenv("FLAGPOST_HOME", str(game.root / "data [1]"))
    game.write({".flagpostignore": "!*\n"})
    check(game, "a", "")


def test_mistaken_pattern_is_named_by_its_line(game):
    game.write({".flagpostignore": "# art\nAssets\\Raw\n"})
    with pytest.raises(FlagpostError, match=r"line 2.*write / between folders"):
        game.checkpoint()


def test_home_drive_root_and_missing_folder_are_refused(home):
    for folder in (home, home.parent, home.anchor):
        with pytest.raises(FlagpostError, match="home folder or a drive's root"):
            flagpost.open(folder)
    with pytest.raises(FlagpostError, match="does not exist"):
        flagpost.open(home / "gone")


def test_root_is_the_known_project_else_the_nearest_marker(game):
    game.write({"engine/project.godot": "", "engine/art/a.blend": ""})
    assert find_root(game.root / "engine/art") == game.root / "engine"
    game.checkpoint()
    assert find_root(game.root / "engine/art") == game.root
