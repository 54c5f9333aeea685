@tool
extends RefCounted
## Which files use which, read from the disk once for each reload.

const Files := preload("files.gd")

var _references := {}


func references(path: String) -> Dictionary:
	if not path in _references:
		_references[path] = Files.references(path)
	return _references[path]


## Whether a file names any of these directly, by path or by uid.
func names_any(path: String, others: Dictionary) -> bool:
	for named: String in references(path):
		if named in others or references(path)[named] in others:
			return true
	return false


## These files and all that they use, each after those that it uses.
func in_load_order(paths: Array) -> Array[String]:
	var visited := {}
	var order: Array[String] = []
	for path: String in paths:
		_visit(path, visited, order)
	return order


## The first file that this one needs, however indirectly, and that is not there. Or "".
func first_missing(path: String) -> String:
	for used in in_load_order([path]):
		if not FileAccess.file_exists(used):
			return used
	return ""


func _visit(path: String, visited: Dictionary, order: Array[String]) -> void:
	if path in visited:
		return
	visited[path] = true
	if path.get_extension() != "gd":  # a script finds its files when it runs
		for used: String in references(path).values():
			_visit(used, visited, order)
	order.append(path)
