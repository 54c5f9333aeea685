import sys
from pathlib import Path

import pytest

from flagpost import FlagpostError
from flagpost.machine import home, preferences


def save(data):
    home.preferences_file().parent.mkdir(parents=True, exist_ok=True)
    home.preferences_file().write_bytes(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["# café\r\n[retention]\r\ndays = 7", "retention.days = 7 # café"])
def test_file_works_as_people_save_it_and_keeps_its_comments(encoding, text):
    save(text.encode(encoding))
    assert preferences.load().retention.days == 7
    preferences.change({"retention.days": 14, "restore.confirm": False})
    loaded = preferences.load()
    assert (loaded.retention.days, loaded.restore.confirm) == (14, False)
    assert "# café" in home.preferences_file().read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n[retention\n", "line 2"),
        (b'[retention]\n\ndays = "week"\n# end\n', "line 3: retention.days must be a whole number"),
        (b"# caf\xe9\n", "save it as UTF-8"),
    ],
)
def test_broken_file_is_named_and_not_overwritten(data, cause):
    save(data)
    for action in (preferences.load, lambda: preferences.change({"retention.days": 1})):
        with pytest.raises(FlagpostError, match=cause):
            action()
    assert home.preferences_file().read_bytes() == data


@pytest.mark.parametrize("value", [-1, 1.5, True, "7"])
def test_one_bad_value_changes_no_key(value):
    with pytest.raises(FlagpostError, match="whole number"):
        preferences.change({"restore.confirm": False, "retention.days": value})
    assert not home.preferences_file().exists()


def test_on_macos_the_folders_are_where_the_add_ons_look(monkeypatch):
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.delenv("FLAGPOST_HOME")
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
            mac.setenv(name, "/elsewhere")
        found = {home.data_folder(), home.preferences_file().parent}
    assert found == {Path.home() / "Library/Application Support/flagpost"}
