"""Views of a project that exist only in memory, for testing what is pure."""

from flagpost.base.paths import IGNORE_FILE, ROOT, ancestors, split
from flagpost.base.task import Task
from flagpost.store.packs import digest_of
from flagpost.store.trees import Entry, Kind, Layer, Manifest, View, encode_tree

EXCLUDED = Entry(Kind.EXCLUDED)
SKIPPED = Entry(Kind.SKIPPED)

_contents = {}  # by digest


def file(content, mode=0o644):
    data = content.encode() if isinstance(content, str) else content
    _contents[digest_of(data)] = data
    return Entry(Kind.FILE, mode, len(data), digest_of(data))


def folder(mode=0o755):
    return Entry(Kind.FOLDER, mode)


def link(target):
    return Entry(Kind.LINK, target=target.encode())


def content_of(entry):
    return _contents[entry.digest]


class Contents:
    """Gives a merge the bytes of the files made here."""

    task = Task()

    def find_asset(self, _id):
        return None

    def beginning(self, _path, entry):
        return content_of(entry)

    def read(self, _path, entry):
        return content_of(entry)

    def add(self, data, mode):
        return file(data, mode)


def view(paths, ignore=(), skipped=()):
    """Build a view from each path's text or entry. The folders above are implied."""
    entries = {above: folder() for path in paths for above in ancestors(path)}
    entries |= {path: v if isinstance(v, Entry) else file(v) for path, v in paths.items()}
    trees = {}

    def build(parent):
        tree = {}
        for path, entry in sorted(entries.items()):
            if split(path)[0] == parent:
                if entry.kind == Kind.FOLDER:
                    entry = Entry(Kind.FOLDER, entry.mode, digest=build(path))
                tree[split(path)[1]] = entry
        digest = digest_of(encode_tree(tree))
        trees[digest] = tree
        return digest

    rules = [Layer(ROOT, IGNORE_FILE, tuple(ignore))] if ignore else []
    return View(Manifest(build(ROOT), rules, list(skipped), 0, 0), trees.__getitem__)


def listing(a_view):
    """Return every path's entry, without the digests of folders, so that a failure reads well."""
    return {path: folder(e.mode) if e.kind == Kind.FOLDER else e for path, e in a_view.walk()}
