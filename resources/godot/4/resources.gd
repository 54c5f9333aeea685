@tool
extends RefCounted
## Loaded resources with files of their own. Godot does not say which are edited, so each is
## compared with how it was when first seen, last saved or last reloaded.

const Baseline := preload("baseline.gd")
const Cache := preload("cache.gd")
const Editor := preload("editor.gd")
const Files := preload("files.gd")
const Fingerprint := preload("fingerprint.gd")

var _baselines := {}  # by path
var _instances := {}  # by path: the id of the object that its baseline is of
var _edited: Array[String] = []
# By path: the baseline of a resource that Godot has let go. The undo history may still hold its
# embedded parts, which Godot would reuse when it loads the file again.
var _released := {}


## Starts to follow the newly loaded among these, and forgets those that Godot has let go.
func follow(loaded: Array[String]) -> void:
	for path: String in _baselines.keys():
		if _resource(path) == null:
			_released[path] = _baselines[path]
			_baselines.erase(path)
			_edited.erase(path)
	for path in loaded:
		if not (path in _baselines or Files.is_scene(path)):
			_remember(Cache.cached(path))
	for path: String in _released.keys():
		if path in _baselines:
			if _released[path].file_changed() and not _matches_disk(_resource(path)):
				_baselines[path].digest = _released[path].digest  # so that it counts as outdated
			_released.erase(path)
		elif _released[path].file_changed():
			Cache.evict_unloaded_parts(path)
			_released.erase(path)


func is_followed(path: String) -> bool:
	return path in _baselines and _resource(path) != null


## As of the last `find_edits`.
func unsaved() -> Array[String]:
	return _edited.filter(is_followed)


func outdated() -> Array[String]:
	var paths: Array[String] = []
	for path: String in _baselines:
		if _baselines[path].file_changed() and FileAccess.file_exists(path):
			paths.append(path)
	return paths


## Whether this file is what Godot last read or wrote.
func is_current(path: String) -> bool:
	return is_followed(path) and not _baselines[path].file_changed()


## Renews the baseline of each resource that Godot has saved, or reloaded by itself.
func follow_saves() -> void:
	for path in outdated():
		if is_followed(path) and _baselines[path].is_news() and _matches_disk(_resource(path)):
			_remember(_resource(path))


## Compares every resource but those in `tabs`, whose text is the tab's to tell.
func find_edits(tabs: Array[String]) -> void:
	_edited.clear()
	for path: String in _baselines:
		var resource := _resource(path)
		if resource and not path in tabs and _is_edited(resource):
			if _matches_disk(resource):
				_remember(resource)
			else:
				_edited.append(path)


## Drops from the edited ones those that only keep changing by themselves.
func rule_out_motion() -> void:
	var earlier := {}
	for path in unsaved():
		earlier[path] = _fingerprint(_resource(path))
	if not earlier.is_empty():
		await Editor.frames(2)
	for path in unsaved():
		_baselines[path].learn_volatile(earlier.get(path, {}), _fingerprint(_resource(path)))
		if not _is_edited(_resource(path)):
			_edited.erase(path)


func save(wanted: Array[String]) -> void:
	for path in unsaved():
		if path in wanted and ResourceSaver.save(_resource(path), path) == OK:
			_remember(_resource(path))


## Godot takes each freshly read part for edited, and would rewrite its file along with a scene.
func spare_unedited() -> void:
	for path: String in _baselines:
		if is_followed(path) and not path in _edited:
			var fingerprint := Fingerprint.new()
			if not _resource(path) is Script:
				fingerprint.of_resource(_resource(path))
			for part: Resource in fingerprint.parts.keys() + [_resource(path)]:
				Editor.mark_unedited(part)


## Reads a loaded resource again in place. Returns whether it then means what its file does.
func reload(path: String) -> bool:
	var resource := Cache.cached(path)
	if _is_code(resource):
		_reload_code(resource)
		return true
	var fresh := Cache.read(path)
	if fresh == null or fresh.get_class() != resource.get_class():
		return false
	var wanted := _fingerprint(fresh)
	Cache.evict_parts(path)
	ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	# That sets only what the file spells out, and a file leaves out the defaults.
	for property: String in Baseline.differences(wanted, _fingerprint(resource)):
		resource.set(property, fresh.get(property))
	resource.emit_changed()
	resource.notify_property_list_changed()
	if _fingerprint(resource) != wanted:
		return false
	_remember(resource)
	return true


func _reload_code(resource: Resource) -> void:
	var code := FileAccess.get_file_as_string(resource.resource_path)
	if resource is Script:
		resource.set_source_code(code)
		resource.reload(true)
	else:
		resource.call("set_code", code)
	_remember(resource)


func _resource(path: String) -> Resource:
	var resource := Cache.cached(path)
	return resource if resource and resource.get_instance_id() == _instances.get(path) else null


func _remember(resource: Resource) -> void:
	var path := resource.resource_path
	var known: Baseline = _baselines.get(path)
	_baselines[path] = Baseline.new(path, _fingerprint(resource))
	if known:
		_baselines[path].volatile = known.volatile
	_instances[path] = resource.get_instance_id()
	_edited.erase(path)


func _is_edited(resource: Resource) -> bool:
	return not _baselines[resource.resource_path].edited_keys(_fingerprint(resource)).is_empty()


func _matches_disk(resource: Resource) -> bool:
	var path := resource.resource_path
	if _is_code(resource):
		return FileAccess.file_exists(path) and _code(resource) == Files.text(path)
	# Loading it while a file that it needs is missing or not imported would only log errors.
	if not Files.references(path).values().all(ResourceLoader.exists):
		return false
	var fresh := Cache.read(path)
	if fresh == null:
		return false
	var differing := Baseline.differences(_fingerprint(fresh), _fingerprint(resource))
	return differing.all(func(key: String) -> bool: return key in _baselines[path].volatile)


func _is_code(resource: Resource) -> bool:
	return Files.is_code(resource.resource_path)


func _code(resource: Resource) -> String:
	var code: String = resource.source_code if resource is Script else resource.get("code")
	return code.replace("\r", "")


func _fingerprint(resource: Resource) -> Dictionary:
	if _is_code(resource):
		return {"code": hash(_code(resource))}
	return Fingerprint.new().of_resource(resource)
