from pathlib import Path

from comtypes import CoCreateInstance
from comtypes.persist import IPersistFile
from comtypes.shelllink import IShellLinkW, ShellLink

from flagpost.setup.targets import TARGETS, set_up_without_project


def test_start_menu_entry_is_made_once_and_removed(home, monkeypatch):
    monkeypatch.setenv("APPDATA", str(home / "Пользователь"))
    (entry,) = set_up_without_project(TARGETS["desktop"], remove=False).changed
    link = CoCreateInstance(ShellLink._reg_clsid_, IShellLinkW)
    link.QueryInterface(IPersistFile).Load(entry, 0)
    assert Path(link.GetPath()).name == "pythonw.exe"
    assert (link.GetArguments(), Path(link.GetWorkingDirectory())) == ("-P -m flagpost open", home)
    assert Path(link.GetIconLocation()[0]).is_file()
    assert set_up_without_project(TARGETS["desktop"], remove=False).changed == []
    assert set_up_without_project(TARGETS["desktop"], remove=True).changed == [entry]
    assert not Path(entry).exists()
