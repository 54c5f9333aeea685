"""The controls of Preferences, each holding one key's value."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from flagpost.base.values import Value
from flagpost_ui.widgets.forms import CheckBox, spoken
from flagpost_ui.widgets.text import tooltip

_CUSTOM = -1
_LARGEST = 1_000_000


class Field(NamedTuple):
    widget: QWidget
    read: Callable[[], Value]
    write: Callable[[Value], None]


def ticked(box: CheckBox) -> Field:
    return Field(box, box.isChecked, lambda value: box.setChecked(bool(value)))


def count(name: str, zero: str) -> Field:
    box = QSpinBox(maximum=_LARGEST)
    box.setSpecialValueText(zero)
    box.setAccessibleName(spoken(name))
    return Field(box, box.value, lambda value: box.setValue(int(value)))


def gigabytes(name: str, zero: str) -> Field:
    box = QDoubleSpinBox(maximum=_LARGEST, decimals=1)
    box.setSuffix(QCoreApplication.translate("Settings", " GB"))
    box.setSpecialValueText(zero)
    box.setAccessibleName(spoken(name))
    return Field(box, box.value, lambda value: box.setValue(float(value)))


def one_of(name: str, titles: dict[str, str]) -> Field:
    box = QComboBox()
    box.setAccessibleName(spoken(name))
    for value, title in titles.items():
        box.addItem(title, value)
    return Field(box, box.currentData, lambda value: box.setCurrentIndex(box.findData(value)))


def line(name: str, example: str) -> Field:
    edit = QLineEdit(placeholderText=example)
    edit.setAccessibleName(spoken(name))
    return Field(edit, lambda: edit.text().strip(), lambda value: edit.setText(str(value)))


def days(name: str, number_name: str) -> Field:
    chooser = _Days(name, number_name)
    return Field(chooser, chooser.value, lambda value: chooser.set_value(int(value)))


class _Days(QWidget):
    """A preset, or any number of days."""

    def __init__(self, name: str, number_name: str) -> None:
        super().__init__()
        self._presets = QComboBox()
        self._presets.setAccessibleName(spoken(name))
        for title, number in (
            (self.tr("1 week"), 7),
            (self.tr("2 weeks"), 14),
            (self.tr("30 days"), 30),
            (self.tr("A number of days"), _CUSTOM),
            (self.tr("Forever"), 0),
        ):
            self._presets.addItem(title, number)
        self._number = QSpinBox(minimum=1, maximum=_LARGEST)
        self._number.setAccessibleName(number_name)
        self._presets.currentIndexChanged.connect(self._preset_changed)
        self.setFocusProxy(self._presets)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._presets, 1)
        layout.addWidget(self._number)
        self._preset_changed()

    def value(self) -> int:
        preset = int(self._presets.currentData())
        return self._number.value() if preset == _CUSTOM else preset

    def set_value(self, number: int) -> None:
        self._number.setValue(number or 30)
        preset = self._presets.findData(number)
        self._presets.setCurrentIndex(preset if preset >= 0 else self._presets.findData(_CUSTOM))

    def _preset_changed(self) -> None:
        self._number.setVisible(self._presets.currentData() == _CUSTOM)


class Setting:
    """A field, and the box that makes its value this project's own."""

    def __init__(self, field: Field) -> None:
        self.field = field
        name = QCoreApplication.translate("Settings", "This project only: {name}")
        control = field.widget.focusProxy() or field.widget
        self.own = CheckBox(name=name.format(name=control.accessibleName()))
        self.own.setParent(field.widget)
        self.own.hide()  # a page shows it where a project may have its own value
        purpose = QCoreApplication.translate(
            "Settings",
            "Ticked, the value is this project's own. Untick to go back to the machine's value.",
        )
        self.own.setToolTip(tooltip(purpose))
        self.own.clicked.connect(self._own_clicked)
        self._machine: Value = 0
        self._override: Value | None = None

    def show(self, machine: Value, override: Value | None) -> None:
        # Read back, so that a value which the field rounds does not count as edited.
        self.field.write(machine)
        self._machine, self._override = self.field.read(), None
        if override is not None:
            self.field.write(override)
            self._override = self.field.read()
        self.own.setChecked(override is not None)

    def edits(self, key: str) -> tuple[dict[str, Value | None], dict[str, Value | None]]:
        """What the user changed: for the machine, and for this project."""
        value, own = self.field.read(), self.own.isChecked()
        override = value if own else None
        return (
            {} if own or value == self._machine else {key: value},
            {} if override == self._override else {key: override},
        )

    def _own_clicked(self, own: bool) -> None:
        if not own:
            self.field.write(self._machine)
