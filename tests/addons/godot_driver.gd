tool
extends EditorPlugin
# The user's hands: runs [method, arguments...] from a file, and leaves the result in another.

var folder = OS.get_environment("DRIVER")
var editor


func _process(_delta):
	editor = get_editor_interface()
	var file = File.new()
	if editor.get_resource_filesystem().is_scanning() or not file.file_exists(folder + "/in"):
		return
	file.open(folder + "/in", File.READ)
	var words = parse_json(file.get_as_text())
	Directory.new().remove(folder + "/in")
	var result = callv(words.pop_front(), words)
	for _frame in range(3):
		yield(get_tree(), "idle_frame")
	file.open(folder + "/draft", File.WRITE)
	file.store_string(to_json([result]))
	file.close()
	Directory.new().rename(folder + "/draft", folder + "/out")


func all(node, type):
	var found = [node] if node.is_class(type) else []
	for child in node.get_children():
		found += all(child, type)
	return found


func menu(title):
	for popup in all(editor.get_base_control(), "PopupMenu"):
		for item in range(popup.get_item_count()):
			if popup.get_item_text(item) == title:
				choose(popup, item)
				return true
	return false


func choose(popup, item):
	popup.emit_signal("id_pressed", popup.get_item_id(item))
	popup.emit_signal("index_pressed", item)


func open(path):
	if path.ends_with(".tscn"):
		editor.open_scene_from_path("res://" + path)
	else:
		editor.edit_resource(load("res://" + path))


func open_scenes():
	return editor.get_open_scenes()


func open_scripts():
	var paths = []
	for script in editor.get_script_editor().get_open_scripts():
		paths.append(script.resource_path)
	return paths


func change(object, property, value):
	var history = get_undo_redo()
	history.create_action("Edit")
	history.add_do_property(object, property, value)
	history.commit_action()


func move(x):
	change(editor.get_edited_scene_root(), "position", Vector2(x, 0))


func x_of(node):
	return editor.get_edited_scene_root().get_node(node).position.x


func new_scene():
	menu("New Scene")
	get_parent().set_edited_scene(Node2D.new())
	move(1)


func buffer():
	for page in all(editor.get_script_editor(), "ScriptTextEditor"):
		if page.visible:
			return all(page, "TextEdit")[0]


func type(text):
	buffer().cursor_set_line(buffer().get_line_count() - 1)
	buffer().insert_text_at_cursor(text)


func typed():
	return buffer().text


# Whether the list is rebuilt shows in whether this mark survives.
func mark_script_list():
	var list = all(editor.get_script_editor(), "ItemList")[0]
	var marked = list.is_item_disabled(0)
	list.set_item_disabled(0, true)
	return marked


func filter_box():
	return all(all(editor.get_script_editor(), "ItemList")[0].get_parent(), "LineEdit")[0]


func type_in_filter(text):
	filter_box().append_at_cursor(text)
	filter_box().emit_signal("text_changed", filter_box().text)
	return filter_box().text


func set_radius(path, radius):
	change(load("res://" + path), "radius", radius)


func radius(path):
	return load("res://" + path).radius


func set_setting(key, value):
	ProjectSettings.set_setting(key, value)
	save_settings()


func save_settings():
	ProjectSettings.save()


func setting(key):
	return ProjectSettings.get_setting(key) if ProjectSettings.has_setting(key) else null


func shader_text():
	return all(all(editor.get_base_control(), "ShaderEditor")[0], "TextEdit")[0].text


func bus_volume():
	return AudioServer.get_bus_volume_db(0)


func rescan():
	editor.get_resource_filesystem().scan()


func type_of(path):
	return editor.get_resource_filesystem().get_file_type("res://" + path)


func lists_folder(path):
	return editor.get_resource_filesystem().get_filesystem_path("res://" + path) != null


func dialogs():
	var titles = []
	for dialog in all(editor.get_base_control(), "WindowDialog"):
		if dialog.visible:
			titles.append(dialog.window_title)
	return titles


func quit():
	get_tree().quit()
