tool
# Resources with files of their own. Godot does not tell which are edited, so those that the
# inspector has shown are compared with how they were then.

const SAVED = ["tres", "res", "material", "theme", "shader", "gdshader"]
const SCENES = ["tscn", "scn"]

var _godot
var _watched = {}
var _failed = {}  # the hash of each file that could not be reloaded, and the way out
var _removed = {}


func _init(godot):
	_godot = godot


func watch(object):
	var reached = {}
	_walk(object, reached, true)
	for resource in reached:
		if resource is Resource and _has_file(resource):
			var path = resource.resource_path
			if path.get_extension() in SAVED and not path in _watched:
				_remember(load(path))  # `resource` would not keep it alive


# Called after Godot has saved: an edited resource whose file is different was among what it saved.
func notice_saves():
	for path in unsaved():
		if _godot.file_hash(path) != _watched[path]["file"]:
			_remember(_watched[path]["resource"])


func unsaved():
	var paths = []
	for path in _watched.keys():
		var resource = _watched[path]["resource"]
		if resource.resource_path != path:  # moved in the FileSystem dock
			_watched[resource.resource_path] = _watched[path]
			_watched.erase(path)
		if _has_file(resource):
			if _fingerprint(resource) != _watched[resource.resource_path]["state"]:
				paths.append(resource.resource_path)
	return paths


func save(wanted):
	for path in unsaved():
		if path in wanted and _godot.save_resource_to(_watched[path]["resource"], path):
			_remember(_watched[path]["resource"])


func forget(removed):
	for path in removed:
		_watched.erase(path)
		if path.get_extension() in ["shader", "gdshader"] and ResourceLoader.has_cached(path):
			_removed[path] = load(path)


func stale():
	var reasons = {}
	for path in _failed.keys():
		if ResourceLoader.has_cached(path) and _godot.file_hash(path) == _failed[path]["file"]:
			reasons[path] = _failed[path]["reason"]
		else:
			_failed.erase(path)
	for path in _removed.keys():
		if _godot.shows_shader(_removed[path]) and not _godot.file_exists(path):
			reasons[path] = "It was removed. Open another shader, or a save brings it back."
		else:
			_removed.erase(path)
	return reasons


# `in_edited_scenes` holds what scenes with unsaved edits use.
func reload(changed, in_edited_scenes):
	for path in changed:
		if path.get_extension() in SAVED + SCENES and ResourceLoader.has_cached(path):
			_reload(path, path in in_edited_scenes)


func _reload(path, in_edited_scene):
	var loaded = load(path)
	var parts = {}
	_walk(loaded, parts, false)
	for part in parts:
		if part.resource_path.begins_with(path + "::"):
			part.resource_path = ""  # or the load would reuse it
	var fresh = _godot.load_uncached(path)
	var shown = loaded is Shader and _godot.shows_shader(loaded)
	_failed.erase(path)
	if fresh == null or fresh.get_class() != loaded.get_class():
		var retyped = "Its type has changed. Reopen the project without saving."
		var reason = _godot.UNREADABLE if fresh == null else retyped
		_failed[path] = {"file": _godot.file_hash(path), "reason": reason}
	elif loaded is PackedScene and in_edited_scene:
		# Its instances must keep the old state, or saving would record that as their overrides.
		fresh.take_over_path(path)
	else:
		for property in _stored(fresh):
			if property != "script" or loaded.get_script() != fresh.get_script():
				loaded.set(property, fresh.get(property))
		for property in _stored(loaded):
			if not property in fresh:
				loaded.set(property, null)
		loaded.emit_signal("changed")
		if path in _watched:
			_remember(loaded)
		if shown:
			_godot.reload_shader_text()


func _remember(resource):
	var path = resource.resource_path
	var file = _godot.file_hash(path)
	_watched[path] = {"resource": resource, "state": _fingerprint(resource), "file": file}


func _fingerprint(resource):
	return _walk(resource, {}, false)


func _has_file(resource):
	return resource.resource_path.begins_with("res://") and not "::" in resource.resource_path


# The script comes first, since it defines other properties.
func _stored(object):
	var names = ["script"]
	for property in object.get_property_list():
		if property["usage"] & PROPERTY_USAGE_STORAGE:
			if not property["name"] in ["script", "resource_path"]:
				names.append(property["name"])
	return names


# Hashes what would be saved of a value, and collects the objects on the way in `reached`.
func _walk(value, reached, into_files):
	var parts = []
	if typeof(value) == TYPE_ARRAY:
		parts = value
	elif typeof(value) == TYPE_DICTIONARY:
		parts = value.keys() + value.values()
	elif typeof(value) != TYPE_OBJECT:
		return hash(value)
	elif not is_instance_valid(value) or value in reached:
		return 0
	elif reached.size() > 0 and not _is_entered(value, into_files):
		return hash(value.resource_path) if value is Resource else 0
	else:
		reached[value] = true
		for property in _stored(value):
			parts.append(value.get(property))
	var hashes = []
	for part in parts:
		hashes.append(_walk(part, reached, into_files))
	return hash(hashes)


func _is_entered(object, into_files):
	if not object is Resource:
		return false
	return not _has_file(object) or (into_files and object.resource_path.get_extension() in SAVED)
