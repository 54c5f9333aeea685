"""Images, which the window shows side by side."""

from flagpost.base.values import IMAGE_ENDINGS
from flagpost.formats import text
from flagpost.formats.format import Format

# An SVG merges as text, and the text merge refuses the others.
FORMAT = Format(endings=IMAGE_ENDINGS, compare="image", merge=text.FORMAT.merge)
