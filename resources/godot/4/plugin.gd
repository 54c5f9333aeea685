@tool
extends EditorPlugin
## Answers Flagpost's calls, one at a time.

const Dock := preload("dock.gd")
const Documents := preload("documents.gd")
const Editor := preload("editor.gd")
const Reloading := preload("reloading.gd")
const Saving := preload("saving.gd")
const Server := preload("server.gd")

const MENU_ITEM := "Open Flagpost"
## How long Godot stays quick after it has listed unsaved documents, since the save comes next.
const LINGER_MS := 1000

var _server := Server.new()
var _documents: Documents
var _reloading: Reloading
var _saving: Saving
var _dock: Dock
var _working := false
var _pace := Editor.Pace.new()
var _last_state := {"ok": true, "unsaved": []}


func _enter_tree() -> void:
	_documents = Documents.new(self)
	_reloading = Reloading.new(_documents)
	_saving = Saving.new(_documents)
	_server.start()
	_dock = Dock.new()
	add_control_to_dock(DOCK_SLOT_RIGHT_UL, _dock)
	add_tool_menu_item(MENU_ITEM, _dock.open_flagpost)


func _exit_tree() -> void:
	_server.stop()
	_pace.relax()
	remove_tool_menu_item(MENU_ITEM)
	remove_control_from_docks(_dock)
	_dock.queue_free()


func _apply_changes() -> void:
	_documents.scenes.nested.before_saving()


func _process(_delta: float) -> void:
	_server.poll()
	var idle := not _working and _documents.file_system.is_idle()
	# The panel's frequent question must not queue behind a long import.
	for client in _server.take(_is_glance):
		_server.answer(client, _state() if idle else _last_state)
	if idle:
		var client := _server.next()
		if client:
			_work_on(client)
		else:
			_documents.follow_if_due()
			_pace.relax_if_due()


func _is_glance(request: Dictionary) -> bool:
	return request.get("op") == "unsaved" and not request.get("thorough")


func _work_on(client: Server.Client) -> void:
	_working = true
	_pace.hurry()
	var answer := await _answer(client.request)
	_pace.relax_in(LINGER_MS if answer.get("unsaved") else 0)
	if not answer.has("ok"):
		answer = {"ok": false, "error": "the add-on failed; Godot's Output panel says why"}
	answer["notes"] = _documents.take_notes()
	_state()
	_server.answer(client, answer)
	_working = false


func _answer(request: Dictionary) -> Dictionary:
	match request.get("op"):
		"unsaved":
			await _reloading.catch_up()
			return _state().duplicate()
		"save_all":
			return await _save_all(_local(request.get("skip")))
		"hold":
			return {"ok": true}  # Godot looks at the disk only when it gets the focus
		"reload":
			var changed := _local(request.get("changed"))
			var conflicts := await _reloading.reload(changed, _local(request.get("removed")))
			return {"ok": true, "conflicts": _relative(conflicts)}
	return {"ok": false, "error": "the add-on does not know that call; update it from the panel"}


func _save_all(skip: Array[String]) -> Dictionary:
	await _reloading.catch_up()
	var overtaken := _documents.overtaken()
	for path in skip:
		overtaken.erase(path)
	var left := await _saving.save(skip)
	if left.is_empty():
		return {"ok": true, "overwrote": _relative(overtaken)}
	var error := "%s is still unsaved; save it there to see why" % _relative(left)[0]
	return {"ok": false, "error": error}


## The answer to `unsaved`. It is kept, to be given again while Godot is busy.
func _state() -> Dictionary:
	var stale := {}
	var reasons := _documents.stale()
	for path: String in reasons:
		stale[path.trim_prefix("res://")] = reasons[path]
	_last_state = {
		"ok": true,
		"unsaved": _relative(_documents.unsaved()),
		"untitled": _documents.untitled(),
		"playing": EditorInterface.is_playing_scene(),
		"stale": stale,
	}
	return _last_state


func _local(paths: Variant) -> Array[String]:
	var found: Array[String] = []
	if paths is Array:
		for path: Variant in paths:
			if not str(path).begins_with("../"):
				found.append("res://" + str(path))
	return found


func _relative(paths: Array[String]) -> Array:
	return paths.map(func(path: String) -> String: return path.trim_prefix("res://"))
