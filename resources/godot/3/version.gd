tool
extends EditorPlugin
# The calls into Godot's editor and engine. Those that begin with an underscore are the editor's own.

const CARET = "caret_position"
const UNREACHED_VERSION = 1 << 30
const UNREADABLE = "Godot cannot load it. Fix or restore the file, and do not save it in Godot."

var _shaders


func handles(object):
	get("resources").watch(object)
	return false


func save_external_data():
	get("resources").notice_saves()


func attach(menu_item):
	add_tool_menu_item(menu_item, self, "open_flagpost")
	connect("resource_saved", self, "_on_resource_saved")


func detach(menu_item):
	remove_tool_menu_item(menu_item)
	disconnect("resource_saved", self, "_on_resource_saved")


func editor():
	return get_editor_interface()


func children(node):
	return node.get_children()


func scene_tabs():
	for bar in call("descendants", editor().get_base_control(), "Tabs"):
		if bar.is_connected("tab_changed", _editor_node(), "_scene_tab_changed"):
			return bar
	return null


# Reloading muddles the unsaved marks of this tab and its neighbours, so they are put back.
func reload_front_scene(path):
	var scenes = get("scenes")
	if not scenes.in_front(path):
		return
	var edited = scenes.unsaved()
	edited.erase(path)
	editor().reload_scene_from_path(path)
	_editor_node().call("_update_scene_tabs")
	for scene in editor().get_open_scenes():
		if scene != "" and (scene in edited or scene in scenes.unsaved()):
			scenes.select(scene)
			_mark_front_scene(scene in edited)
	scenes.select(path)
	_mark_front_scene(false)


func close_front_scene(bar):
	bar.emit_signal("tab_close", bar.current_tab)


func refresh_script_list():
	editor().get_script_editor().call("_update_script_names")


func text_of(page):
	var found = call("descendants", page, "TextEdit")
	return found[0] if found and page.get_class() in ["ScriptTextEditor", "TextEditor"] else null


func is_edited(_text, title):
	return title.ends_with("(*)")


func replace_text(text, content):
	var line = text.cursor_get_line()
	text.text = content
	text.cursor_set_line(line)


func mark_saved(text, script):
	if script == null:
		text.clear_undo_history()
	else:
		editor().get_script_editor().call("_res_saved_callback", script)


func accept_script_times():
	var scripts = editor().get_script_editor()
	scripts.call("reload_scripts" if scripts.has_method("reload_scripts") else "_reload_scripts")


func close_script(list, item, _path):
	list.emit_signal("item_selected", item)
	editor().get_script_editor().call("_close_discard_current_tab", "")


# The shader editor keeps its own text, and writes it to the shader's file with each scene's save.
func shows_shader(shader):
	return call("descendants", _shader_editor(), "TextEdit")[0].text == shader.code


func apply_shader_text():
	_shader_editor().call("apply_shaders")


func reload_shader_text():
	_shader_editor().call("_reload_shader_from_disk")


func show_buses(layout):
	AudioServer.set_bus_layout(layout)
	for panel in call("descendants", editor().get_base_control(), "EditorAudioBuses"):
		panel.call("_update_buses")


func load_uncached(path):
	return ResourceLoader.load(path, "", true)


func save_resource_to(resource, path):
	return ResourceSaver.save(path, resource) == OK


func file_exists(path):
	return File.new().file_exists(path)


func file_hash(path):
	return File.new().get_md5(path)


func read_file(path):
	var file = File.new()
	return file.get_as_text() if file.open(path, File.READ) == OK else ""


func write_file(path, text):
	var file = File.new()
	if file.open(path, File.WRITE) != OK:
		return false
	file.store_string(text)
	file.close()
	return read_file(path) == text


func remove_file(path):
	Directory.new().remove(path)


func make_private_folder(path):
	Directory.new().make_dir_recursive(path)
	return OS.get_name() == "Windows" or OS.execute("chmod", ["700", path]) == 0


func launch(program, arguments):
	return file_exists(program) and OS.execute(program, arguments, false) > 0


func new_listener():
	return TCP_Server.new()


func is_open(peer):
	return peer.get_status() == StreamPeerTCP.STATUS_CONNECTED


func ticks():
	return OS.get_ticks_msec()


func utf8(text):
	return text.to_utf8()


func bytes_from(bytes, start):
	return bytes.subarray(start, -1)


func to_json_text(value):
	return JSON.print(value)


func from_json_text(text):
	return JSON.parse(text).result


func _shader_editor():
	if _shaders == null:
		_shaders = call("descendants", editor().get_base_control(), "ShaderEditor")[0]
	return _shaders


func _editor_node():
	return get_parent()


func _mark_front_scene(edited):
	var saved_version = UNREACHED_VERSION if edited else get_undo_redo().get_version()
	_editor_node().call("set_current_version", saved_version)
	_editor_node().call("_update_scene_tabs")


func _on_resource_saved(_resource):
	save_external_data()
