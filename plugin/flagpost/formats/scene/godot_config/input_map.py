"""The actions of a project's input map, with their keys and buttons by name."""

from collections.abc import Mapping
from functools import cached_property

from flagpost.formats.scene.godot import literals
from flagpost.formats.scene.godot.literals import Element
from flagpost.formats.scene.godot.variant import Array, Dictionary, Place, Variant
from flagpost.formats.scene.objects import Value

_EVENTS = '"events"'
_SPECIAL = (1 << 22, 1 << 24)  # where the keys without a character begin, in Godot 4 and 3
_KEYS = (
    "Escape Tab Backtab Backspace Enter Kp_Enter Insert Delete Pause Print SysReq Clear Home End "
    "Left Up Right Down PageUp PageDown Shift Ctrl Meta Alt CapsLock NumLock ScrollLock "
    "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16"
)
_KEYPAD = ("Multiply", "Divide", "Subtract", "Period", "Add", *"0123456789")
_KEY_NAMES = {
    ord(" "): "Space",
    **{
        special + number: name.replace("_", " ")
        for special in _SPECIAL
        for number, name in enumerate(_KEYS.split(), 1)
    },
    **{
        special + number: f"Kp {name}"
        for special in _SPECIAL
        for number, name in enumerate(_KEYPAD, 0x81)
    },
}
_KEY_CODES = {  # the first of them that is set decides
    "keycode": "",
    "scancode": "",
    "physical_keycode": " (physical)",
    "physical_scancode": " (physical)",
    "key_label": " (Unicode)",
}
_MODIFIERS = {
    "Ctrl or Command": ("command_or_control_autoremap",),
    "Ctrl": ("ctrl_pressed", "control"),
    "Shift": ("shift_pressed", "shift"),
    "Alt": ("alt_pressed", "alt"),
    "Meta": ("meta_pressed", "meta"),
}
_MOUSE_BUTTONS = {
    "1": "Left Mouse Button",
    "2": "Right Mouse Button",
    "3": "Middle Mouse Button",
    "4": "Mouse Wheel Up",
    "5": "Mouse Wheel Down",
    "6": "Mouse Wheel Left",
    "7": "Mouse Wheel Right",
}


class Action(Dictionary):
    """An action's dead zone and events."""

    def described(self) -> str:
        entries = dict(self.entries or {})
        if (events := entries.pop(_EVENTS, None)) is None:
            return super().described()
        return "; ".join(each.shown() for each in (events, *entries.values()))

    def child(self, place: Place, element: Element) -> Variant:
        if element.key != _EVENTS:
            return super().child(place, element)
        return _Events(place._replace(path=()), element.value)


class _Events(Array):
    def described(self) -> str:
        if (events := self.items()) is None:
            return super().described()
        return ", ".join(each.shown() for each in events) or "no events"

    def child(self, place: Place, element: Element) -> Variant:
        return _Event(self.place, element.value)


class _Event(Variant):
    def described(self) -> str:
        settings = self._settings
        if not (name := _name(self.frame, settings)):
            return super().described()
        held = [key for key, names in _MODIFIERS.items() if "true" in map(settings.get, names)]
        return "+".join([*held, name])

    @property
    def frame(self) -> str:  # type: ignore[override]
        """Its class."""
        return self._elements[0].value if self._elements else ""

    def parts(self) -> Mapping[str, Value]:
        place = self.place.inside(_name(self.frame, self._settings) or self.frame)
        return {name: Variant(place.inside(name), raw) for name, raw in self._settings.items()}

    def parts_since(self, old: Value | None) -> Mapping[str, Value] | None:
        """Return its settings only where its name does not tell what changed."""
        return self.parts() if old and old.shown() == self.shown() else None

    @cached_property
    def _elements(self) -> list[Element]:
        call = literals.cut(self.text)
        return call.elements if call and call.kind == "Object" else []

    @cached_property
    def _settings(self) -> dict[str, str]:
        return {each.key.strip('"'): each.value for each in self._elements[1:]}


def _name(kind: str, settings: dict[str, str]) -> str:
    """Return the key, button or axis of an event, or nothing for another kind."""
    button, device = settings.get("button_index", "0"), settings.get("device", "0")
    on_device = " (all devices)" if device == "-1" else f" (device {device})"
    if kind == "InputEventKey":
        codes = [name for name in _KEY_CODES if settings.get(name, "0") != "0"]
        return _key_name(settings[codes[0]]) + _KEY_CODES[codes[0]] if codes else "(unset)"
    if kind == "InputEventMouseButton":
        clicks = " (double click)" if settings.get("double_click") == "true" else ""
        return _MOUSE_BUTTONS.get(button, f"Mouse Button {button}") + clicks
    if kind == "InputEventJoypadButton":
        return f"Joypad Button {button}{on_device}"
    if kind == "InputEventJoypadMotion":
        sign = "-" if settings.get("axis_value", "").startswith("-") else "+"
        return f"Joypad Axis {settings.get('axis', '0')} {sign}{on_device}"
    return ""


def _key_name(code: str) -> str:
    number = int(code) if code.isdecimal() and len(code) < 10 else 0
    if number in _KEY_NAMES:
        return _KEY_NAMES[number]
    return chr(number) if number < 0x10000 and chr(number).isprintable() else f"Key {code}"
