@tool
extends EditorPlugin
## The user's hands in Godot 4: runs the function body in one file, and leaves its result in another.
## A body can call the methods here through `driver`.

var _folder := OS.get_environment("DRIVER")
var _running := false
@onready var _progress: Node = all("ProgressDialog")[0]


func _process(_delta: float) -> void:
	if _running or not FileAccess.file_exists(_folder + "/in") or busy():
		return
	_running = true
	var body := FileAccess.get_file_as_string(_folder + "/in")
	DirAccess.remove_absolute(_folder + "/in")
	var script := GDScript.new()
	script.source_code = "@tool\nextends RefCounted\nfunc run(driver):\n" + body.indent("\t")
	var result := []
	if script.reload() == OK:
		var steps: RefCounted = script.new()
		await frames(1)  # leaves _process, where Godot refuses some editor calls
		result.append(await steps.run(self))
		await frames(2)
	var file := FileAccess.open(_folder + "/draft", FileAccess.WRITE)
	file.store_string(JSON.stringify(result))
	file.close()
	DirAccess.rename_absolute(_folder + "/draft", _folder + "/out")
	_running = false


func busy() -> bool:
	return _progress.visible or EditorInterface.get_resource_filesystem().is_scanning()


func frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame


func all(type: String, under: Node = null) -> Array:
	return (under if under else get_tree().root).find_children("*", type, true, false)


func menu(title: String, under: Node = null) -> bool:
	for popup: PopupMenu in all("PopupMenu", under):
		for item in popup.item_count:
			if popup.get_item_text(item) == title:
				popup.id_pressed.emit(popup.get_item_id(item))
				popup.index_pressed.emit(item)
				return true
	return false


func dialogs() -> Array:
	var shown := all("AcceptDialog").filter(func(dialog): return dialog.visible)
	return shown.map(func(dialog): return dialog.title + ": " + dialog.dialog_text)


func open(path: String) -> void:
	if path.get_extension() in ["tscn", "scn"]:
		EditorInterface.open_scene_from_path("res://" + path)
	else:
		EditorInterface.edit_resource(load("res://" + path))
	await frames(1)


func node(path: String) -> Node:
	return EditorInterface.get_edited_scene_root().get_node_or_null(path)


## Sets a property as the inspector does, with an undo step.
func change(object: Object, property: String, value: Variant) -> void:
	var history := get_undo_redo()
	history.create_action("Set " + property, UndoRedo.MERGE_DISABLE, object)
	history.add_do_property(object, property, value)
	history.add_undo_property(object, property, object.get(property))
	history.commit_action()


## Adds a node as Godot's MCP servers do, with no undo step.
func add_quietly(child: Node, title: String) -> void:
	child.name = title
	node(".").add_child(child)
	child.owner = node(".")


## The text box that shows a script or a shader, which is opened first.
func text_box(path: String) -> CodeEdit:
	await open(path)
	if path.ends_with(".gd"):
		return EditorInterface.get_script_editor().get_current_editor().get_base_editor()
	for editor in all("TextShaderEditor"):
		if editor.visible:
			return all("CodeEdit", editor)[0]
	return null


func type(path: String, text: String) -> void:
	var box := await text_box(path)
	var last := box.get_line_count() - 1
	box.insert_text(text, last, box.get_line(last).length())


## Saves the front scene and all else that Godot would. With `every_tab`, also what is unmarked.
func save_all(every_tab := true) -> void:
	menu("Save All Scenes")
	await frames(1)
	var front := EditorInterface.get_edited_scene_root()
	var paths := Array(EditorInterface.get_open_scenes()) if every_tab else []
	if front:
		paths.erase(front.scene_file_path)
		paths.append(front.scene_file_path)
	for path: String in paths:
		if path != "":
			await open(path.trim_prefix("res://"))
			EditorInterface.save_scene_as(path, false)
	for name in DirAccess.get_files_at("res://") if every_tab else []:
		if name.ends_with(".tres") and ResourceLoader.has_cached("res://" + name):
			ResourceSaver.save(load("res://" + name))
	ProjectSettings.save()
	if FileAccess.file_exists("res://default_bus_layout.tres"):
		for timer: Timer in all("Timer", all("EditorAudioBuses")[0]):
			if "_server_save" in str(timer.timeout.get_connections()):
				timer.timeout.emit()  # the save that follows each edit in the Audio panel
