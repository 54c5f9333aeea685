"""The hunks and objects that are picked in a review, across its files."""

from flagpost import api
from flagpost.base.paths import ProjectPath


class Picks:
    """A file's picks are either hunks or objects: picking in one view drops those of the other."""

    def __init__(self) -> None:
        self.files: dict[ProjectPath, api.FileParts] = {}

    def of(self, path: ProjectPath, *, as_text: bool) -> set[str]:
        found = self.files.get(path)
        return set(found.ids) if found and found.as_text == as_text else set()

    def put(self, item: api.ReviewItem, ids: set[str], *, as_text: bool) -> None:
        if ids:
            self.files[item.path] = api.FileParts(item.path, item.moved_from, sorted(ids), as_text)
        else:
            self.files.pop(item.path, None)
