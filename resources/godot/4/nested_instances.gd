@tool
extends RefCounted
## Keeps the saving of one scene from editing another.
##
## Say a level has a big coin, which inherits a coin. When Godot saves the coin, the level's node
## keeps its old values but is compared with the new ones, so the next save makes them overrides.

const Baseline := preload("baseline.gd")
const Cache := preload("cache.gd")
const Edits := preload("scene_edits.gd")

var _edits: Edits
var _before := {}  # by path: the fingerprint just before a save


func _init(plugin: EditorPlugin, edits: Edits) -> void:
	_edits = edits
	if plugin.has_signal("scene_saved"):
		plugin.connect("scene_saved", _after_saving)


func before_saving() -> void:
	_before.clear()
	var open := Array(EditorInterface.get_open_scenes())
	# Only a scene that another one holds is changed in place.
	if open.any(ResourceLoader.has_cached):
		for path: String in open:
			if _edits.root(path) and not _edits.used_scenes(path).is_empty():
				_before[path] = _edits.fingerprint(path)


func _after_saving(saved: String) -> void:
	for path: String in _before:
		if path != saved and _edits.root(path):
			var keys := Baseline.differences(_before[path], _edits.fingerprint(path))
			if not keys.is_empty():
				_take_new_values(path, keys.filter(func(key: String) -> bool: return key != ""))
	_before.clear()


func _take_new_values(path: String, keys: Array) -> void:
	var scene := Cache.read(path) as PackedScene
	var fresh := scene.instantiate() if scene else null
	if fresh == null:
		return
	for key: String in keys:
		var node_path := key.get_slice(":", 0)
		var property := key.substr(node_path.length() + 1)
		var node := _edits.root(path).get_node_or_null(node_path)
		if node and fresh.has_node(node_path) and not key in _before[path]:
			var value: Variant = fresh.get_node(node_path).get(property)
			if not value is Node:
				node.set(property, value)
	fresh.free()
