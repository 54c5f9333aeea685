@tool
extends VBoxContainer
## The dock. It draws the view that Flagpost sends, and has words of its own only while none comes.

const Folders := preload("folders.gd")
const Launcher := preload("launcher.gd")
const Link := preload("dock_link.gd")
const Look := preload("dock_look.gd")
const Row := preload("dock_row.gd")

const TONE_ICONS := {"ok": "StatusSuccess", "warning": "StatusWarning", "error": "StatusError"}
const SET_UP := 'Install Flagpost, and run "flagpost setup godot" in this project\'s folder.'
const DOCTOR := 'To see why, run "flagpost doctor" in this project\'s folder.'
const OPEN := "Open Flagpost"

var _launcher := Launcher.new()
var _link := Link.new()
var _icon := TextureRect.new()
var _title := Look.label(true)
var _detail := Look.label(true, true)
var _start := Button.new()
var _checkpoint := Button.new()
var _open := Button.new()
var _remark := Look.label(true)
var _list := ScrollContainer.new()
var _rows := VBoxContainer.new()

var _view := {}
var _shown := false
var _starting := false
## Whether the service was started since the dock was shown, and whether it has answered since.
var _started := false
var _answered := false


func _init() -> void:
	name = "Flagpost"
	set("auto_translate", false)
	add_child(_launcher)
	add_child(_link)
	_add_status()
	_add_buttons()
	_add_list()
	_link.view_arrived.connect(_on_view_arrived)
	_link.lost.connect(_on_lost)
	# Deferred, as moving a dock hides and shows it within one frame.
	visibility_changed.connect(_follow_visibility, CONNECT_DEFERRED)
	tree_entered.connect(_follow_visibility, CONNECT_DEFERRED)
	theme_changed.connect(_draw_view, CONNECT_DEFERRED)


## Brings Flagpost's window forward. Given a message, it asks there whether to restore to it.
func open_flagpost(message_id := "") -> void:
	if not _launcher.knows("dock"):  # an older Flagpost's launcher, or none
		if _launcher.launch("command", [Folders.project()]) < 0:
			_alert("Flagpost was not found. " + SET_UP)
		return
	_open.text = "Opening…"
	_open.disabled = true
	var opened: bool = await _launcher.run("dock", ["open", Folders.project(), message_id])
	_open.text = OPEN
	_open.disabled = false
	if not opened:
		_alert("Flagpost's window did not open. " + DOCTOR)


func _add_status() -> void:
	_icon.stretch_mode = TextureRect.STRETCH_KEEP_CENTERED
	var heading := HBoxContainer.new()
	heading.add_child(_icon)
	heading.add_child(_title)
	var lines := VBoxContainer.new()
	lines.add_child(heading)
	lines.add_child(_detail)
	add_child(_padded(lines))


func _add_buttons() -> void:
	_start.text = "Start Flagpost"
	_start.pressed.connect(_start_service)
	_checkpoint.text = "Checkpoint now"
	_checkpoint.pressed.connect(_link.checkpoint)
	_open.text = OPEN
	_open.tooltip_text = "Show this project in Flagpost's window"
	_open.pressed.connect(open_flagpost)
	var buttons := HFlowContainer.new()
	for button: Button in [_start, _checkpoint, _open]:
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		buttons.add_child(button)
	add_child(buttons)


func _add_list() -> void:
	_list.size_flags_vertical = SIZE_EXPAND_FILL
	_list.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	_list.follow_focus = true
	_rows.add_theme_constant_override("separation", Look.scaled(8))
	var content := VBoxContainer.new()
	content.size_flags_horizontal = SIZE_EXPAND_FILL
	content.add_child(_padded(_remark))
	content.add_child(_rows)
	_list.add_child(content)
	add_child(_list)


func _padded(content: Control) -> MarginContainer:
	var margins := MarginContainer.new()
	for side: String in ["left", "top", "right", "bottom"]:
		margins.add_theme_constant_override("margin_" + side, Look.scaled(4))
	margins.add_child(content)
	return margins


func _follow_visibility() -> void:
	if _shown == is_visible_in_tree():
		return
	_shown = not _shown
	if _shown:
		_started = false
		if _view.is_empty():
			_show_absence("", "Looking for Flagpost…", "")
		_link.start()
	else:
		_link.stop()


func _on_view_arrived(view: Dictionary) -> void:
	_started = true  # so that a service which the user stops stays stopped
	_answered = true
	_show(view)


func _on_lost() -> void:
	if _starting:
		return
	if not _launcher.knows("dock"):
		if _launcher.knows("command"):
			_show_absence("warning", "Flagpost is not running", "Open Flagpost to start it.")
		else:
			_show_absence("error", "Flagpost was not found", SET_UP)
	elif not _started:
		_start_service()
	elif _answered:
		_show_absence("warning", "Flagpost is not running", "Start it to see your flags.", true)
	else:
		_show_absence("error", "Flagpost did not start", DOCTOR, true)


func _start_service() -> void:
	_starting = true
	_started = true
	_answered = false
	_show_absence("", "Starting Flagpost…", "")
	await _launcher.run("dock", ["start", Folders.project()])
	_starting = false
	if _shown:
		_link.start()


func _show_absence(tone: String, title: String, detail: String, can_start := false) -> void:
	var view := {"tone": tone, "title": title, "detail": detail, "can_start": can_start}
	view["checkpoint_reason"] = "Flagpost is not running"
	_show(view)


func _show(view: Dictionary) -> void:
	if view != _view:
		_view = view
		_draw_view()


func _draw_view() -> void:
	if _view.is_empty() or not is_inside_tree():
		return
	_icon.texture = get_theme_icon(TONE_ICONS.get(_view["tone"], "Time"), "EditorIcons")
	_title.text = _view["title"]
	_title.add_theme_font_override("font", get_theme_font("bold", "EditorFonts"))
	_detail.text = _view["detail"]
	_start.visible = _view.get("can_start", false)
	_checkpoint.visible = not _start.visible
	_checkpoint.disabled = not _view.get("can_checkpoint", false)
	_checkpoint.tooltip_text = _view["checkpoint_reason"]
	_remark.text = _view.get("remark", "")
	_remark.get_parent().visible = _remark.text != ""
	_list.add_theme_stylebox_override("panel", get_theme_stylebox("panel", "Tree"))
	_draw_rows(_view.get("rows", []))


## Rows are used again, so that a tooltip or the keyboard's focus outlasts a new view.
func _draw_rows(rows: Array) -> void:
	while _rows.get_child_count() < rows.size():
		var added := Row.new()
		added.flag_pressed.connect(open_flagpost)
		_rows.add_child(added)
	for index in _rows.get_child_count():
		var row: Row = _rows.get_child(index)
		row.visible = index < rows.size()
		if row.visible:
			row.show_row(rows[index])


## OS.alert would hold up the editor, and with it any save that Flagpost asks for.
func _alert(text: String) -> void:
	var dialog := AcceptDialog.new()
	dialog.title = "Flagpost"
	dialog.dialog_text = text
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.popup_dialog_centered(dialog)
