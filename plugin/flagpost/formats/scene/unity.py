"""Reading Unity's scenes, prefabs and assets. Theirs is a small YAML that parsers reject."""

import re
from collections import Counter

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.objects import MAX_DEPTH, MAX_PATH, SceneObject, Unreadable, reference

_DOCUMENT = re.compile(r"^--- !u!\d++ &(-?\d++)( stripped)?\n(\w++):[ ]*+$", re.MULTILINE)
_LINE = re.compile(r"( *+)(- |-$)?(?:([^\s:{\[\"'][^:]*+):(?: |$))?(.*)")
_REFERENCE = re.compile(r"\{fileID: (-?\d++)(?:,\s++guid: (\w++),\s++type: \d++)?\}")
_OVERRIDE = re.compile(r"m_Modification\.m_Modifications\[\d++\]\.(?=propertyPath$)")
# These only repeat the tree, or count the file format's versions.
_STRUCTURE = re.compile(
    r"(m_Component|m_Children|m_Roots)\b|(m_GameObject|m_Father|m_RootOrder|m_Name)$"
    r"|m_Modification\.m_TransformParent$|(.*\.)?serializedVersion$"
)


def _flatten(body: str, task: Task) -> dict[str, str]:
    """Return each value of a document by its path, such as `m_Materials[0]`."""
    values: dict[str, list[str]] = {}
    stack: list[tuple[int, str]] = [(-1, "")]
    items: Counter[str] = Counter()
    last, last_indent = None, 0
    for line in body.split("\n"):
        task.check()
        if not (line.strip() and (parts := _LINE.match(line))):
            continue
        indent, dash, key, value = len(parts[1]), parts[2], parts[3], parts[4]
        if last is not None and (indent > last_indent or not (dash or key)):
            values[last].append(line.strip())  # a long value is wrapped onto deeper lines
            continue
        # A list's dashes stand in the same column as its key.
        column = indent + 1 if dash else indent
        while stack[-1][0] >= column:
            stack.pop()
        if dash:
            above = stack[-1][1]
            items[above] += 1
            stack.append((column, f"{above}[{items[above] - 1}]"))
        elif not key:
            raise Unreadable
        last_indent = indent + 2 if dash and key else indent
        path = f"{stack[-1][1]}.{key}".lstrip(".")[-MAX_PATH:] if key else stack[-1][1]
        if key:
            stack.append((last_indent, path))
        if len(stack) > MAX_DEPTH:
            raise Unreadable
        last = path if value else None
        if value:
            values[path] = [value]
    return {path: " ".join(pieces) for path, pieces in values.items()}


def _target(fields: dict[str, str], name: str) -> str | None:
    """Return the file ID that a field refers to, or None for no object."""
    found = _REFERENCE.match(fields.get(name, ""))
    return found[1] if found and found[1] != "0" else None


def _name_overrides(fields: dict[str, str]) -> dict[str, str]:
    """Turn a prefab instance's rows of overrides into fields, each named for its property."""
    rows = [match[0] for name in fields if (match := _OVERRIDE.match(name))]
    uses = Counter(fields[f"{row}propertyPath"] for row in rows)
    plain = {k: v for k, v in fields.items() if not k.startswith("m_Modification.m_Modifications")}
    for row in rows:
        name = fields[f"{row}propertyPath"]
        if uses[name] > 1 and name in plain:
            name += f" of {_target(fields, f'{row}target')}"
        plain[name] = fields.get(f"{row}value") or fields.get(f"{row}objectReference", "")
    return plain


def read(text: str, find_asset: FindAsset, task: Task) -> list[SceneObject]:
    """Read the game objects and components of a Unity YAML file. Raises Unreadable."""
    _, *pieces = _DOCUMENT.split(text)
    documents = [
        (key, bool(stripped), kind, _name_overrides(_flatten(body, task)))
        for key, stripped, kind, body in zip(*[iter(pieces)] * 4, strict=True)
    ]
    if not documents:
        raise Unreadable
    # A stripped object stands for a part of a prefab instance, and a transform for its game object.
    instance = {
        k: _target(f, "m_PrefabInstance") or k for k, stripped, _, f in documents if stripped
    }
    owner = {key: _target(fields, "m_GameObject") for key, _, _, fields in documents} | instance
    transform = {owner[key]: fields for key, _, _, fields in documents if "m_Father" in fields}
    rank = {
        owner.get(_target(fields, name) or ""): place
        for _, _, _, fields in documents
        for place, name in enumerate(fields)
        if name.startswith(("m_Children[", "m_Roots["))
    }

    def resolve(match: re.Match[str]) -> str:
        if match[2]:
            part = "" if match[1].endswith("00000") else f" (part {match[1]})"
            return (find_asset(match[2]) or f"asset {match[2]}") + part
        return "none" if match[1] == "0" else reference(instance.get(match[1], match[1]))

    objects = []
    for key, stripped, kind, fields in documents:
        if stripped or kind == "SceneRoots":
            continue
        father = _target(transform.get(key, {}), "m_Father")
        father = father or _target(fields, "m_Modification.m_TransformParent")
        parent = owner.get(father) if father else owner[key]
        shown = {
            k: _REFERENCE.sub(resolve, v) for k, v in fields.items() if not _STRUCTURE.match(k)
        }
        script = shown.get("m_Script", "").rpartition("/")[2]
        name = fields.get("m_Name") or (
            script.removesuffix(".cs") if script.endswith(".cs") else kind
        )
        parent = parent and instance.get(parent, parent)
        objects.append(SceneObject(key, name, kind, parent, shown, key, rank.get(key)))
    return objects


def guid_in(meta: bytes) -> str | None:
    """Return the GUID that a .meta file gives its asset."""
    found = re.search(rb"guid: (\w+)", meta)
    return found[1].decode() if found else None
