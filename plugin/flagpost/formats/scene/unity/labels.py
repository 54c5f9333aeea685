"""The words in which Unity's editor shows fields and values."""

import math
import re

from flagpost.formats.format import FindAsset
from flagpost.formats.scene.unity.nodes import unquoted

ASSET = re.compile(r"\{fileID: (-?\d++),\s++guid: (\w++),\s++type: \d++\}")

_NAMES = {
    "m_AnchoredPosition": "Position",
    "m_CorrespondingSourceObject": "Prefab Source",
    "m_Father": "Parent",
    "m_IsActive": "Active",
    "m_LocalEulerAnglesHint": "Euler Angles",
    "m_LocalPosition": "Position",
    "m_LocalRotation": "Rotation",
    "m_LocalScale": "Scale",
    "m_Modifications": "Overrides",
    "m_SizeDelta": "Size",
    "m_StaticEditorFlags": "Static",
    "m_TagString": "Tag",
    "m_TransformParent": "Parent",
}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])")
_NUMBER = r"[-+\w.]++"
_VECTOR = re.compile(rf"\{{[xr]: {_NUMBER}(?:, [yzwgba]: {_NUMBER}){{1,3}}\}}")
_COMPONENT = re.compile(rf"(\w): ({_NUMBER})")
_BUILT_IN = "0" * 16  # how the GUIDs of Unity's own resources begin


def field(key: str) -> str:
    """Return a field's name. Only Unity's own, which begin with `m_`, are reworded."""
    if not key.startswith("m_"):
        return unquoted(key)
    words = _WORD_START.sub(" ", key[2:])
    return _NAMES.get(key) or words[:1].upper() + words[1:]


def inside(outer: str, key: str) -> str:
    """Return the name of a field that is part of another."""
    if not outer:
        return field(key)
    return f"{outer} / {field(key)}" if key.startswith("m_") else f"{outer}.{field(key)}"


def property_path(path: str) -> str:
    """Return the name of the field that an override sets."""
    first, *rest = path.replace(".Array.data[", "[").replace(".Array.size", ".size").split(".")
    label = field(first)
    for key in rest[:16]:
        is_axis = len(key) == 1 and first.startswith("m_")
        label = f"{label} {key.upper()}" if is_axis else inside(label, key)
    return ".".join([label, *rest[16:]])


def value(text: str, find_asset: FindAsset) -> str:
    """Return a value with its strings unquoted, its vectors short and its assets named."""
    if text.startswith(("'", '"')):
        return unquoted(text)
    text = _VECTOR.sub(lambda m: f"({', '.join(n for _, n in _COMPONENT.findall(m[0]))})", text)
    text = ASSET.sub(lambda match: asset(match[1], match[2], find_asset), text)
    return text.replace("{fileID: 0}", "None")


def asset(file_id: str, guid: str, find_asset: FindAsset) -> str:
    """Return an asset's path, and which part of it is meant unless that is the main one."""
    if guid.startswith(_BUILT_IN):
        return f"built-in asset {file_id}"
    path = find_asset(guid) or f"asset {guid}"
    return path if file_id.endswith("00000") else f"{path} (part {file_id})"


def color(text: str) -> str:
    """Return a colour as "#rrggbbaa", and nothing for another value."""
    if not (channels := _numbers(text, "rgba")):
        return ""
    return "#" + "".join(f"{round(min(max(each, 0), 1) * 255):02x}" for each in channels)


def euler_angles(text: str) -> str:
    """Return a quaternion as the Inspector's three angles, and nothing for another value."""
    numbers = _numbers(text, "xyzw")
    if not (length := math.hypot(*numbers)):
        return ""
    x, y, z, w = (each / length for each in numbers)
    sine = 2 * (w * x - y * z)
    if abs(sine) > 0.9999999:  # straight up or down, Y and Z turn about the same axis
        yaw = math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z))
        angles = math.copysign(math.pi / 2, sine), yaw, 0.0
    else:
        yaw = math.atan2(2 * (w * y + x * z), 1 - 2 * (x * x + y * y))
        roll = math.atan2(2 * (w * z + x * y), 1 - 2 * (x * x + z * z))
        angles = math.asin(sine), yaw, roll
    return f"({', '.join(f'{round(math.degrees(each), 3) + 0.0:g}' for each in angles)})"


def _numbers(text: str, axes: str) -> list[float]:
    """Return the finite numbers of a vector with exactly these axes, or else none."""
    components = _COMPONENT.findall(text) if _VECTOR.fullmatch(text) else []
    if "".join(axis for axis, _ in components) != axes:
        return []
    try:
        numbers = [float(number) for _, number in components]
    except ValueError:  # a word, in a script's field that only looks like a vector
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
