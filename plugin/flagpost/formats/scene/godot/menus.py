"""The items of Godot 3's menus and lists, which it writes as one flat array."""

from collections.abc import Sequence

from flagpost.formats.scene.godot import literals
from flagpost.formats.scene.godot.variant import Array, Place, Variant
from flagpost.formats.scene.objects import Value

ITEM_SIZES = {"ItemList": 3, "OptionButton": 5, "PopupMenu": 10, "MenuButton": 10}  # in values


class MenuItems(Array):
    """A flat array, compared by the menu's items. Each begins with its text."""

    def __init__(self, place: Place, raw: str, item_size: int) -> None:
        super().__init__(place, raw)
        self._item_size = item_size

    def items(self) -> Sequence[Value] | None:
        if self.bracketed is None:
            return None
        values = [each.lead + each.value for each in self.bracketed.elements]
        size = self._item_size
        if len(values) % size or any(literals.string_in(text) is None for text in values[::size]):
            return super().items()
        return [
            Variant(self.place.inside(f"item {number}"), ", ".join(values[start : start + size]))
            for number, start in enumerate(range(0, len(values), size))
        ]
