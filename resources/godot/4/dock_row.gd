@tool
extends HBoxContainer
## A message in the dock, with its flag.

signal flag_pressed(id: String)

const Look := preload("dock_look.gd")

var _id := ""
var _flag := Button.new()
var _text := Look.label(false)
var _detail := Look.label(false, true)


func _init() -> void:
	_flag.flat = true
	_flag.size_flags_vertical = SIZE_SHRINK_CENTER
	_flag.pressed.connect(func() -> void: flag_pressed.emit(_id))
	add_child(_flag)
	var lines := VBoxContainer.new()
	lines.size_flags_horizontal = SIZE_EXPAND_FILL
	lines.add_theme_constant_override("separation", 0)
	lines.add_child(_text)
	lines.add_child(_detail)
	add_child(lines)


func show_row(row: Dictionary) -> void:
	var is_restore: bool = row["flag"] == null
	_id = row["id"]
	tooltip_text = row["tooltip"]
	_text.text = row["text"]
	_text.self_modulate.a = Look.MUTED if is_restore else 1.0
	_detail.text = row["detail"]
	_detail.add_theme_font_size_override(
		"font_size", get_theme_font_size("main_size", "EditorFonts") - Look.scaled(2)
	)
	_flag.icon = Look.icon("restore" if is_restore else row["flag"])
	_flag.disabled = not row["enabled"]
	_flag.focus_mode = FOCUS_NONE if _flag.disabled else FOCUS_ALL
	_flag.mouse_default_cursor_shape = CURSOR_ARROW if _flag.disabled else CURSOR_POINTING_HAND
	_flag.tooltip_text = row["reason"]
	_flag.set("accessibility_name", row["reason"])  # from Godot 4.5
	var accent := get_theme_color("accent_color", "Editor")
	var plain := get_theme_color("font_color", "Label")
	for state: String in ["normal", "focus", "pressed"]:
		_flag.add_theme_color_override("icon_%s_color" % state, accent)
	_flag.add_theme_color_override("icon_hover_color", accent.lerp(plain, 0.5))
	_flag.add_theme_color_override("icon_disabled_color", Color(plain, 0.4))
