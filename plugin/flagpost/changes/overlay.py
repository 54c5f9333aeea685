"""A view of the project with some paths replaced."""

from collections.abc import Mapping

import msgspec

from flagpost.base.paths import ROOT, ProjectPath, split
from flagpost.store.packs import digest_of
from flagpost.store.trees import Entry, Kind, Tree, View, encode_tree


def overlay(base: View, wanted: Mapping[ProjectPath, Entry | None]) -> View:
    """Return `base` with these entries, where None removes a path.

    A folder stays, or is made, while anything is in it.
    """
    made: dict[bytes, Tree] = {}
    touched_in: dict[ProjectPath, set[ProjectPath]] = {}  # by folder, the children to rebuild
    for path in wanted:
        while path:
            folder = split(path)[0]
            touched_in.setdefault(folder, set()).add(path)
            path = folder

    def remember(tree: Tree) -> bytes:
        digest = digest_of(encode_tree(dict(sorted(tree.items()))))
        made[digest] = tree
        return digest

    def rebuild(folder: ProjectPath, present: Entry | None) -> Tree:
        tree = dict(base.children(present))
        for path in touched_in.get(folder, ()):
            name = split(path)[1]
            old = tree.pop(name, None)
            new = wanted.get(path, old)
            content = rebuild(path, old)
            folder_stays = _is_folder(old) and bool(content)
            if new and not _is_folder(new) and not folder_stays:
                tree[name] = new
            elif content or new:
                modes = [each.mode for each in (new, old) if each and _is_folder(each)]
                mode = modes[0] if modes else 0o755
                tree[name] = Entry(Kind.FOLDER, mode, digest=remember(content))
        return tree

    top = remember(rebuild(ROOT, base.entry(ROOT)))
    manifest = msgspec.structs.replace(base.manifest, tree=top)
    return View(manifest, lambda digest: made[digest] if digest in made else base.read(digest))


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FOLDER
