"""The Unity add-on: an embedded package, which Unity loads with no entry in its manifest."""

from pathlib import Path

from flagpost.setup.add_on import Copy
from flagpost.setup.target import Files, removal_of

_PACKAGE = "Packages/dev.flagpost.editor"


class Unity:
    """The setup target for a Unity project's add-on."""

    title = "Unity"
    next_step = "Switch to Unity, which compiles the add-on. If it does not connect, restart it."
    needs_project = True

    def is_installed(self, folder: Path) -> bool:
        return (folder / _PACKAGE / "package.json").is_file()

    def copies(self, folder: Path) -> list[Copy]:
        return [Copy("unity", folder / _PACKAGE, "package.json")]

    def install(self, folder: Path) -> Files:
        (copy,) = self.copies(folder)
        return copy.changes_needed()

    def remove(self, folder: Path) -> Files:
        return removal_of(folder / _PACKAGE)
