"""Versions that differ only in fields: reading and writing just the documents that changed."""

import copy

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.merged import MergedScene, Source
from flagpost.formats.scene.objects import Role, referred_keys
from flagpost.formats.scene.unity import document, root_order, splice
from flagpost.formats.scene.unity.model import UnityObject
from flagpost.formats.scene.unity.tree import UnityScene


def read(text: str, find_asset: FindAsset, task: Task, like: UnityScene) -> UnityScene | None:
    """Return a scene that shares the tree and the unchanged objects of `like`.

    Returns None if more than fields differ. Raises Unreadable.
    """
    known = [each.document for each in like.by_id.values()]
    if (changed := document.changed(text, like.heading, known)) is None:
        return None
    edited: dict[str, UnityObject] = {}
    for piece in changed:
        task.check()
        old, new = like.by_id[piece.file_id], UnityObject(piece, find_asset, task, None)
        if piece.stripped or _tree_lines(old) != _tree_lines(new):
            return None
        new.role, new.parent, new.rank, new.listing = old.role, old.parent, old.rank, old.listing
        new.in_the_tree, new.transform = old.in_the_tree, old.transform
        new.root_link = old.root_link
        if _loose_references(old, like) != _loose_references(new, like):
            return None
        edited[new.key] = new
    for each in list(edited.values()):
        if each.parent and like.by_id[each.parent].transform is like.by_id[each.key]:
            owner = edited.setdefault(each.parent, copy.copy(like.by_id[each.parent]))
            owner.transform = each
    scene = like.with_objects(edited)
    scene.by_id = like.by_id | edited
    return scene


def _tree_lines(each: UnityObject) -> object:
    """Return all that the tree and its problems take from an object's text, but for references."""
    return (
        each.document.class_id,
        each.document.stripped,
        each.parent_ids,
        each.listing and each.listing.entries,
        root_order.place(each.document.text),
        each.added_ids(),
    )


def _loose_references(each: UnityObject, scene: UnityScene) -> list[str]:
    """Return the references that dangle, or that keep a part of an instance in the file."""
    return [
        key
        for key in referred_keys(each.source)
        if key not in scene.by_id or scene.by_id[key].role == Role.LINK
    ]


def write(ours: UnityScene, merged: MergedScene) -> str:
    """Return our text with the merged fields of some objects. Every file ID stays."""
    texts = {key: each.document.text for key, each in ours.by_id.items()}
    for each in merged.objects:
        assert isinstance(each.ours, UnityObject) and isinstance(each.theirs, UnityObject)
        if each.fields is not None:
            versions = {Source.OURS: each.ours, Source.THEIRS: each.theirs}
            texts[each.ours.key] = splice.document(versions, each.fields, _same_ids)
    return ours.heading + "".join(texts.values())


def _same_ids(_source: Source, text: str) -> str:
    return document.replace_references(text, document.local_reference)
