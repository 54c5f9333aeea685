"""What the checks need from each kind of Unity file."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.checks.files import Facts
from flagpost.formats.scene import style
from flagpost.formats.scene.objects import Unreadable
from flagpost.formats.scene.unity import document, nodes

ASSET_ENDINGS = (
    *(".unity", ".prefab", ".asset", ".mat", ".anim", ".controller", ".overridecontroller"),
    *(".mask", ".playable", ".mixer", ".preset", ".lighting", ".guiskin", ".fontsettings"),
    *(".physicmaterial", ".physicsmaterial2d", ".terrainlayer", ".spriteatlas", ".spriteatlasv2"),
)
_MOST_PARSED = 2**20  # characters; of a larger file only the objects' headings are parsed
_OWN_GUID = re.compile(r"""^guid:[ \t]*+["']?([^\s"']++)""", re.MULTILINE)
_USE = re.compile(r"\{fileID:\s++-?\d++,\s++guid:\s++(\w{32})\b|m_AssetGUID: (\w{32})\b", re.ASCII)
_ROLES = {"m_Script: ": "script", "m_SourcePrefab: ": "prefab", "m_ParentPrefab: ": "prefab"}
# A scene keeps these after what it baked is deleted, and loads without it.
_BAKED = ("m_NavMeshData: ", "m_LightingDataAsset: ", "m_OcclusionCullingData: ")
# A material keeps the slots of every shader that it has had, so only its main texture is sure.
_SLOT = "      m_Texture: "
_MAIN_TEXTURE = re.compile(
    r"- _(?:MainTex|BaseMap|BaseColorMap):\s++m_Texture: \{fileID: \d++, guid: (\w++)"
)
_NO_SCRIPT = "\n  m_Script: {fileID: 0}"
_ON_GAME_OBJECT = re.compile(r"\n  m_GameObject: \{fileID: -?[1-9]")
_CLASS_NAME = re.compile(r"\n  m_EditorClassIdentifier: *+\S")
_CONFLICT = re.compile(r"^<{7} .*+\n(?=[\s\S]*?^>{7} )", re.MULTILINE)
_CAUSE = re.compile(r"line (\d+) (.*)")

Fault = tuple[int, str]  # a line, and a sentence


class Meta(Struct, frozen=True, array_like=True):
    """What a .meta file says. With a `fault` it gives its asset no GUID."""

    guid: str = ""
    line: int = 0
    is_folder: bool = False
    fault: str = ""


class Asset(Struct, frozen=True, array_like=True):
    """What a scene, a prefab or another YAML asset says."""

    uses: dict[str, tuple[int, str]] = {}  # by GUID, the first line and what it is used as
    faults: list[Fault] = []


def _read_meta(data: bytes, task: Task) -> Meta:
    text, _ = style.decode(data)
    if conflict := _conflict(text):
        return Meta(line=conflict[0], fault=conflict[1])
    if found := _OWN_GUID.search(text):
        line = text.count("\n", 0, found.start()) + 1
        return Meta(printable(found[1].lower()), line, "\nfolderAsset: yes" in text)
    return Meta(fault="The .meta file has no GUID, so Unity ignores its asset.")


def _read_asset(data: bytes, task: Task) -> Asset:
    """Read a YAML asset. A binary one, or a pointer of Git LFS, says nothing."""
    if b"\0" in data or b"%YAML" not in data[:16]:
        return Asset()
    text, _ = style.decode(data)
    if not document.recognises(text):
        return Asset()
    conflict = _conflict(text)
    return Asset(_uses(text), [conflict] if conflict else list(_faults(text, task)))


def _conflict(text: str) -> Fault | None:
    start = text.find("<<<<<<< ")
    if start >= 0 and (found := _CONFLICT.match(text, start)):
        return text.count("\n", 0, found.start()) + 1, "The file has an unresolved merge conflict."
    return None


def _uses(text: str) -> dict[str, tuple[int, str]]:
    uses: dict[str, tuple[int, str]] = {}
    line, counted = 1, 0
    main_textures = set(_MAIN_TEXTURE.findall(text))
    for found in _USE.finditer(text):
        guid, start = (found[1] or found[2]).lower(), found.start()
        if text.endswith(_BAKED, 0, start):
            continue
        if text.endswith(_SLOT, 0, start) and main_textures != {guid}:
            continue
        role = next((_ROLES[key] for key in _ROLES if text.endswith(key, 0, start)), "asset")
        if guid not in uses or (uses[guid][1] == "asset" != role):
            line += text.count("\n", counted, start)
            counted = start
            uses[guid] = line, role
    return uses


def _faults(text: str, task: Task) -> Iterator[Fault]:
    """Yield each component that has no script, and where the file stops parsing."""
    try:
        for each in document.split(text, task)[1]:
            if len(text) <= _MOST_PARSED:
                nodes.parse(each, task)
            at = each.text.find(_NO_SCRIPT)
            # Unity finds some classes by their name alone.
            if at >= 0 and _ON_GAME_OBJECT.search(each.text) and not _CLASS_NAME.search(each.text):
                yield each.line + each.text.count("\n", 0, at) + 1, "A component has no script."
    except Unreadable as error:
        if cause := _CAUSE.match(str(error)):
            yield int(cause[1]), f"The file does not parse: a line {cause[2]}."


class _Manifest(Struct):
    dependencies: dict[str, str] = {}


def _read_packages(data: bytes, task: Task) -> dict[str, str] | None:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=_Manifest).dependencies
    except (ValueError, RecursionError):  # Unity reports that itself, and the packages are unknown
        return None


META = Facts("unity meta", Meta, _read_meta)
ASSET = Facts("unity asset", Asset, _read_asset)
PACKAGES: Facts[dict[str, str] | None] = Facts(
    "unity packages",
    dict[str, str] | None,  # type: ignore[arg-type]
    _read_packages,
)
