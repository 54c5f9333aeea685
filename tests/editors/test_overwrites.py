"""What an editor's save writes over, besides the documents that it listed."""

import pytest

from flagpost import api
from flagpost.errors import NotSent
from flagpost.runtime import editor_sync
from flagpost.timeline.dates import DAY
from projects import posix_only

PROJECT = 'config_version=5\n[application]\nconfig/name="Hop"\n'


@pytest.fixture(autouse=True)
def files(game, engine):
    game.write({"project.godot": PROJECT, "level": "1", "tiles": "only copy"})
    engine.type("level", "typed")


def named(message):
    return [each.names for each in message.earlier_versions]


def test_unlisted_file_is_named_with_an_id_that_brings_it_back(game, engine):
    engine.on_save = {"tiles": "from memory"}
    (mention,) = game.call(api.Checkpoint()).mentions
    assert mention.startswith("tiles was changed by a save in Engine")
    assert named(game.log()[0]) == ["tiles"]
    game.restore(mention.rstrip(".").split()[-1], "files", paths=["tiles"])
    assert (game.read("tiles"), game.read("level")) == ("only copy", "typed")


def test_it_is_named_at_a_turns_end_when_the_turn_wrote_it(game, engine, turn):
    with turn():
        game.write({"tiles": "the turn's"})
        engine.type("level", "more")
        engine.on_save = {"tiles": "from memory"}
    (version,) = game.log()[0].earlier_versions
    game.restore(version.snapshot, "files", paths=[version.names])
    assert game.read("tiles") == "the turn's"


def test_it_is_named_on_a_restores_marker(game, engine):
    message = game.checkpoint()
    engine.type("level", "more")
    engine.on_save = {"tiles": "from memory"}
    game.restore(message)
    assert named(game.log()[-1]) == ["tiles"]


def test_it_is_named_when_the_save_then_fails(game, engine):
    engine.on_save = {"tiles": "from memory"}
    engine.broken.add("save_all")
    with pytest.raises(NotSent, match=r"on fire\. tiles was changed by a save"):
        game.send("go")


def test_it_gets_a_notice_when_a_conflict_is_settled(game, engine, turn):
    with turn():
        game.write({"level": "the turn's"})
        engine.type("level", "mine")
    engine.on_save, engine.overwrote = {"tiles": "from memory"}, ["level"]
    game.call(api.PickSide("level", "editor"))
    assert (game.log()[-1].kind, named(game.log()[-1])) == ("notice", ["tiles"])


def test_many_files_share_one_sentence(game, engine):
    game.write({f"{n:02}": "old" for n in range(12)})
    engine.on_save = {f"{n:02}": "new" for n in range(12)}
    game.checkpoint()
    assert named(game.log()[0]) == ["Each of 00, 01, 02, 03, 04, 05, 06, 07, 08, 09 and 2 more"]


def test_save_over_another_programs_change_is_named_if_the_editor_says_so(game, engine):
    engine.overwrote = ["level"]
    (mention,) = game.call(api.Checkpoint()).mentions
    assert mention.startswith("level was changed on disk, and then saved over by Engine.")


def test_expired_version_is_no_longer_offered(game, engine):
    engine.on_save = {"tiles": "from memory"}
    game.checkpoint()
    game.now += 31 * DAY
    game.call(api.Cleanup())
    assert (len(game.log()[0].mentions), named(game.log()[0])) == (1, [])


def test_what_godot_writes_along_with_a_scene_is_not_named(game, engine):
    game.write({"level.import": "old"})
    stamped = (
        "; Engine configuration file.\n\nconfig_version=5\n\n[application]\n\n"
        'config/name="Hop"\nconfig/features=PackedStringArray("4.6")\n'
    )
    engine.on_save = {"project.godot": stamped, "new.gd.uid": "uid://a", "level.import": "new"}
    assert game.call(api.Checkpoint()).mentions == []


@pytest.mark.parametrize("saved", [PROJECT.replace("Hop", "Old"), f'{PROJECT}[autoload]\nA="a"\n'])
def test_changed_project_setting_is_named(game, engine, saved):
    engine.on_save = {"project.godot": saved}
    game.checkpoint()
    assert named(game.log()[0]) == ["project.godot"]


@posix_only
@pytest.mark.parametrize("path", ["shared/a", "link"])
def test_no_save_follows_a_link_to_a_file_that_no_snapshot_holds(game, engine, tmp_path, path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a").write_text("only copy")
    (game.root / "shared").symlink_to(outside)
    (game.root / "link").symlink_to(outside / "a")
    engine.type(path, "typed")
    assert path in game.call(api.Checkpoint()).mentions[0]
    assert (outside / "a").read_text() == "only copy"


@posix_only
def test_save_through_a_link_inside_the_project_is_no_news(game, engine):
    (game.root / "link").symlink_to("tiles")
    engine.type("link", "typed")
    assert (game.call(api.Checkpoint()).mentions, game.read("tiles")) == ([], "typed")


def test_document_first_edited_during_the_safety_snapshot_is_not_saved(game, engine, monkeypatch):
    game.write({".flagpostignore": ".env", ".env": "only copy"})
    real = editor_sync.verified_scan

    def type_meanwhile(*arguments):
        engine.type(".env", "typed")
        return real(*arguments)

    monkeypatch.setattr(editor_sync, "verified_scan", type_meanwhile)
    game.checkpoint()
    assert (game.read(".env"), game.read("level")) == ("only copy", "typed")
