"""Putting a scene's values and objects into words."""

import itertools
import re

from flagpost.formats.scene.objects import NAME, REFERENCE, Noise, Role, Scene, SceneObject, Value
from flagpost.formats.scene.version import Version

MAX_VALUE = 400  # characters
ORDER_LABELS = {Role.NODE: "order of children", Role.COMPONENT: "order of components"}
FIELD_ORDER = "order of properties"
_CONTEXT = 40  # characters kept before the first difference


def shown(text: str, scene: Scene, *, exact: bool = False) -> str:
    """Replace each reference with its object's name. `exact` adds the key, to tell twins apart."""

    def name(match: re.Match[str]) -> str:
        target = scene.objects.get(match[1])
        if target is None:
            return f"a missing object ({match[1]})"
        found = describe(target, scene) if target.role == Role.RESOURCE else scene.path(target)
        return f"{found} (#{target.key})" if exact else found

    return REFERENCE.sub(name, text)


def describe(subject: SceneObject, scene: Scene) -> str:
    """Return an object's type and fields on one line. What it refers to is only named."""

    def name(match: re.Match[str]) -> str:
        target = scene.objects.get(match[1])
        if target is None:
            return "a missing object"
        return target.type if target.role == Role.RESOURCE else scene.path(target)

    fields = [
        f"{value.label} = {REFERENCE.sub(name, value.shown()[: 2 * MAX_VALUE])}"
        for value in own_fields(subject)[:MAX_VALUE]
    ]
    text = f"{subject.type} ({', '.join(fields)})" if fields else subject.type
    return _cut(text.replace("\0", "").strip(), 0)


def own_fields(subject: SceneObject) -> list[Value]:
    """Return the fields that say more than an object's name, type and place do."""
    return [
        value
        for key, value in subject.fields.items()
        if key != NAME
        and value.noise in (Noise.NEVER, Noise.WHEN_DROPPED)
        and not value.is_routine
        and value.shown() != subject.type
    ]


def both_sides(
    old: Value | None, old_scene: Scene, new: Value | None, new_scene: Scene
) -> tuple[str | None, str | None]:
    """Return two different values as they are shown, in words that differ too."""
    one = shown(old.shown(), old_scene) if old else None
    other = shown(new.shown(), new_scene) if new else None
    if old and new and one == other:
        one, other = shown(old.text, old_scene), shown(new.text, new_scene)
        if one == other:
            one = shown(old.text, old_scene, exact=True)
            other = shown(new.text, new_scene, exact=True)
    return abridge(one, other)


def orders(
    old: Version, old_ids: list[str], new: Version, new_ids: list[str]
) -> tuple[str | None, str | None]:
    """Return two orders of the children that both have. Twins are told apart by their keys."""
    shared = set(old_ids) & set(new_ids)
    lists = [
        [version.objects[object_id] for object_id in ids if object_id in shared]
        for version, ids in ((old, old_ids), (new, new_ids))
    ]
    texts = [", ".join(child.name for child in children) for children in lists]
    if texts[0] == texts[1]:
        texts = [", ".join(f"{c.name} (#{c.key})" for c in children) for children in lists]
    return abridge(*texts)


def field_orders(old: SceneObject, new: SceneObject) -> tuple[str | None, str | None]:
    """Return the stretch of an object's fields that is in another order, in both orders."""
    before = [key for key in old.fields if key in new.fields]
    after = [key for key in new.fields if key in old.fields]
    moved = [place for place, key in enumerate(before) if key != after[place]]
    stretches = (keys[moved[0] : moved[-1] + 1] for keys in (before, after))
    return abridge(*(", ".join(new.fields[key].label for key in keys) for keys in stretches))


def abridge(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Cut two long texts to the stretch where they begin to differ."""
    pairs = zip(old or "", new or "", strict=False)
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    start = same - _CONTEXT if same > MAX_VALUE // 2 else 0
    return old and _cut(old, start), new and _cut(new, start)


def _cut(text: str, start: int) -> str:
    head = "…" if start else ""
    tail = "…" if len(text) > start + MAX_VALUE else ""
    return head + text[start : start + MAX_VALUE] + tail
