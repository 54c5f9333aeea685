"""The table from a comparison's kind to the widget that shows it."""

from flagpost.base.values import Preview
from flagpost_ui.review.previews.base import PreviewWidget
from flagpost_ui.review.previews.image import ImagePair
from flagpost_ui.review.previews.other import NoPreview
from flagpost_ui.review.previews.picture import PictureView
from flagpost_ui.review.previews.scene import SceneView
from flagpost_ui.review.previews.sound import SoundView
from flagpost_ui.review.previews.text import LinesView

PREVIEWS: dict[Preview, type[PreviewWidget]] = {
    "text": LinesView,
    "scene": SceneView,
    "image": ImagePair,
    "picture": PictureView,
    "sound": SoundView,
    "other": NoPreview,
}
