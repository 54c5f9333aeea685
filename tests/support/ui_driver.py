"""Drives the panel as a user would: by accessible names, with clicks and keys."""

import gc
import time

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QMenu,
    QPlainTextEdit,
    QTableView,
    QTextEdit,
    QWidget,
)

from flagpost_ui.panel.transcript.rows import MessageRow


def pump():
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition, seconds=30):
    """Run the event loop until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            showing = [texts(window) for window in QApplication.topLevelWidgets()]
            raise AssertionError(f"Gave up waiting. On screen: {showing}")
        pump()
        time.sleep(0.01)
    return found


def close(panel):
    panel.shutdown()
    panel.close()
    panel.deleteLater()
    pump()
    gc.collect()


def visible(parent, kind=QWidget):
    return [widget for widget in parent.findChildren(kind) if widget.isVisible()]


def named(parent, name, kind=QWidget):
    return [widget for widget in visible(parent, kind) if widget.accessibleName() == name]


def texts(parent):
    """Everything that can be read in a widget, except the list of a plan."""
    return "\n".join(
        [label.text() for label in visible(parent, QLabel)]
        + [edit.toPlainText() for edit in visible(parent, QPlainTextEdit)]
        + [edit.toPlainText() for edit in visible(parent, QTextEdit)]
        + [button.accessibleName() for button in visible(parent, QAbstractButton)]
    )


def click(parent, name):
    """Click the last button of this name, once there is an enabled one."""
    buttons = until(lambda: [b for b in named(parent, name, QAbstractButton) if b.isEnabled()])
    buttons[-1].click()


def composer(panel):
    return named(panel, "Message to send")[0]


def submit(panel, text):
    """Type a message and press Enter."""
    composer(panel).setPlainText(text)
    until(lambda: any(button.isEnabled() for button in named(panel, "Send")))
    QTest.keyClick(composer(panel), Qt.Key.Key_Return)


def send(panel, text):
    """Submit a message, wait for its turn to end, and return its row."""
    before = {row.message.id for row in rows(panel)}
    submit(panel, text)

    def ended():
        new = [row for row in rows(panel) if row.message.id not in before]
        return not panel.busy and new and new[-1].message.outcome != "running" and new[-1]

    return until(ended)


def rows(panel):
    """The user's messages that are not folded away, oldest first."""
    return sorted(visible(panel, MessageRow), key=lambda row: row.message.position)


def wait_for_flag(row, state):
    until(lambda: row.flag.state == state)


def dialog(parent):
    return until(lambda: visible(parent, QDialog))[-1]


def click_flag(panel, row):
    """Returns the confirmation."""
    wait_for_flag(row, "available")
    QTest.mouseClick(row.flag, Qt.MouseButton.LeftButton)
    return dialog(panel)


def plan_lines(confirmation):
    model = confirmation.findChild(QTableView).model()
    return [model.index(row).data() for row in range(model.rowCount())]


def menu_of(row):
    """Whether each item of a message's menu is enabled, by its title."""
    menu = _open_menu(row)
    items = {action.text(): action.isEnabled() for action in menu.actions() if action.text()}
    menu.close()
    return items


def choose(row, title):
    menu = _open_menu(row)
    (action,) = [action for action in menu.actions() if action.text() == title]
    if not action.isEnabled():  # the news that a turn has ended may come after its flag
        menu.close()
        until(lambda: menu_of(row)[title])
        return choose(row, title)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    return None


def _open_menu(row):
    click(row, "Message menu")
    return visible(row, QMenu)[-1]


def pick_from_panel_menu(panel, title):
    click(panel, "Panel menu")
    pick(panel, title)


def menu_items(parent):
    """Those of the open menu, by title."""
    return {action.text(): action for menu in visible(parent, QMenu) for action in menu.actions()}


def pick(parent, title):
    """Click an item of the open menu, once it is there."""
    action = until(lambda: menu_items(parent).get(title))
    menu = visible(parent, QMenu)[-1]
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def press(*keys, modifier=Qt.KeyboardModifier.NoModifier):
    """Keys go to whatever has the focus."""
    for key in keys:
        pump()
        QTest.keyClick(until(QApplication.focusWidget), key, modifier)


def search(panel, words):
    panel.activateWindow()
    composer(panel).setFocus()
    until(composer(panel).hasFocus)
    press(Qt.Key.Key_F, modifier=Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(QApplication.focusWidget(), words)
