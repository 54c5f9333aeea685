extends SceneTree
## Prints what each file of a project means to a Godot that has never seen it.
##
## It runs on a copy with no cache. Images stand for their bytes, so nothing has to be imported.

const BUSES := "res://default_bus_layout.tres"

var meaning := {}


func _initialize() -> void:
	var images := Images.new()
	ResourceLoader.add_resource_format_loader(images, true)
	var paths := files("res://")
	for path in paths:
		register_uid(path)
	for path in paths:
		var name := path.trim_prefix("res://")
		match path.get_extension():
			"tscn":
				describe_scene(name, load(path))
			"tres":
				describe(name + "|", load(path), [])
			"import", "godot":
				describe_settings(name, path)
			"gd", "gdshader":
				meaning[name] = " ".join(words(FileAccess.get_file_as_string(path)))
			"png":
				meaning[name] = FileAccess.get_md5(path)
	print("MEANING ", JSON.stringify(meaning))
	ResourceLoader.remove_resource_format_loader(images)
	quit()


func words(text: String) -> PackedStringArray:
	return text.replace("\n", " ").replace("\t", " ").split(" ", false)


func files(folder: String) -> Array[String]:
	var found: Array[String] = []
	for name in DirAccess.get_files_at(folder):
		found.append(folder.path_join(name))
	for name in DirAccess.get_directories_at(folder):
		found += files(folder.path_join(name))
	return found


func register_uid(path: String) -> void:
	var own := {"tscn": r"\A[^\n]*", "tres": r"\A[^\n]*", "import": r'\nuid="', "uid": r"\A"}
	if path.get_extension() in own:
		var pattern := RegEx.create_from_string(own[path.get_extension()] + r"(uid://\w+)")
		var found := pattern.search(FileAccess.get_file_as_string(path))
		if found:
			var owner := path.trim_suffix(".import").trim_suffix(".uid")
			ResourceUID.add_id(ResourceUID.text_to_id(found.get_string(1)), owner)


func describe_settings(name: String, path: String) -> void:
	var file := ConfigFile.new()
	meaning[name] = error_string(file.load(path))
	for section in file.get_sections():
		for key in file.get_section_keys(section):
			meaning["%s|%s/%s" % [name, section, key]] = var_to_str(file.get_value(section, key))
	if name == "project.godot":  # Godot spells its default as a uid once the buses are saved
		var buses := file.get_value("audio", "buses/default_bus_layout", BUSES) as String
		meaning[name + "|audio/buses/default_bus_layout"] = ResourceUID.ensure_path(buses)


func describe_scene(name: String, scene: PackedScene) -> void:
	var top := scene.instantiate() if scene else null
	if top == null:
		meaning[name] = "does not load"
		return
	for node in [top] + top.find_children("*", "", true, false):
		var key := "%s|%s" % [name, top.get_path_to(node)]
		describe(key, node, [])
		meaning[key + ":instance"] = node.scene_file_path
	top.free()


func describe(key: String, value: Variant, above: Array) -> void:
	if value is Resource and above:
		if value.resource_path != "" and not "::" in value.resource_path:
			meaning[key] = value.resource_path
			return
	if value is Object and not value in above:
		meaning[key] = value.get_class()
		for property in value.get_property_list():
			if property["usage"] & PROPERTY_USAGE_STORAGE:
				var inside: Variant = value.get(property["name"])
				if inside == null and property["name"].begins_with("shader_parameter/"):
					inside = default_of(value.shader, property["name"].get_file())
				describe("%s:%s" % [key, property["name"]], inside, above + [value])
	elif value is Dictionary:
		for name in value:
			describe("%s:%s" % [key, name], value[name], above)
	elif value is Array:
		for index in value.size():
			describe("%s:%d" % [key, index], value[index], above)
	else:
		meaning[key] = str(value)


## What an unset uniform draws with. Without a window, Godot does not work that out.
func default_of(shader: Shader, uniform: String) -> float:
	var found := RegEx.create_from_string(uniform + r" = ([\d.]+)").search(shader.code)
	return float(found.get_string(1)) if found else 0.0


class Images:
	extends ResourceFormatLoader

	func _get_recognized_extensions() -> PackedStringArray:
		return ["png"]

	func _handles_type(_type: StringName) -> bool:
		return true

	func _get_resource_type(path: String) -> String:
		return "Texture2D" if path.ends_with(".png") else ""

	func _load(path: String, _original: String, _threads: bool, _cache: int) -> Variant:
		var image := Image.new()
		if image.load_png_from_buffer(FileAccess.get_file_as_bytes(path)) != OK:
			return ERR_FILE_NOT_FOUND
		return ImageTexture.create_from_image(image)
