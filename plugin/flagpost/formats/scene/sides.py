"""The three versions of a merge, and the clashes between the two changed ones."""

from collections import Counter

from flagpost.base.values import Clash
from flagpost.formats.format import Pick
from flagpost.formats.scene.merged import Source
from flagpost.formats.scene.objects import Role, Scene, SceneObject
from flagpost.formats.scene.version import Comparison, Version, is_edit


class Sides:
    """A base and two changed versions. Ours is the user's, and wins a clash that has no pick."""

    def __init__(self, base: Version, ours: Version, theirs: Version, pick: Pick) -> None:
        self.base, self.ours = base, ours
        self.theirs = _with_shared_additions(base, ours, theirs)
        self.versions = {Source.OURS: self.ours, Source.THEIRS: self.theirs}
        self.since_base = {source: Comparison(base, each) for source, each in self.versions.items()}
        self.clashes: list[Clash] = []
        self._pick = pick
        self._counts: Counter[tuple[str, str]] = Counter()

    def any_version(self, object_id: str) -> tuple[SceneObject, Scene]:
        """Return an object as the user has it, if they do."""
        for version in (self.ours, self.theirs):
            if object_id in version.objects:
                return version.objects[object_id], version.scene
        return self.base.objects[object_id], self.base.scene

    def is_edited(self, source: Source, object_id: str) -> bool:
        """Return whether a side changed or moved an object of the base, or its children's order."""
        comparison = self.since_base[source]
        if comparison.moved(object_id) or any(map(is_edit, comparison.of_object(object_id))):
            return True
        return any(comparison.reordered(object_id, role) for role in (Role.NODE, Role.COMPONENT))

    def settle(
        self,
        object_id: str | None,
        field: str,
        ours: str | None,
        theirs: str | None,
        colors: tuple[str, str] = ("", ""),
        part: str = "",
    ) -> Source:
        """Record a clash over an object or one of its fields, and return the side that wins.

        `part` names what the values show, if that is less than the field. A clash's id is the same
        in each merge of a file's history, whatever else is picked.
        """
        path = name = key = "Scene"
        if object_id is not None:
            subject, scene = self.any_version(object_id)
            path, name = scene.path(subject), _short_name(subject, scene, field)
            # Siblings may share a name in Unity, and Godot renumbers its resources.
            key = path if subject.on_demand else subject.key
        self._counts[key, field] += 1
        clash_id = f"{key}\n{field}\n{self._counts[key, field]}"
        self.clashes.append(Clash(clash_id, path, part or field, ours, theirs, colors, name))
        return Source.THEIRS if self._pick(clash_id) == "checkpoint" else Source.OURS


def other(source: Source) -> Source:
    return Source.THEIRS if source == Source.OURS else Source.OURS


def _short_name(subject: SceneObject, scene: Scene, field: str) -> str:
    """Name a component or a resource by its node, since many nodes have one of that name."""
    owner = subject
    while owner.role != Role.NODE and (parent := scene.parent(owner)):
        owner = parent
    return owner.name if field or owner is subject else f"{owner.name}'s {subject.name}"


def _with_shared_additions(base: Version, ours: Version, theirs: Version) -> Version:
    """Return their version with our ids for the objects that both sides added."""

    def place(each: SceneObject, parent: str | None) -> object:
        return each.role, each.identity, None if each.role == Role.RESOURCE else parent

    added = {
        place(each, ours.parent(object_id)): object_id
        for object_id, each in ours.objects.items()
        if object_id not in base.objects and each.identity is not None
    }
    if not added:
        return theirs
    ids = dict(theirs.ids)
    queue = list(theirs.scene.children.get(None, []))
    for each in queue:  # parents first
        queue += theirs.scene.children.get(each, [])
        if ids[each.key] not in base.objects:
            parent = None if each.parent is None else ids.get(each.parent)
            ids[each.key] = added.pop(place(each, parent), ids[each.key])
    return Version(theirs.scene, ids)
