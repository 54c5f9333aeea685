@tool
extends RefCounted
## Taking outdated resources out of Godot's cache, so that the next load reads the disk.
##
## Godot reuses a cached part of a file even when it reloads the file, and then keeps each value
## that has gone back to its default.

const Fingerprint := preload("fingerprint.gd")


## Whether what still holds an evicted resource saves it as a reference. It needs Godot 4.4.
static func keeps_paths() -> bool:
	return ClassDB.class_has_method("Resource", "set_path_cache")


static func cached(path: String) -> Resource:
	return ResourceLoader.load(path) if ResourceLoader.has_cached(path) else null


## A copy as the disk has it, or null.
static func read(path: String) -> Resource:
	if not FileAccess.file_exists(path):
		return null
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


## What still holds the resource saves it as a reference to `known_as`, by default its own path.
static func evict(resource: Resource, known_as := "") -> void:
	var path := known_as if known_as else resource.resource_path
	resource.resource_path = ""
	if keeps_paths():
		resource.call("set_path_cache", path)


## Evicts a file, and the resources embedded in it.
static func evict_file(path: String) -> void:
	evict_parts(path)
	if ResourceLoader.has_cached(path):
		evict(cached(path))


## Evicts the embedded resources that loading the file would reuse. Scripts reload well in place.
static func evict_parts(path: String) -> void:
	for part_path in _part_paths(path):
		var part := cached(part_path)
		if part and not part is Script:
			evict(part)


## Evicts what is left of a resource file that is itself no longer loaded.
static func evict_unloaded_parts(path: String) -> void:
	if path.get_extension() in ["tres", "res"] and not ResourceLoader.has_cached(path):
		evict_parts(path)


static func _part_paths(path: String) -> Array[String]:
	var paths: Array[String] = []
	if not FileAccess.file_exists(path):
		return paths
	if path.get_extension() in ["tscn", "tres"]:
		var header := RegEx.create_from_string('(?m)^\\s*\\[sub_resource [^\\]]*\\bid="?([^"\\]]+)')
		for found in header.search_all(FileAccess.get_file_as_string(path)):
			paths.append("%s::%s" % [path, found.get_string(1)])
		return paths
	var copy := read(path)
	if copy:
		var fingerprint := Fingerprint.new()
		fingerprint.of_resource(copy)
		for part: Resource in fingerprint.parts:
			paths.append(part.resource_path)
	return paths
