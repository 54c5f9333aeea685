"""Unity's rules: missing assets and scripts, lost .meta files, shared GUIDs, and broken YAML."""

from collections.abc import Iterator

from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import Problem
from flagpost.checks.files import Files
from flagpost.checks.unity.departures import departed
from flagpost.checks.unity.index import index


def problems(files: Files, folder: ProjectPath) -> Iterator[Problem]:
    """Yield the problems of the Unity project in a folder."""
    now = index(files, folder)

    owners: dict[str, ProjectPath] = {}
    for path, meta in sorted(now.metas.items()):
        if meta.fault:
            yield Problem(f"{path}.meta", meta.line, meta.fault)
        elif (first := owners.setdefault(meta.guid, path)) != path:
            text = f"It has the same GUID as {printable(first)}, so Unity will change one of them."
            yield Problem(f"{path}.meta", meta.line, text)

    gone: dict[str, ProjectPath] = {}
    lost_metas: dict[ProjectPath, str] = {}
    for guid, path, only_meta in departed(files, folder, now):
        gone[guid] = path
        lost_metas[path] = guid if only_meta else ""
    for path, guid in lost_metas.items():
        is_lost = guid and guid not in owners and files.is_absent(f"{path}.meta")
        if is_lost and not files.is_absent(path):
            text = f"The .meta file is gone, so Unity will replace the asset's GUID {guid}."
            yield Problem(f"{path}.meta", 0, text)

    # Git keeps no empty folder, and Unity makes it again for its .meta file.
    gone = {meta.guid: path for path, meta in now.orphans.items() if not meta.is_folder} | gone
    missing = gone.keys() - owners.keys()
    for path, asset in now.assets.items():
        for line, text in asset.faults:
            yield Problem(path, line, text)
        for guid in missing.intersection(asset.uses):
            line, role = asset.uses[guid]
            text = f"The {role} {printable(gone[guid])} is missing: no asset has the GUID {guid}."
            yield Problem(path, line, text)
