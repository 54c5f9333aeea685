@tool
extends RefCounted
## The tabs of the script editor and the shader editor. A tab's text wins over its resource's at
## the next save, so it is the text that counts.

const Cache := preload("cache.gd")
const Editor := preload("editor.gd")
const Files := preload("files.gd")

var _script_editor := EditorInterface.get_script_editor()
var _script_list: ItemList = Editor.find("ItemList", _script_editor)
var _script_pages: TabContainer = Editor.find("TabContainer", _script_editor)
var _filter: LineEdit = Editor.find("LineEdit", _script_list.get_parent())
var _shader_list: ItemList
var _shader_pages: TabContainer
var _script_paths := {}  # by page, since the list's filter hides some
var _saved := {}  # by path: the digest of what was last saved from its tab


func _init(plugin: EditorPlugin) -> void:
	plugin.resource_saved.connect(_on_saved)
	for list: ItemList in Editor.find_all("ItemList"):
		for connection: Dictionary in list.item_selected.get_connections():
			if connection["callable"].get_object().is_class("ShaderEditorPlugin"):
				_shader_list = list
				_shader_pages = Editor.find("TabContainer", list.get_parent())


func paths() -> Array[String]:
	var found: Array[String] = []
	for tab in _tabs():
		found.append(tab.path)
	return found


## A built-in script or shader counts as the file that holds it.
func unsaved() -> Array[String]:
	var found: Array[String] = []
	for tab in _tabs():
		if tab.is_edited():
			found.append(tab.file())
	return found


## The files that differ from their unedited tabs.
func outdated() -> Array[String]:
	var found: Array[String] = []
	for tab in _tabs():
		if tab.box and tab.is_on_disk() and not tab.is_edited() and not tab.matches_disk():
			found.append(tab.path)
	return found


## Whether this file is what was last saved from its tab, whatever has been typed since.
func is_current(path: String) -> bool:
	for tab in _tabs():
		if tab.path == path and tab.is_edited() and tab.is_on_disk():
			return _saved.get(path) == Files.digest(path)
	return false


## The edited tabs whose files have changed since they were opened or last saved.
func overtaken() -> Array[String]:
	var found: Array[String] = []
	for tab in _tabs():
		if tab.is_edited() and tab.path in _saved and _saved[tab.path] != Files.digest(tab.path):
			found.append(tab.path)
	return found


## Marks as saved each tab that has the same text as its file.
func find_saved() -> void:
	for tab in _tabs():
		if not (tab.box and tab.is_on_disk() and tab.matches_disk()):
			continue
		_saved[tab.path] = Files.digest(tab.path)
		if tab.is_edited():
			_mark_saved(tab)


## Writes the tabs that are files, and hands built-in ones to the scene or resource that saves them.
func save(wanted: Array[String]) -> void:
	for tab in _tabs():
		if tab.is_edited() and tab.file() in wanted:
			var resource := _apply(tab)
			if tab.path == tab.file() and _write(tab, resource):
				_mark_saved(tab)


func mark_built_in_saved(file: String) -> void:
	for tab in _tabs():
		if tab.is_edited() and tab.path.begins_with(file + "::"):
			_mark_saved(tab)


func reload(changed: Array[String]) -> void:
	for tab in _tabs():
		if tab.box and tab.path in changed and tab.is_on_disk() and not tab.is_edited():
			if not tab.matches_disk():
				tab.replace_text(Files.text(tab.path))
			_mark_saved(tab)


## Closes the unedited tabs of these files, and of what is built into them.
func close(files: Array, built_in_only := false) -> void:
	var closing := func(tab: Tab) -> bool:
		var spared := tab.is_edited() or (built_in_only and tab.path == tab.file())
		return tab.file() in files and not spared
	for _each in _tabs().filter(closing).size():  # each closing renumbers the rest
		var tab: Tab = _tabs().filter(closing).pop_back()
		if tab == null:
			break
		if tab.list == _script_list:
			_filter_by("")
		tab.list.item_clicked.emit(_item_of(tab), Vector2.ZERO, MOUSE_BUTTON_MIDDLE)


## Runs a save of Godot's own, which would otherwise reindent and write every open script.
func without_reindenting(save_scene: Callable) -> void:
	var locked := _tabs().filter(func(tab: Tab) -> bool: return tab.box and tab.box.editable)
	for tab: Tab in locked:
		tab.box.editable = false
	save_scene.call()
	for tab: Tab in locked:
		tab.box.editable = true


func _tabs() -> Array[Tab]:
	var tabs: Array[Tab] = []
	_read_script_list()
	for page in _script_pages.get_children():
		if page is ScriptEditorBase:
			tabs.append(Tab.new(_script_paths.get(page, ""), page.get_base_editor(), _script_list))
	for item in _shader_list.item_count if _shader_list else 0:
		var page := _shader_pages.get_tab_control(item)
		var box := Editor.find("CodeEdit", page) if page.is_class("TextShaderEditor") else null
		tabs.append(Tab.new(_shader_list.get_item_tooltip(item), box, _shader_list))
	return tabs.filter(func(tab: Tab) -> bool: return tab.path.begins_with("res://"))


## Only the list knows a tab's path. What the user has typed in its filter is put back.
func _read_script_list() -> void:
	var typed := _filter.text
	var caret := _filter.caret_column
	var pages := _script_pages.get_children()
	if typed != "" and pages.all(_script_paths.has):
		return
	_filter_by("")
	_script_paths.clear()
	for page in pages:
		_script_paths[page] = ""
	for item in _script_list.item_count:
		var page := _script_pages.get_tab_control(_script_list.get_item_metadata(item))
		_script_paths[page] = _script_list.get_item_tooltip(item)
	if typed != "":
		_filter_by(typed)
		_filter.caret_column = caret


func _filter_by(text: String) -> void:
	if text != _filter.text:
		_filter.text = text
		_filter.text_changed.emit(text)


func _item_of(tab: Tab) -> int:
	for item in tab.list.item_count:
		if tab.list.get_item_tooltip(item) == tab.path:
			return item
	return -1


## Gives the tab's text to its script or shader, and returns that. A plain text file has none.
func _apply(tab: Tab) -> Resource:
	var resource := Cache.cached(tab.path)
	if resource is Script:
		resource.set_source_code(tab.box.text)
	elif resource is Shader or resource is ShaderInclude:
		if resource.get("code").replace("\r", "") != tab.box.text:
			resource.call("set_code", tab.box.text)
	else:
		return null
	return resource


func _write(tab: Tab, resource: Resource) -> bool:
	if resource:
		return ResourceSaver.save(resource, tab.path) == OK
	var file := FileAccess.open(tab.path, FileAccess.WRITE)
	if file == null:
		return false
	file.store_string(tab.box.text)
	file.close()
	return tab.matches_disk()


## The editor's own signal also has the tab note the file's time, or Godot would call it newer.
func _mark_saved(tab: Tab) -> void:
	tab.box.tag_saved_version()
	_saved[tab.path] = Files.digest(tab.path)
	var resource := Cache.cached(tab.path)
	if resource:
		Editor.mark_unedited(resource)
		Editor.main().emit_signal("resource_saved", resource)
	tab.box.text_changed.emit()  # has the list's titles redrawn


func _on_saved(resource: Resource) -> void:
	_saved[resource.resource_path] = Files.digest(resource.resource_path)


class Tab:
	var path: String
	var box: TextEdit  # null for a visual shader
	var list: ItemList

	func _init(resource_path: String, control: Node, listed_in: ItemList) -> void:
		path = resource_path
		box = control as TextEdit
		list = listed_in

	func file() -> String:
		return path.get_slice("::", 0)

	func is_edited() -> bool:
		return box != null and box.get_version() != box.get_saved_version()

	func is_on_disk() -> bool:
		return path == file() and FileAccess.file_exists(path)

	func matches_disk() -> bool:
		return box.text == Files.text(path)

	func replace_text(text: String) -> void:
		var line := box.get_caret_line()
		var scroll := box.scroll_vertical
		box.text = text
		box.set_caret_line(line)
		box.scroll_vertical = scroll
