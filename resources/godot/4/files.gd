@tool
extends RefCounted
## What is on disk: a file's digest, and the files that it refers to.

const SCENES := ["tscn", "scn"]
const CODE := ["gd", "gdshader", "gdshaderinc"]
const SETTLED_SECONDS := 3  # a file's time is in whole seconds, and in even ones on FAT

static var _digests := {}


static func is_scene(path: String) -> bool:
	return path.get_extension().to_lower() in SCENES


static func is_code(path: String) -> bool:
	return path.get_extension() in CODE


## A hash of the content, or "" if there is no file. It is read again only if its time is new.
static func digest(path: String) -> String:
	if not FileAccess.file_exists(path):
		return ""
	var modified := FileAccess.get_modified_time(path)
	if path in _digests and _digests[path][0] == modified:
		return _digests[path][1]
	var settled := modified < Time.get_unix_time_from_system() - SETTLED_SECONDS
	var found := FileAccess.get_md5(path)
	if settled:
		_digests[path] = [modified, found]
	return found


## For files that are known to have changed, whatever their time says.
static func forget(paths: Array[String]) -> void:
	for path in paths:
		_digests.erase(path)


## The text as an editor's tab holds it.
static func text(path: String) -> String:
	return FileAccess.get_file_as_string(path).replace("\r", "")


## Each path that a file names, with the path that loads for it. Its uid may lead elsewhere.
static func references(path: String) -> Dictionary:
	var found := {}
	if not FileAccess.file_exists(path):
		return found
	for dependency in ResourceLoader.get_dependencies(path):
		var fields := dependency.split("::")  # a path, or else a uid, a type and a path
		var named := fields[2] if fields.size() > 2 else fields[0]
		found[named] = resolve(fields[0], named)
	return found


## The path for a uid. Godot keeps that of a file that has gone, and then fails to load `otherwise`.
static func resolve(uid: String, otherwise: String) -> String:
	var id := ResourceUID.text_to_id(uid)
	if id == ResourceUID.INVALID_ID or not ResourceUID.has_id(id):
		return otherwise
	if FileAccess.file_exists(ResourceUID.get_id_path(id)):
		return ResourceUID.get_id_path(id)
	ResourceUID.remove_id(id)
	return otherwise
