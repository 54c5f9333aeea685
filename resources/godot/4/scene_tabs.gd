@tool
extends RefCounted
## The scene tabs. Before Godot 4.7, only a mark in a tab's title tells that it is unsaved.

const Editor := preload("editor.gd")

const MARK := "(*)"

var _bar: TabBar = Editor.find("TabBar", Editor.find("EditorSceneTabs"))


func paths() -> Array[String]:
	var found: Array[String] = []
	for path in EditorInterface.get_open_scenes():
		if path != "":
			found.append(path)
	return found


## The paths of the marked tabs, with "" for each scene that has no file yet.
func marked() -> Array[String]:
	var found: Array[String] = []
	if EditorInterface.has_method("get_unsaved_scenes"):
		found.assign(EditorInterface.call("get_unsaved_scenes"))
		return found
	var open := _by_index()
	for index: int in open:
		if MARK in _bar.get_tab_title(index):
			found.append(open[index])
	return found


## The front tab: its scene's path or, if it has none, its index.
func front() -> Variant:
	var root := EditorInterface.get_edited_scene_root()
	if root and root.scene_file_path != "":
		return root.scene_file_path
	return _bar.current_tab


func is_in_front(path: String) -> bool:
	return is_same(front(), path)


## Takes what `front` gives. Godot finishes a change of tab only as the frame ends.
func select(tab: Variant) -> void:
	var index: Variant = tab if tab is int else _by_index().find_key(tab)
	if index != null and index < _bar.tab_count and index != _bar.current_tab:
		_bar.current_tab = index
		await Editor.frames()


## The user can click during a frame, so this checks that it closes the right one.
func close(path: String) -> void:
	await select(path)
	if not is_in_front(path):
		return
	if EditorInterface.has_method("close_scene"):
		EditorInterface.call("close_scene")
	else:
		_bar.tab_close_pressed.emit(_bar.current_tab)
	await Editor.frames()


## Each tab's scene. Godot lists them in tab order, but leaves out empty tabs, which have no icon.
func _by_index() -> Dictionary:
	var open := EditorInterface.get_open_scenes()
	var found := {}
	for index in _bar.tab_count:
		var listed := open.size() == _bar.tab_count or _bar.get_tab_icon(index) != null
		if listed and found.size() < open.size():
			found[index] = open[found.size()]
	return found
