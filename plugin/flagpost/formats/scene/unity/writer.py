"""Writing a merged Unity file: its file IDs, its documents, and the lines that hold its tree."""

import itertools
from collections.abc import Iterator

from flagpost.formats.scene.merged import MergedObject, MergedScene, Source, Taken
from flagpost.formats.scene.objects import Role
from flagpost.formats.scene.unity import document, listing, root_order, splice
from flagpost.formats.scene.unity.document import NO_OBJECT, local_reference
from flagpost.formats.scene.unity.model import FILE_ID, HEADING_KEY, Heading, UnityObject
from flagpost.formats.scene.unity.tree import UnityScene

_FIRST_FRESH_ID = 1_900_000_001  # within 32 bits, which is all that Unity 5 reads


def write(ours: UnityScene, theirs: UnityScene, merged: MergedScene) -> str:
    """Return our text with the merged objects spliced in."""
    return _Writer({Source.OURS: ours, Source.THEIRS: theirs}, merged).run()


def _versions(merged: MergedObject) -> dict[Source, UnityObject]:
    """Return an object as each side has it, ours first."""
    found = {}
    if isinstance(merged.ours, UnityObject):
        found[Source.OURS] = merged.ours
    if isinstance(merged.theirs, UnityObject):
        found[Source.THEIRS] = merged.theirs
    return found


def _taken(merged: MergedObject, key: str) -> tuple[Source, UnityObject]:
    """Return the version of an object that one of its fields comes from."""
    if merged.fields is None and isinstance(merged.ours, UnityObject):
        return Source.OURS, merged.ours
    versions = _versions(merged)
    value = (merged.fields or {}).get(key)
    source = value.source if isinstance(value, Taken) else next(iter(versions))
    return source, versions[source]


def _any(merged: MergedObject) -> UnityObject:
    version = merged.ours or merged.theirs
    assert isinstance(version, UnityObject)
    return version


class _Writer:
    """The documents of one merged file."""

    def __init__(self, scenes: dict[Source, UnityScene], merged: MergedScene) -> None:
        self._scenes, self._merged = scenes, merged
        self._targets = {source: dict(merged.by_key[source]) for source in Source}
        self._objects = [
            each for each in merged.objects if isinstance(each.ours or each.theirs, UnityObject)
        ]
        self._objects += list(self._missing_links())
        self._ids = self._choose_ids()
        self._by_id = {file_id: each for each, file_id in self._ids.items()}
        kept = {x.ours.key for x, file_id in self._ids.items() if x.ours and x.ours.key == file_id}
        self._lost_ids = scenes[Source.OURS].by_id.keys() - kept  # ours, now removed or renumbered

    def run(self) -> str:
        texts = {each: self._document(each) for each in self._objects}
        for siblings in (self._merged.top, *(each.children for each in self._objects)):
            if len(siblings) > 1:
                self._mend_places(siblings, texts)
        return self._heading() + "".join(texts.values())

    def _mend_places(self, siblings: list[MergedObject], texts: dict[MergedObject, str]) -> None:
        """Number siblings anew, where places from both sides together give another order."""
        holders = {
            each: self._transform(each) or each
            for each in siblings
            if (x := each.ours or each.theirs) and x.role == Role.NODE and x.rank is not None
        }
        if len(holders) < 2:
            return
        shared = [each for each in holders if each.ours and each.theirs]
        if root_order.ascend([texts[holders[each]] for each in shared]):
            return
        for source in Source:
            versions = sorted((_versions(x)[source] for x in shared), key=lambda x: x.rank or 0)
            stayed = [x for x in versions if self._target(source, x.parent) is siblings[0].parent]
            if not root_order.ascend([(x.transform or x).document.text for x in stayed]):
                return  # Unity often leaves them out of date, and then they tell nothing
        for index, holder in enumerate(holders.values()):
            texts[holder] = root_order.with_place(texts[holder], index)

    def _target(self, source: Source, key: str | None) -> MergedObject | None:
        return self._targets[source].get(key or "")

    def _heading(self) -> str:
        for each in self._merged.objects:
            if isinstance(heading := each.ours or each.theirs, Heading):
                value = (each.fields or {}).get(HEADING_KEY)
                return value.value.text if isinstance(value, Taken) else heading.source
        return document.HEADING if self._scenes[Source.OURS].heading else ""

    def _missing_links(self) -> Iterator[MergedObject]:
        """Yield the parts of instances that a move needs, where the other side had dropped them."""
        for merged in self._objects:
            versions, source = _versions(merged), merged.placed_by
            parents = {self._target(s, each.parent) for s, each in versions.items()}
            if len(parents) == 1:
                continue
            placed = versions[source]
            for key in (*(placed.transform or placed).parent_ids.values(), placed.root_link):
                link = self._scenes[source].by_id.get(key or "")
                if link and link.role == Role.LINK and link.key not in self._targets[source]:
                    ours, theirs = (link, None) if source == Source.OURS else (None, link)
                    revived = MergedObject(ours, theirs, parent=self._target(source, link.parent))
                    self._targets[source][link.key] = revived
                    yield revived

    def _choose_ids(self) -> dict[MergedObject, str]:
        """Give each object its file ID. Where two want the same one, ours keeps it."""
        in_use = self._scenes[Source.OURS].by_id.keys() | self._scenes[Source.THEIRS].by_id.keys()
        fresh = (str(n) for n in itertools.count(_FIRST_FRESH_ID) if str(n) not in in_use)
        wishes = {each: _taken(each, FILE_ID) for each in self._objects}
        owners: dict[str, MergedObject] = {}
        for side in Source:
            for each, (source, version) in wishes.items():
                if source == side:
                    owners[next(fresh) if version.key in owners else version.key] = each
        return {each: file_id for file_id, each in owners.items()}

    def _id(self, source: Source, key: str) -> str:
        """Return the file ID for a side's reference. One to a removed object becomes empty."""
        target = self._target(source, key)
        if target:
            return self._ids[target]
        return NO_OBJECT if key in self._scenes[source].by_id else key

    def _translate(self, source: Source, text: str) -> str:
        return document.replace_references(text, lambda k: local_reference(self._id(source, k)))

    def _is_untouched(self, merged: MergedObject) -> bool:
        """Return whether an object keeps our text: its fields, file IDs, parents and list."""
        ours = merged.ours
        if merged.fields is not None or not isinstance(ours, UnityObject):
            return False
        if self._lost_ids and not self._lost_ids.isdisjoint(
            (ours.key, *document.LOCAL_ID.findall(ours.document.text))
        ):
            return False
        if merged.placed_by != Source.OURS or len(ours.in_the_tree) != len(ours.parent_ids):
            return False
        if ours.is_transform and merged.parent and merged.parent.placed_by != Source.OURS:
            return False
        if not ours.listing:
            return True
        ranks = [
            child.ours.rank if child.ours and child.placed_by == Source.OURS else None
            for child in self._listed_by(merged)
        ]
        return not ours.listing.strays and ranks == list(range(len(ours.listing.entries)))

    def _document(self, merged: MergedObject) -> str:
        if self._is_untouched(merged):
            return _any(merged).document.text
        versions = _versions(merged)
        source, version = next(iter(versions.items()))
        if merged.fields is None:
            text = self._translate(source, version.document.text)
        else:
            text = splice.document(versions, merged.fields, self._translate)
        if version.document.class_id == document.META:
            return text
        start, _, rest = text.partition("&")
        text = f"{start}&{self._ids[merged]}{rest.lstrip('-0123456789')}"
        for name in version.parent_ids:
            text = self._with_parent(text, merged, name)
        return self._with_list(text, merged)

    def _with_parent(self, text: str, merged: MergedObject, name: str) -> str:
        """Make one of an object's references to a parent agree with the merged tree."""
        child = merged.parent if name == listing.FATHER else merged
        if not (child and (written := listing.PARENT_LINES[name].search(text))):
            return text
        parent, placed = child.parent, _versions(child)[child.placed_by]
        if name == listing.FATHER and not placed.transform:
            return text
        if parent and _any(parent).is_game_object:
            target = parent if name == listing.OWNER else self._transform(parent)
            file_id = self._ids[target] if target else written[1]
        elif parent and (part := self._by_id.get(written[1])) and part.parent is parent:
            file_id = written[1]  # which part of an instance it hangs from merged as a field
        else:
            key = (placed.transform or placed).parent_ids.get(name, NO_OBJECT)
            file_id = self._id(child.placed_by, key)
        return listing.with_parent(text, name, local_reference(file_id))

    def _transform(self, game_object: MergedObject) -> MergedObject | None:
        for source, version in _versions(game_object).items():
            if version.transform and (found := self._target(source, version.transform.key)):
                return found
        return None

    def _with_list(self, text: str, merged: MergedObject) -> str:
        """Make an object's list agree with the merged tree, but for what its side had wrong."""
        class_id = _any(merged).document.class_id
        if not (written := listing.read_listing(text, class_id)):
            return text
        source, version = _taken(merged, written.name)
        model = version.listing or written
        unlisted = {self._target(source, key) for key in model.unlisted}
        entries = [
            entry
            for child in self._listed_by(merged)
            if child not in unlisted and (entry := self._entry(child, model))
        ]
        entries += [(word, self._id(source, key)) for word, key in model.strays]
        if entries == written.entries or (model.strays and set(entries) == set(written.entries)):
            return text
        lines = (f"\n  - {word and f'{word}: '}{local_reference(key)}" for word, key in entries)
        return listing.with_list(text, written.name, "".join(lines) or " []")

    def _listed_by(self, merged: MergedObject) -> list[MergedObject]:
        holder = _any(merged)
        if holder.is_game_object:
            return [child for child in merged.children if _any(child).role == Role.COMPONENT]
        if not holder.is_transform:
            return [each for each in self._merged.top if _versions(each)]
        children = merged.parent.children if merged.parent else []
        return [child for child in children if _any(child).role == Role.NODE]

    def _entry(self, child: MergedObject, model: listing.Listing) -> tuple[str, str] | None:
        """Return the word and the file ID by which a list holds a child."""
        version = _any(child)
        if model.name == "m_Component":
            return version.document.class_id if model.by_class else "component", self._ids[child]
        if not version.is_instance:
            transform = self._transform(child)
            return ("", self._ids[transform]) if transform else None
        if model.name == "m_Roots":
            return "", self._ids[child]
        for source, each in _versions(child).items():
            if link := self._target(source, each.root_link):
                return "", self._ids[link]
        return None
