"""Which reader each kind of Godot file has."""

import re
from collections.abc import Callable

from flagpost.base.task import Task
from flagpost.checks.files import Facts
from flagpost.checks.godot import read_scenes, read_scripts, uids
from flagpost.checks.godot.facts import FileFacts
from flagpost.formats.godot_settings import PROJECT_FILE

_BINARY_ENDINGS = """
    res scn anim atlastex fontdata lmbake material mesh meshlib multimesh occ phymat shape stylebox
    tex theme translation
"""
_OWN_UID = re.compile(r'^uid\s*=\s*"([^"\n]*)"', re.MULTILINE)
_SOURCE = re.compile(r"^(?:source_file|uid|path[\w.]*)\s*=.*", re.MULTILINE)
_WRITTEN = re.compile(r'"((?:res|uid)://[^."\n][^"\n]*)"')


def _of_text(name: str, read: Callable[[str, Task], FileFacts]) -> Facts[FileFacts]:
    def decode_and_read(data: bytes, task: Task) -> FileFacts:
        text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        facts = read(f"{text}\n", task)
        facts.uid = uids.canonical(facts.uid)
        return facts

    return Facts(f"godot {name}", FileFacts, decode_and_read)


def _import(text: str, task: Task) -> FileFacts:
    uid = _OWN_UID.search(text)
    return FileFacts(uid=uid[1] if uid else "", generated=_WRITTEN.findall(_SOURCE.sub("", text)))


def _binary(beginning: bytes, task: Task) -> FileFacts:
    return FileFacts(uid=uids.of_binary(beginning))


_PROJECT = _of_text("project", read_scenes.project)
_BY_ENDING = {
    **dict.fromkeys(("tscn", "tres"), _of_text("scene", read_scenes.scene)),
    **dict.fromkeys(("gdshader", "gdshaderinc"), _of_text("shader", read_scripts.shader)),
    "gd": _of_text("script", read_scripts.script),
    "import": _of_text("import", _import),
    "uid": _of_text("uid", lambda text, _: FileFacts(uid=text.strip())),
    **dict.fromkeys(
        _BINARY_ENDINGS.split(), Facts("godot binary", FileFacts, _binary, whole=False)
    ),
}


def reader_for(path: str) -> Facts[FileFacts] | None:
    """Return the reader of a file, or None if such a file says nothing to the rules."""
    name = path.rpartition("/")[2]
    if name == PROJECT_FILE:
        return _PROJECT
    _, dot, ending = name.rpartition(".")
    return _BY_ENDING.get(ending.lower()) if dot else None
