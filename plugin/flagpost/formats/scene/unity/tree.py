"""Arranging a file's documents as the Hierarchy shows them, and finding what does not fit."""

import re
from collections.abc import Iterator

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.objects import Role, Scene, SceneObject, referred_keys
from flagpost.formats.scene.unity import document, listing, root_order
from flagpost.formats.scene.unity.document import LOCAL_ID, NO_OBJECT
from flagpost.formats.scene.unity.listing import FATHER, INSTANCE_FATHER, OWNER
from flagpost.formats.scene.unity.model import HEADING_KEY, Heading, UnityObject

_INSTANCE = re.compile(rf"\n  m_Prefab(?:Instance|Internal): {LOCAL_ID.pattern}")


class UnityScene(Scene):
    """The objects of a scene, a prefab, another asset or a .meta file."""

    empties_references = True

    def __init__(
        self, text: str, find_asset: FindAsset, task: Task, like: "UnityScene | None"
    ) -> None:
        self.heading, documents = document.split(text, task)
        known = like.by_id if like else {}
        self.by_id: dict[str, UnityObject] = {}
        for piece in documents:
            task.check()
            twin = known.get(piece.file_id)
            if twin and twin.document.text != piece.text:
                twin = None
            self.by_id[piece.file_id] = UnityObject(piece, find_asset, task, twin)
        objects = list(self.by_id.values())
        for step in (self._attach, self._hang):
            task.check()
            for each in objects:
                step(each)
        self._rank(objects)
        unusual: list[SceneObject] = []
        if self.heading not in ("", document.HEADING):
            unusual = [Heading(key=HEADING_KEY, name="Heading", type="", source=self.heading)]
        super().__init__([*unusual, *objects])

    def node_of(self, file_id: str) -> UnityObject | None:
        """Return the game object or instance that a transform, or a part of one, stands for."""
        found = self.by_id.get(file_id)
        if found and found.document.class_id in listing.TRANSFORMS:
            return self.by_id.get(found.parent or "")
        return None

    def _attach(self, each: UnityObject) -> None:
        """Give a component its game object, and a part its instance."""
        if each.document.stripped:
            found = _INSTANCE.search(each.document.text)
            instance = self.by_id.get(found[1]) if found else None
            each.role = Role.LINK
            each.parent = instance.key if instance and instance.is_instance else None
            return
        if each.parent_ids.get(OWNER, NO_OBJECT) == NO_OBJECT:
            return
        each.role = Role.COMPONENT
        owner = self.by_id.get(each.parent_ids[OWNER])
        if owner and owner.is_game_object:
            each.parent = owner.key
            each.in_the_tree.append(OWNER)
            if each.is_transform and not owner.transform:
                owner.transform = each

    def _hang(self, each: UnityObject) -> None:
        """Give a game object or an instance its parent, and an added component its instance."""
        owner = self.by_id.get(each.parent_ids.get(OWNER, ""))
        if owner and owner.document.stripped:
            each.parent = owner.parent
        holder, name = (each, INSTANCE_FATHER) if each.is_instance else (each.transform, FATHER)
        if not holder or name not in holder.parent_ids:
            return
        father = holder.parent_ids[name]
        parent = self.node_of(father)
        each.parent = parent.key if parent else None
        if father == NO_OBJECT or (parent and parent.transform is self.by_id[father]):
            holder.in_the_tree.append(name)

    def _rank(self, objects: list[UnityObject]) -> None:
        """Order children as their parents list them, and note where the two disagree."""
        children: dict[tuple[str | None, Role], list[UnityObject]] = {}
        for each in objects:
            if each.role == Role.COMPONENT or each.transform or each.is_instance:
                children.setdefault((each.parent, each.role), []).append(each)
        roots = children.get((None, Role.NODE), [])
        has_list_of_roots = False
        for each in objects:
            if each.is_game_object:
                self._rank_listed(each, children.pop((each.key, Role.COMPONENT), []))
            elif each.is_transform:
                below = children.pop((each.parent, Role.NODE), []) if each.parent else []
                self._rank_listed(each, below)
            elif each.listing:
                self._rank_listed(each, [] if has_list_of_roots else roots)
                has_list_of_roots = True
        if not has_list_of_roots:  # before Unity 2022, each root holds its own place
            places = []
            for each in roots:
                if (place := root_order.place((each.transform or each).document.text)) is not None:
                    places.append((place, each.key))
            for rank, (_, key) in enumerate(sorted(places)):
                self.by_id[key].rank = rank

    def _rank_listed(self, holder: UnityObject, children: list[UnityObject]) -> None:
        if not (listed := holder.listing) or not (listed.entries or children):
            return
        waiting = {child.key: child for child in children}
        for rank, (word, file_id) in enumerate(listed.entries):
            entry = self.by_id.get(file_id)
            is_direct = holder.is_game_object or (entry and entry.is_instance)
            child = entry if is_direct else self.node_of(file_id)
            words = (
                ("component", entry and entry.document.class_id) if holder.is_game_object else ("",)
            )
            if not (entry and child and word in words and waiting.pop(child.key, None)):
                listed.strays.append((word, file_id))
                continue
            child.rank = rank
            listed.by_class |= word.isdigit()
            if entry.document.stripped:
                child.root_link = file_id
        listed.unlisted = sorted(waiting)


def problems(scene: UnityScene) -> set[str]:
    """Return what does not fit together. Objects go by file ID, which a rename leaves alone."""
    return {problem for each in scene.by_id.values() for problem in _problems_of(each, scene)}


def _problems_of(each: UnityObject, scene: UnityScene) -> Iterator[str]:
    subject = f"the object with file ID {each.key}"
    for file_id in referred_keys(each.source):
        if file_id not in scene.by_id:
            yield f"{subject} refers to {file_id}, which is not in the file"
    if each.role == Role.COMPONENT and each.parent is None:
        yield f"{subject} is a component without a game object"
    if each.is_game_object and not each.transform:
        yield f"{subject} is a game object without a transform"
    if each.is_transform and each.parent and scene.by_id[each.parent].transform is not each:
        yield f"{subject} is a second transform of its game object"
    if each.listing:
        for _, file_id in each.listing.strays:
            yield f"{subject} lists {file_id}, which does not belong to it"
        for key in each.listing.unlisted:
            yield f"{subject} does not list {key}, which belongs to it"
    for file_id in each.added_ids():
        added = scene.node_of(file_id) or scene.by_id.get(file_id)
        if added and added.parent != each.key:
            yield f"{subject} lists {file_id}, which does not belong to it"
