"""A prefab instance's overrides, matched by the part and the property that each sets."""

from collections.abc import Mapping

from flagpost.formats.format import FindAsset
from flagpost.formats.scene.objects import Noise, Value
from flagpost.formats.scene.unity import labels
from flagpost.formats.scene.unity.nodes import Node, unquoted
from flagpost.formats.scene.unity.values import Group, NodeValue, numbered

_SET_ON_EVERY_ROOT = ("m_RootOrder", "m_LocalEulerAnglesHint.x", "m_LocalRotation.w")


class Override(NodeValue):
    """One overridden property."""

    def shown(self) -> str:
        value, target = self.node.child("value"), self.node.child("objectReference")
        if target and target.value != "{fileID: 0}":
            value = target
        return labels.value(value.meaning(), self.find_asset) if value else ""

    def read_parts(self) -> None:
        return None


class RotationOverrides(Group):
    """The numbers of one part's rotation, which mean nothing one by one."""

    def shown(self) -> str:
        numbers = {_path(each.node): each.shown() for each in self.members.values()}
        axes = ", ".join(f"{axis}: {numbers.get(f'm_LocalRotation.{axis}')}" for axis in "xyzw")
        return labels.euler_angles(f"{{{axes}}}") or super().shown()

    def parts(self) -> None:
        return None


class Overrides(NodeValue):
    """All the overrides of one instance. Those of one array or rotation are a group."""

    def __init__(self, node: Node, find_asset: FindAsset, instance_name: str) -> None:
        super().__init__("Overrides", node, find_asset)
        self.order_matters = False
        self._instance_name = instance_name

    def shown(self) -> str:
        parts = self.parts()
        if parts is None:
            return super().shown()
        return ", ".join(f"{each.label} = {each.shown()}" for each in parts.values())

    def read_parts(self) -> Mapping[str, Value] | None:
        items = self.node.children
        if not (self.node.is_list and all(item.child("propertyPath") for item in items)):
            return None
        owners = self._owners()
        found: dict[str, Value] = {}
        arrays: dict[tuple[str, str], dict[str, NodeValue]] = {}
        rotations: dict[str, dict[str, NodeValue]] = {}
        for key, item in numbered((f"{_part(i)}\n{_path(i)}", i) for i in items).items():
            part, path = _part(item), _path(item)
            value = Override(labels.property_path(path) + owners[part], item, self.find_asset)
            if path == "m_RootOrder":
                value.noise = Noise.WITH_THE_TREE
            array, is_in_array, _ = path.partition(".Array.")
            if is_in_array:
                arrays.setdefault((part, array), {})[key] = value
            elif path.startswith(("m_LocalRotation.", "m_LocalEulerAnglesHint.")):
                rotations.setdefault(part, {})[key] = value
            else:
                found[key] = value
        for part, members in rotations.items():
            found[f"{part}\n@rotation"] = RotationOverrides(f"Rotation{owners[part]}", members)
        for (part, array), members in arrays.items():
            group = Group(labels.property_path(array) + owners[part], members)
            # Once its size is overridden, an index may mean another element on each side.
            paths = (_path(member.node) for member in members.values())
            group.merges_by_part = not any(path.endswith(".Array.size") for path in paths)
            found[f"{part}\n{array}.Array"] = group
        return found

    def _owners(self) -> dict[str, str]:
        """Return the words that say which part is meant. The instance's root needs none."""
        items = self.node.children
        owners = {_part(item): f" of part {_part(item).partition(' ')[0]}" for item in items}
        for item in items:
            if _path(item) == "m_Name":
                name = unquoted(item.get("value"))
                owners[_part(item)] = "" if name == self._instance_name else f" of {name}"
        for path in _SET_ON_EVERY_ROOT:
            parts = [_part(item) for item in items if _path(item) == path]
            if len(parts) == 1:
                owners[parts[0]] = ""
                break
        return owners


class Modification(NodeValue):
    """All that an instance changes in its prefab, and where it hangs."""

    def __init__(self, node: Node, find_asset: FindAsset, parts: Mapping[str, Value]) -> None:
        super().__init__("Overrides", node, find_asset)
        self.text = ", ".join(f"{key}: {each.text}" for key, each in parts.items()) + self.frame
        self._given_parts = parts

    def shown(self) -> str:
        parts = self._given_parts.values()
        return ", ".join(
            each.shown() if isinstance(each, Overrides) else f"{each.label} = {each.shown()}"
            for each in parts
            if each.noise == Noise.NEVER and not each.is_routine
        )

    def read_parts(self) -> Mapping[str, Value]:
        return self._given_parts


def _part(item: Node) -> str:
    """Return the file ID and GUID of an override's target."""
    target = item.get("target")
    found = labels.ASSET.fullmatch(target)
    return f"{found[1]} {found[2]}" if found else target.removeprefix("{fileID: ").rstrip("}")


def _path(item: Node) -> str:
    return unquoted(item.get("propertyPath"))
