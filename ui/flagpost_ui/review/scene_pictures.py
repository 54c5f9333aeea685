"""A Godot scene as drawn before and after, above its changed objects."""

from functools import partial

from PIL import Image
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from flagpost import api
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client import pictures
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Call
from flagpost_ui.client.consent import with_consent
from flagpost_ui.client.latest import Latest
from flagpost_ui.review.previews.image import ImagePair
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.controls import Button


def _decode(picture: api.Picture) -> Image.Image | str:
    if picture.file is None:
        return picture.reason
    try:
        with Image.open(picture.file, formats=["PNG"]) as image:
            return image.convert("RGBA")
    except (OSError, ValueError, SyntaxError):
        return QCoreApplication.translate("Pictures", "the picture cannot be read")


def _load(request: api.DrawScene, call: Call) -> pictures.Pair | api.GodotSetup:
    """Have a scene drawn, on a worker. Returns the setup instead if that lacks something."""
    setup = call(api.GetGodot())
    if not (setup.consent and setup.program and setup.is_godot_project):
        return setup
    drawn = call(request)
    return pictures.compare([_decode(drawn.old), _decode(drawn.new)])


class ScenePictures(QWidget):
    """Shows a scene's two pictures, or one line: an offer to draw them, or why there are none."""

    def __init__(self, activities: Activities) -> None:
        super().__init__()
        self._activities = activities
        self._latest = Latest(self)
        self._request: api.DrawScene | None = None
        self._pair: ImagePair | None = None  # until a scene is drawn
        self._status = forms.Outcome()
        self._status.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._draw = Button("", tone="accent")
        self._draw.explain(self.tr("Have your Godot draw this scene, in a copy of the project"))
        self._draw.clicked.connect(
            lambda: with_consent(activities.bridge, self, self._ask, self._fail)
        )
        line = QHBoxLayout()
        line.addWidget(self._status, 1)
        line.addWidget(self._draw, 0, Qt.AlignmentFlag.AlignLeading)
        self._layout = layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(line)
        self.hide()

    def show_scene(self, request: api.DrawScene | None) -> None:
        """Show a scene's pictures or, for None, stop drawing and take no room."""
        self._latest.stop()
        self._request = request
        self.setVisible(request is not None)
        self._ask()

    def _ask(self) -> None:
        if self._request:
            self._say(self.tr("Drawing the scene…"))
            title = self.tr("Godot is drawing the scene")
            begin = partial(self._activities.work, title, partial(_load, self._request))
            self._latest.start(begin, self._show, self._fail)

    def _say(self, text: str, button: str = "") -> None:
        if self._pair:
            self._pair.hide()
        self._status.say(text)
        self._status.setVisible(bool(text))
        self._draw.rename(button)
        self._draw.setVisible(bool(button))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def _fail(self, error: FlagpostError) -> None:
        self._say("" if isinstance(error, Cancelled) else str(error), self.tr("Draw the scene"))

    def _show(self, pair: pictures.Pair | api.GodotSetup) -> None:
        if isinstance(pair, api.GodotSetup):
            self.setVisible(pair.is_godot_project)
            self._say("", self.tr("See the scene before and after…"))
        elif all(isinstance(image, str) for image in pair.images):
            gone = pair.images[1] == "no such file"
            self._say(self.tr("No picture: {0}.").format(pair.images[0 if gone else 1]))
        else:
            self._say("")
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
            if not self._pair:
                self._pair = ImagePair()
                self._layout.addWidget(self._pair)
            self._pair.show()
            self._pair.show_pair(pair)
