"""The keys of an animation's track, which Godot stores as one list for each of their aspects."""

from collections.abc import Sequence
from functools import cached_property

from flagpost.formats.scene.godot import literals
from flagpost.formats.scene.godot.variant import Collection
from flagpost.formats.scene.objects import Value

_COLUMNS = '"times"', '"transitions"', '"values"'


class Keyframes(Collection):
    """A track's keys. They are compared key by key, and merged as one."""

    @property
    def frame(self) -> str:  # type: ignore[override]
        others = (f"{key}:{raw}," for key, raw in self._entries.items() if key not in _COLUMNS)
        return literals.meaning("".join(others))

    def items(self) -> Sequence[Value] | None:
        lists = [literals.cut(self._entries.get(key, "")) for key in _COLUMNS]
        columns = [[each.value for each in found.elements] for found in lists if found]
        if len(columns) != len(_COLUMNS) or len(set(map(len, columns))) != 1:
            return None
        return [_Key(self.label, *aspects) for aspects in zip(*columns, strict=True)]

    @cached_property
    def _entries(self) -> dict[str, str]:
        elements = self.bracketed.elements if self.bracketed else []
        return {each.key: each.value for each in elements}


class _Key(Value):
    def __init__(self, label: str, time: str, transition: str, value: str) -> None:
        super().__init__(label, literals.meaning(f"{time},{transition},{value}"))
        self._time, self._transition, self._value = time, literals.meaning(transition), value

    def shown(self) -> str:
        easing = "" if self._transition == "1" else f", easing {self._transition}"
        return f"{self._time} s: {literals.tidy(self._value)}{easing}"
