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
from flagpost_ui.widgets.forms import CheckBox, accessible_name
from flagpost_ui.widgets.text import tooltip

_CUSTOM = -1
_LARGEST = 1_000_000


class Field(NamedTuple):
    """A control, with the functions that read and write its value."""

    widget: QWidget
    read: Callable[[], Value]
    write: Callable[[Value], None]


def checkbox(box: CheckBox) -> Field:
    """Return a field for a check box."""
    return Field(box, box.isChecked, lambda value: box.setChecked(bool(value)))


def count(name: str, zero: str) -> Field:
    """Return a field for a whole number. `zero` is shown in place of 0."""
    box = QSpinBox(maximum=_LARGEST)
    box.setSpecialValueText(zero)
    box.setAccessibleName(accessible_name(name))
    return Field(box, box.value, lambda value: box.setValue(int(value)))


def gigabytes(name: str, zero: str) -> Field:
    """Return a field for a size in GB. `zero` is shown in place of 0."""
    box = QDoubleSpinBox(maximum=_LARGEST, decimals=1)
    box.setSuffix(QCoreApplication.translate("Settings", " GB"))
    box.setSpecialValueText(zero)
    box.setAccessibleName(accessible_name(name))
    return Field(box, box.value, lambda value: box.setValue(float(value)))


def one_of(name: str, titles: dict[str, str]) -> Field:
    """Return a field for a choice. `titles` maps each value to what is shown."""
    box = QComboBox()
    box.setAccessibleName(accessible_name(name))
    for value, title in titles.items():
        box.addItem(title, value)
    return Field(box, box.currentData, lambda value: box.setCurrentIndex(box.findData(value)))


def line(name: str, example: str) -> Field:
    """Return a field for a line of text."""
    edit = QLineEdit(placeholderText=example)
    edit.setAccessibleName(accessible_name(name))
    return Field(edit, lambda: edit.text().strip(), lambda value: edit.setText(str(value)))


def days(name: str, number_name: str) -> Field:
    """Return a field for a number of days, with presets."""
    chooser = _Days(name, number_name)
    return Field(chooser, chooser.value, lambda value: chooser.set_value(int(value)))


class _Days(QWidget):
    """A preset, or any number of days."""

    def __init__(self, name: str, number_name: str) -> None:
        super().__init__()
        self._presets = QComboBox()
        self._presets.setAccessibleName(accessible_name(name))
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
        self.project_only = CheckBox(name=name.format(name=control.accessibleName()))
        self.project_only.setParent(field.widget)
        self.project_only.hide()  # a page shows it where a project may have its own value
        purpose = QCoreApplication.translate(
            "Settings",
            "Ticked, the value is this project's own. Untick to go back to the machine's value.",
        )
        self.project_only.setToolTip(tooltip(purpose))
        self.project_only.clicked.connect(self._on_project_only_clicked)
        self._machine: Value = 0
        self._override: Value | None = None

    def show(self, machine: Value, override: Value | None) -> None:
        # Read back, so that a value which the field rounds does not count as edited.
        self.field.write(machine)
        self._machine = self.field.read()
        self._override = None
        if override is not None:
            self.field.write(override)
            self._override = self.field.read()
        self.project_only.setChecked(override is not None)

    def edits(self, key: str) -> tuple[dict[str, Value | None], dict[str, Value | None]]:
        """Return what the user changed: for the machine, and for this project."""
        value = self.field.read()
        project_only = self.project_only.isChecked()
        override = value if project_only else None
        return (
            {} if project_only or value == self._machine else {key: value},
            {} if override == self._override else {key: override},
        )

    def _on_project_only_clicked(self, project_only: bool) -> None:
        if not project_only:
            self.field.write(self._machine)


class ProjectSetting(Setting):
    """A field whose value is always this project's own."""

    def edits(self, key: str) -> tuple[dict[str, Value | None], dict[str, Value | None]]:
        value = self.field.read()
        shown = self._machine if self._override is None else self._override
        return {}, {} if value == shown else {key: value}
