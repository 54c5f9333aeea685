"""What the dialogs are made of, so that they look and answer alike."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLabel,
    QMessageBox,
    QPushButton,
    QRadioButton,
    QStyle,
    QStyleOptionButton,
    QVBoxLayout,
    QWidget,
)

from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import tooltip

MARGIN = 16
_WINDOW_FRAME = QSize(16, 40)  # an allowance: its size is not known before the window is shown


def column(dialog: QWidget, least_width: int = 0) -> QVBoxLayout:
    """Give a dialog its vertical layout, with the usual margins."""
    layout = QVBoxLayout(dialog)
    layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN - 2)
    layout.setSpacing(10)
    if least_width:
        layout.addStrut(least_width - 2 * MARGIN)
    return layout


def resize(dialog: QDialog, width: int, height: int) -> None:
    """Resize a dialog, but not beyond the screen, so that its buttons can be reached."""
    room = dialog.screen().availableSize() - _WINDOW_FRAME
    dialog.resize(room.boundedTo(QSize(width, height)))
    if dialog.isVisible():
        screen, frame = dialog.screen().availableGeometry(), dialog.frameGeometry()
        beyond = QPoint(
            max(frame.right() - screen.right(), 0), max(frame.bottom() - screen.bottom(), 0)
        )
        if not beyond.isNull():
            dialog.move(frame.topLeft() - beyond)


def heading(text: str = "", scale: float = 1) -> Label:
    """Return a bold label. One that is scaled up wraps."""
    label = Label(text, wrap=scale > 1)
    label.setFont(theme.scaled(label.font(), scale, bold=True))
    return label


def accessible_name(title: str) -> str:
    """Return a control's accessible name: its title without the mnemonic and the dots."""
    return title.replace("&", "").rstrip("…")


def label_for(control: QWidget, title: str) -> QLabel:
    """Return a label whose mnemonic leads to the control."""
    label = QLabel(title)
    label.setBuddy(control.focusProxy() or control)  # a label does not follow a proxy
    label.setMinimumWidth(label.sizeHint().width() + 2)  # the underlined letter is not kerned
    return label


def push_button(title: str, clicked: Callable[[], object]) -> QPushButton:
    """Return a button that calls `clicked`.

    In a dialog, Enter presses it while it has the focus, and otherwise the default button.
    """
    button = QPushButton(title)
    button.setAccessibleName(accessible_name(title))
    button.clicked.connect(lambda: clicked())
    return button


def enable_unless(control: QWidget, obstacle: str, purpose: str = "") -> None:
    """Enable a control unless there is an obstacle, which is then its tooltip."""
    control.setEnabled(not obstacle)
    control.setToolTip(tooltip(obstacle or purpose))


def button_box(go: QPushButton | None, back: QPushButton, *others: QPushButton) -> QDialogButtonBox:
    """Return a dialog's buttons in the platform's order.

    Once they are in the dialog, make one of them its default.
    """
    box = QDialogButtonBox()
    roles = QDialogButtonBox.ButtonRole
    if go:
        box.addButton(go, roles.AcceptRole)
    for button in others:
        box.addButton(button, roles.ActionRole)
    box.addButton(back, roles.RejectRole)
    return box


def _draw_outline(button: QCheckBox | QRadioButton, part: QStyle.SubElement, radius: int) -> None:
    """Draw a check box's or a radio button's edge, which Fusion draws dark on dark."""
    if button.style().name() == "fusion" and theme.is_dark(button.palette()):
        option = QStyleOptionButton()
        button.initStyleOption(option)
        place = QRectF(button.style().subElementRect(part, option, button))
        with QPainter(button) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                theme.color(button.palette(), "accent" if button.hasFocus() else "faint")
            )
            painter.drawRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


class CheckBox(QCheckBox):
    """A check box with an accessible name, which can be seen in a dark palette."""

    def __init__(self, title: str = "", *, name: str = "") -> None:
        super().__init__(title)
        self.setAccessibleName(name or accessible_name(title))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _draw_outline(self, QStyle.SubElement.SE_CheckBoxIndicator, 1)


class Radio(QRadioButton):
    """A radio button with an accessible name, which can be seen in a dark palette."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setAccessibleName(accessible_name(title))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _draw_outline(self, QStyle.SubElement.SE_RadioButtonIndicator, self.height())


class Outcome(Label):
    """How the last request ended. It takes no room while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__(wrap=True)
        self.hide()

    def say(self, text: str, tone: theme.Tone = "muted") -> None:
        self.tone = tone
        self.setText(text)
        self.setVisible(bool(text))

    def fail(self, error: FlagpostError) -> None:
        if isinstance(error, Cancelled):
            self.say(self.tr("Cancelled."))
        else:
            self.say(str(error), "danger")


def confirm(
    parent: QWidget, question: str, details: str, verb: str, agreed: Callable[[], object]
) -> None:
    """Ask before a destructive step, and call `agreed` if the user picks `verb`.

    Cancel is the default, and does nothing. Only `question` may hold a user's text.

    The verb has no mnemonic, since a message box takes one without Alt.
    """
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(verb)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.setInformativeText(details)
    go = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    cancel = box.addButton(
        QCoreApplication.translate("Question", "Cancel"), QMessageBox.ButtonRole.RejectRole
    )
    for button in (go, cancel):
        button.setAccessibleName(button.text())
    box.setDefaultButton(cancel)
    go.clicked.connect(lambda: agreed())
    box.open()


def choose_folder(
    parent: QWidget, title: str, chosen: Callable[[str], object], start: str = ""
) -> None:
    """Open a folder chooser, and call `chosen` unless it is cancelled."""
    chooser = QFileDialog(parent, title, start)
    chooser.setFileMode(QFileDialog.FileMode.Directory)
    chooser.setOption(QFileDialog.Option.ShowDirsOnly)
    chooser.accepted.connect(lambda: chosen(chooser.selectedFiles()[0]))
    chooser.finished.connect(chooser.deleteLater)
    chooser.open()
