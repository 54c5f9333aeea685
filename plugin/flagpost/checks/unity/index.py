"""The assets of one state of a Unity project. A folder that has not changed is not read again."""

import os
import posixpath
import re
from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from flagpost.base.paths import ProjectPath, join
from flagpost.checks.files import MAX_READ, Files
from flagpost.checks.unity.reading import ASSET, ASSET_ENDINGS, META, PACKAGES, Asset, Meta
from flagpost.store.trees import Entry, Kind

# Unity takes each of these folders as one plug-in, and imports nothing in it.
_BUNDLES = (".bundle", ".framework", ".xcframework", ".plugin", ".androidlib")
_GUID = re.compile("[0-9a-f]{32}")


@dataclass
class Index:
    """A project's .meta files and YAML assets, each by the path of the asset."""

    metas: dict[ProjectPath, Meta] = field(default_factory=dict)
    orphans: dict[ProjectPath, Meta] = field(default_factory=dict)  # their asset is gone
    assets: dict[ProjectPath, Asset] = field(default_factory=dict)
    # Where else a GUID may be: packages by name, and links and what is not covered by path.
    unseen: set[str] = field(default_factory=set)


class _Folder(Struct, array_like=True):
    """The same for what is directly in a folder. Names are bytes, as not all are Unicode."""

    metas: dict[bytes, Meta] = {}
    orphans: dict[bytes, Meta] = {}
    assets: dict[bytes, Asset] = {}
    unseen: list[bytes] = []
    folders: dict[bytes, Entry] = {}


_decode_folder = msgspec.msgpack.Decoder(_Folder).decode


def index(files: Files, project: ProjectPath) -> Index:
    """Index the project in a folder: its assets, its settings and the packages that it holds."""
    found = Index()
    roots = {join(project, "Assets"), join(project, "ProjectSettings")}
    roots |= _packages(files, project, found.unseen)
    stack = [(root, files.view.entry(root)) for root in sorted(roots)]
    while stack:
        path, entry = stack.pop()
        if not entry or entry.kind != Kind.FOLDER:
            found.unseen.add(path)
            continue
        folder = _folder(files, path, entry)
        prefix = f"{path}/"
        found.metas |= {prefix + os.fsdecode(name): each for name, each in folder.metas.items()}
        found.orphans |= {prefix + os.fsdecode(name): each for name, each in folder.orphans.items()}
        found.unseen |= {prefix + os.fsdecode(name) for name in folder.unseen}
        if "/Assets/StreamingAssets/" not in f"/{prefix}":  # those are copied, and never loaded
            found.assets |= {prefix + os.fsdecode(n): each for n, each in folder.assets.items()}
        stack += [(prefix + os.fsdecode(name), each) for name, each in folder.folders.items()]
    return found


def _packages(files: Files, project: ProjectPath, unseen: set[str]) -> set[ProjectPath]:
    """Return the folders of the packages that the tree holds, and add the others to `unseen`."""
    view, home = files.view, join(project, "Packages")
    held = set()
    for name, entry in view.children(view.entry(home)).items():
        if "package.json" in view.children(entry):
            held.add(join(home, name))
        elif entry.kind not in (Kind.FILE, Kind.FOLDER):
            unseen.add(join(home, name))
    manifest = join(home, "manifest.json")
    listed = files.facts(PACKAGES, manifest, view.entry(manifest))
    if listed is None and not files.is_absent(manifest):
        unseen.add(manifest)
    for name, version in (listed or {}).items():
        local = posixpath.normpath(join(home, version.removeprefix("file:").replace("\\", "/")))
        if version.startswith("file:") and view.children(view.entry(local)):
            held.add(local)
        elif join(home, name) not in held and not name.startswith("com.unity.modules."):
            unseen.add(name)
    return held


def _is_hidden(name: str) -> bool:
    """Return whether Unity leaves a file or a folder of this name alone."""
    return name.startswith(".") or name.endswith(("~", ".tmp")) or name.lower() == "cvs"


def _folder(files: Files, path: ProjectPath, entry: Entry) -> _Folder:
    key = b"unity folder\0" + entry.digest
    if (cached := files.cache.load(key, _decode_folder)) is not None:
        return cached
    folder, is_whole = _Folder(), True
    tree = files.view.children(entry)
    names = {name.casefold() for name in tree}  # Unity mends a .meta file's letter case
    for name, child in tree.items():
        asset = name.removesuffix(".meta")
        stored = os.fsencode(asset)
        if _is_hidden(asset):
            continue
        if child.kind == Kind.FOLDER:
            if not name.lower().endswith(_BUNDLES):
                folder.folders[os.fsencode(name)] = child
        elif child.kind != Kind.FILE:
            folder.unseen.append(stored)
        elif asset != name:
            meta = files.facts(META, join(path, name), child)
            is_whole &= meta is not None
            if meta and (meta.fault or _GUID.fullmatch(meta.guid)):
                (folder.metas if asset.casefold() in names else folder.orphans)[stored] = meta
            else:
                folder.unseen.append(stored)
        elif name.lower().endswith(ASSET_ENDINGS) and child.size <= MAX_READ:
            content = files.facts(ASSET, join(path, name), child)
            is_whole &= content is not None
            if content and (content.uses or content.faults):
                folder.assets[stored] = content
    if is_whole:
        files.cache.put(key, msgspec.msgpack.encode(folder))
    return folder
