@tool
extends RefCounted
## Finds the open scenes that differ from their files, whatever their tabs say.
##
## A script can edit a scene with no undo step, and Godot drops a tab's mark when a scene inside
## it changes. So each scene is compared with how it was when opened or last saved.

signal opened

const Baseline := preload("baseline.gd")
const Editor := preload("editor.gd")
const Files := preload("files.gd")
const Fingerprint := preload("fingerprint.gd")
const Packing := preload("scene_packing.gd")

## Unedited scenes, while they wait for a reload. Godot may rebuild one first, which is no edit.
var awaiting_reload: Array = []

var _roots := {}  # by path: the root's instance id
var _baselines := {}
var _used_scenes := {}  # by path: the scenes that its file named at the baseline
var _edited: Array[String] = []
var _settling := 0


func _init(plugin: EditorPlugin) -> void:
	EditorInterface.get_editor_viewport_2d().child_entered_tree.connect(_on_root_entered)
	plugin.scene_closed.connect(_forget)
	plugin.scene_changed.connect(_on_tab_changed)
	if plugin.has_signal("scene_saved"):
		plugin.connect("scene_saved", _on_saved)
	follow()


## Starts to follow scenes that opened unseen, or that were moved or saved under a new name.
func follow() -> void:
	var roots := _roots.values().map(instance_from_id)
	if EditorInterface.has_method("get_open_scene_roots"):
		roots = EditorInterface.call("get_open_scene_roots")
	for node: Variant in roots:
		if is_instance_valid(node) and root(node.scene_file_path) != node:
			_adopt(node)


func root(path: String) -> Node:
	var node := instance_from_id(_roots.get(path, 0)) as Node
	return node if node and node.scene_file_path == path else null


## As of the last `find_edits`.
func edited() -> Array[String]:
	return _edited.filter(func(path: String) -> bool: return root(path) != null)


## Whether this file is what Godot last read or wrote.
func is_current(path: String) -> bool:
	return root(path) != null and not _baselines[path].file_changed()


func find_edits() -> void:
	follow()
	while _settling > 0:
		await Editor.frames()
	var earlier := {}
	for path: String in _baselines:
		if root(path):
			var hashes := fingerprint(path)
			if _differs(path, hashes):
				earlier[path] = hashes
	if earlier.keys().any(func(path: String) -> bool: return root(path).is_inside_tree()):
		await Editor.frames(2)
	_edited.clear()
	for path: String in earlier:
		if root(path):
			var hashes := fingerprint(path)
			_baselines[path].learn_volatile(earlier[path], hashes)
			if _differs(path, hashes):
				_edited.append(path)


## Gives the front tab its mark back, so that closing it asks first.
func mark_front() -> void:
	var front := EditorInterface.get_edited_scene_root()
	if front and front.scene_file_path in edited():
		EditorInterface.mark_scene_as_unsaved()


## Takes a scene, as it is now, for what its file says.
func remember(path: String) -> void:
	_used_scenes[path] = Files.references(path).values().filter(Files.is_scene)
	if path in _baselines:
		_baselines[path].reset(fingerprint(path))
	else:
		_baselines[path] = Baseline.new(path, fingerprint(path))
	_edited.erase(path)


## Takes the values that scenes now have for unedited. Call it after reloading what they use.
func renew(paths: Array) -> void:
	for path: String in paths:
		if is_current(path):
			var structure: Variant = _baselines[path].hashes.get("")
			_baselines[path].hashes = fingerprint(path)
			_baselines[path].hashes[""] = structure


func used_scenes(path: String) -> Array:
	return _used_scenes[path]


func pack(path: String) -> PackedScene:
	return Packing.pack(root(path), _used_scenes[path])


func fingerprint(path: String) -> Dictionary:
	var packed := pack(path)
	return Fingerprint.new().of_scene(packed) if packed else {}


func _differs(path: String, hashes: Dictionary) -> bool:
	for key: String in _baselines[path].edited_keys(hashes):
		if key in hashes or not _only_default_changed(path, key):
			return true
	return false


## A value also drops out of a scene when it becomes the default, or its script loses it.
func _only_default_changed(path: String, key: String) -> bool:
	var node := root(path).get_node_or_null(key.get_slice(":", 0))
	var property := key.substr(key.find(":") + 1)
	if node == null:
		return false
	if property in node:
		return Fingerprint.new().of_value(node.get(property)) == _baselines[path].hashes[key]
	return node.get_script() != null and not "/" in property  # unlike metadata, say


func _on_root_entered(node: Node) -> void:
	if node == EditorInterface.get_edited_scene_root() and root(node.scene_file_path) != node:
		node.ready.connect(_adopt.bind(node), CONNECT_ONE_SHOT)


func _adopt(node: Node) -> void:
	var path := node.scene_file_path
	if path == "":
		return
	var moved_from: Variant = _roots.find_key(node.get_instance_id())
	if moved_from:
		_forget(moved_from)
	_roots[path] = node.get_instance_id()
	if not path in _baselines:
		remember(path)
		_settle(path)
		opened.emit()
	elif not (path in _edited or path in awaiting_reload) and _differs(path, fingerprint(path)):
		_edited.append(path)  # Godot has rebuilt it around a changed instance


## Lets a scene's own tool scripts and animations set their first values.
func _settle(path: String) -> void:
	var node := root(path)
	if not (_moves_by_itself(node) or node.find_children("*").any(_moves_by_itself)):
		return
	_settling += 1
	await Editor.frames(2)
	renew([path])
	await Editor.frames(2)
	if root(path):
		_baselines[path].learn_volatile(_baselines[path].hashes, fingerprint(path))
	_settling -= 1


func _moves_by_itself(node: Node) -> bool:
	var script: Script = node.get_script()
	return (script and script.is_tool()) or node is AnimationMixer


func _on_saved(path: String) -> void:
	if root(path):
		remember(path)
		_settle(path)


func _on_tab_changed(_root: Node) -> void:
	mark_front()


func _forget(path: String) -> void:
	for table: Dictionary in [_roots, _baselines, _used_scenes]:
		table.erase(path)
	_edited.erase(path)
