tool
# The tabs of the script editor: scripts, built-in scripts and plain text files.

var _godot
var _list
var _filter
var _pages
var _listed_texts = []
var _without_files = []  # the tabs with no edits whose files had gone at the last call of unsaved


func _init(godot):
	_godot = godot


# The panel asks while the user works, so what is typed in the list's filter is put back.
func unsaved(quietly = false):
	_find_controls()
	var typed = _filter.text
	var caret = _filter.get(_godot.CARET)
	var paths = []
	_without_files = []
	for tab in tabs(quietly):
		if tab["unsaved"]:
			paths.append(tab["path"])
		elif not "::" in tab["path"] and not _godot.file_exists(tab["path"]):
			_without_files.append(tab["path"])
	if typed != "":
		_filter_by(typed)
		_filter.set(_godot.CARET, caret)
	return paths


func stale():
	var reasons = {}
	for path in _without_files:
		reasons[path] = "It was removed. Close its tab, or a save brings it back."
	return reasons


func save(wanted):
	for tab in tabs():
		var path = tab["path"]
		if not (tab["unsaved"] and path.split("::")[0] in wanted):
			continue
		var script = _loaded(path)
		if script != null:
			script.source_code = tab["text"].text
		if "::" in path:
			continue
		if script != null and _godot.save_resource_to(script, path):
			_godot.mark_saved(tab["text"], script)
		elif script == null and _godot.write_file(path, tab["text"].text):
			_godot.mark_saved(tab["text"], null)


func mark_built_in_saved(wanted):
	for tab in tabs():
		var scene = tab["path"].split("::")[0]
		if "::" in tab["path"] and scene in wanted and not scene in _godot.scenes.unsaved():
			_godot.mark_saved(tab["text"], _loaded(tab["path"]))


func reload(changed):
	for path in changed:
		if path.get_extension() == "gd" and _godot.file_exists(path):
			_reload_source(path)
	reload_clean_tabs()


func reload_clean_tabs():
	var any = false
	for tab in tabs():
		var path = tab["path"]
		if tab["unsaved"] or "::" in path or not _godot.file_exists(path):
			continue
		var text = _godot.read_file(path).replace("\r", "")
		if text != tab["text"].text:
			_reload_source(path)
			_godot.replace_text(tab["text"], text)
			_godot.mark_saved(tab["text"], _loaded(path))
			any = true
	if any and unsaved().size() == 0:  # Godot's own reload would discard unsaved edits
		_godot.accept_script_times()


func close(removed):
	for tab in tabs():
		if tab["path"].split("::")[0] in removed:
			_godot.later(self, "_close", [tab["path"]])


# Refreshing the list redraws the whole editor. `quietly` does that only after typing.
func tabs(quietly = false):
	_find_controls()
	if _filter.text != "":  # it hides tabs from the list
		_filter_by("")
	var texts = _texts()
	if not quietly or texts != _listed_texts:
		_godot.refresh_script_list()
	_listed_texts = texts if quietly else []
	var found = []
	for item in range(_list.get_item_count()):
		var path = _list.get_item_tooltip(item)
		if path.begins_with("res://"):
			var text = _godot.text_of(_pages.get_tab_control(_list.get_item_metadata(item)))
			if text != null:
				var edited = _godot.is_edited(text, _list.get_item_text(item))
				found.append({"path": path, "item": item, "text": text, "unsaved": edited})
	return found


func _texts():
	var texts = []
	for index in range(_pages.get_tab_count()):
		var text = _godot.text_of(_pages.get_tab_control(index))
		if text != null:
			texts.append(text.text)
	return texts


func _find_controls():
	if _list == null:
		var editor = _godot.editor().get_script_editor()
		_list = _godot.descendants(editor, "ItemList")[0]
		_filter = _godot.descendants(_list.get_parent(), "LineEdit")[0]
		_pages = _godot.descendants(editor, "TabContainer")[0]


func _filter_by(text):
	_filter.text = text
	_filter.emit_signal("text_changed", text)


func _loaded(path):
	var resource = load(path) if ResourceLoader.has_cached(path) and _is_script(path) else null
	return resource if resource is Script else null


func _is_script(path):
	return "::" in path or path.get_extension() in ["gd", "cs"]


func _reload_source(path):
	var script = _loaded(path)
	if script != null and not path.begins_with("res://addons/flagpost/"):
		script.source_code = _godot.read_file(path)
		script.reload(true)


func _close(path):
	for tab in tabs():
		if tab["path"] == path and not tab["unsaved"]:
			_godot.close_script(_list, tab["item"], path)
