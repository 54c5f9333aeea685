"""What the dialogs are made of, so that they look and answer alike."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QRectF, QSize, Qt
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
    layout = QVBoxLayout(dialog)
    layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN - 2)
    layout.setSpacing(10)
    if least_width:
        layout.addStrut(least_width - 2 * MARGIN)
    return layout


def resize(dialog: QDialog, width: int, height: int) -> None:
    """No larger than the screen, so that the buttons can be reached."""
    room = dialog.screen().availableSize() - _WINDOW_FRAME
    dialog.resize(room.boundedTo(QSize(width, height)))


def heading(text: str = "", scale: float = 1) -> Label:
    label = Label(text, wrap=scale > 1)
    label.setFont(theme.scaled(label.font(), scale, bold=True))
    return label


def spoken(title: str) -> str:
    """A control's accessible name: its title without the mnemonic and the dots."""
    return title.replace("&", "").rstrip("…")


def label_for(control: QWidget, title: str) -> QLabel:
    """Its mnemonic leads to the control."""
    label = QLabel(title)
    label.setBuddy(control.focusProxy() or control)  # a label does not follow a proxy
    label.setMinimumWidth(label.sizeHint().width() + 2)  # the underlined letter is not kerned
    return label


def push(title: str, clicked: Callable[[], object]) -> QPushButton:
    """In a dialog, Enter presses it while it has the focus, and otherwise the default button."""
    button = QPushButton(title)
    button.setAccessibleName(spoken(title))
    button.clicked.connect(lambda: clicked())
    return button


def allow(control: QWidget, obstacle: str, purpose: str = "") -> None:
    """Enable a control unless there is an obstacle, which is then its tooltip."""
    control.setEnabled(not obstacle)
    control.setToolTip(tooltip(obstacle or purpose))


def answers(go: QPushButton | None, back: QPushButton, *others: QPushButton) -> QDialogButtonBox:
    """In the platform's order. Once they are in the dialog, make one of them its default."""
    box, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
    if go:
        box.addButton(go, roles.AcceptRole)
    for button in others:
        box.addButton(button, roles.ActionRole)
    box.addButton(back, roles.RejectRole)
    return box


def _outline(button: QCheckBox | QRadioButton, part: QStyle.SubElement, radius: int) -> None:
    """Fusion draws an empty box or ring dark on dark."""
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
    def __init__(self, title: str = "", *, name: str = "") -> None:
        super().__init__(title)
        self.setAccessibleName(name or spoken(title))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _outline(self, QStyle.SubElement.SE_CheckBoxIndicator, 1)


class Radio(QRadioButton):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setAccessibleName(spoken(title))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _outline(self, QStyle.SubElement.SE_RadioButtonIndicator, self.height())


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


def ask_first(
    parent: QWidget, question: str, details: str, verb: str, agreed: Callable[[], object]
) -> None:
    """Cancel is the default, and does nothing. Only `question` may hold a user's text.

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
    chooser = QFileDialog(parent, title, start)
    chooser.setFileMode(QFileDialog.FileMode.Directory)
    chooser.setOption(QFileDialog.Option.ShowDirsOnly)
    chooser.accepted.connect(lambda: chosen(chooser.selectedFiles()[0]))
    chooser.finished.connect(chooser.deleteLater)
    chooser.open()
