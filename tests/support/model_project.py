"""A project as a dictionary, with the plainest statement of what a restore must do to it.

Values are those of `projects.tree`: ("file", mode, bytes), ("folder", mode) or ("link", target).
"""

from fnmatch import fnmatchcase

IGNORE = ".flagpostignore"
LITTER = ".DS_Store"


def above(path):
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(1, len(names))]


def within(path, top):
    return path == top or path.startswith(f"{top}/")


def is_folder(files, path):
    return path in files and files[path][0] == "folder"


def covers(files, path):
    """The model's rules are only ever patterns for one name."""
    rules = files[IGNORE][2].decode().split() if IGNORE in files else []
    return not any(fnmatchcase(name, rule) for name in path.split("/") for rule in [*rules, ".git"])


def covered(files):
    return {path: value for path, value in files.items() if covers(files, path)}


def restored(now, then):
    """What is covered on both sides goes back. The rest stays, and so do the folders it is in.

    What is covered only then comes back if nothing is in its way.
    """
    then = with_litter_as_it_is(now, then)
    alone = {path for path in now if not (covers(now, path) and covers(then, path))}
    result = {path: then[path] for path in then if covers(now, path) and covers(then, path)}
    for path in alone:
        result[path] = now[path]
        for folder in above(path):
            if not is_folder(result, folder):
                result[folder] = now[folder]
    for path in sorted(covered(then)):
        if path not in result and all(is_folder(result, folder) for folder in above(path)):
            result[path] = then[path]
    return result


def with_litter_as_it_is(now, then):
    """In a folder that is there on both sides, litter stays as it is now."""

    def stays(path):
        *folders, name = path.split("/")
        sides = (is_folder(files, "/".join(folders)) for files in (now, then))
        return name == LITTER and (not folders or all(sides))

    return {p: v for p, v in then.items() if not stays(p)} | {
        p: v for p, v in now.items() if stays(p)
    }
