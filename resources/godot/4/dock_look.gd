@tool
extends RefCounted
## The dock's icons and labels, in the editor's theme.

# Drawn from text, because an image file could not be loaded before Godot has imported it.
const SVG := (
	'<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16" fill="none" stroke="#fff"'
	+ ' stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round">%s</svg>'
)
const POLE := '<path d="M3.5 14.5v-13"/>'
const SHAPES := {
	"available": POLE + '<path fill="#fff" d="M3.5 2.5h10L11 5.75 13.5 9h-10z"/>',
	"unchanged": POLE + '<path d="M3.5 2.5h10L11 5.75 13.5 9h-10"/>',
	"busy": POLE + '<circle cx="10" cy="6" r="4"/><path d="M10 4v2l1.3 1"/>',
	"expired": POLE + '<path d="M7.5 3l5 5m0-5l-5 5"/>',
	"none": POLE + '<path stroke-dasharray=".1 2.6" d="M6.2 2.5h7.3L11 5.75 13.5 9h-8"/>',
	"restore": '<path d="M5.5 2.5l-3 3 3 3m-3-3h7a4 4 0 0 1 0 8h-3"/>',
}
const MUTED := 0.7  # opacity


static func icon(shape: String) -> Texture2D:
	var image := Image.new()
	var drawing: String = SHAPES.get(shape, SHAPES["unchanged"])
	image.load_svg_from_string(SVG % drawing, EditorInterface.get_editor_scale())
	return ImageTexture.create_from_image(image)


static func scaled(pixels: int) -> int:
	return roundi(pixels * EditorInterface.get_editor_scale())


## A label that never widens the dock: it wraps, or else is cut short.
static func label(wraps: bool, muted := false) -> Label:
	var made := Label.new()
	made.set("auto_translate", false)  # or a message that reads "Save" would be translated
	made.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	made.add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	made.self_modulate.a = MUTED if muted else 1.0
	if wraps:
		made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		made.custom_minimum_size.x = scaled(100)
	else:
		made.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	return made
