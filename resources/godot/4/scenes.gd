@tool
extends RefCounted
## Saving, reloading and closing the open scenes.

const Cache := preload("cache.gd")
const Dependencies := preload("dependencies.gd")
const Editor := preload("editor.gd")
const Edits := preload("scene_edits.gd")
const Files := preload("files.gd")
const Nested := preload("nested_instances.gd")
const Packing := preload("scene_packing.gd")
const Tabs := preload("scene_tabs.gd")

var tabs := Tabs.new()
var edits: Edits
var nested: Nested
## Scenes with unsaved edits that hold an old version of another file. They reload once saved.
var behind := {}

var _closed := {}  # scenes that were closed because they would not load, to be reopened


func _init(plugin: EditorPlugin) -> void:
	edits = Edits.new(plugin)
	nested = Nested.new(plugin, edits)


## Godot also marks a tab whose file has gone, so for such a tab the mark says nothing.
func unsaved() -> Array[String]:
	var marked := tabs.marked().filter(
		func(path: String) -> bool:
			return path != "" and (FileAccess.file_exists(path) or edits.root(path) == null)
	)
	return marked + edits.edited()


func outdated() -> Array[String]:
	return tabs.paths().filter(
		func(path: String) -> bool:
			return FileAccess.file_exists(path) and edits.root(path) and not edits.is_current(path)
	)


## Saves as Ctrl+S does, which keeps the undo history but also writes all else that is edited.
## Returns false if another tab came in front, or if Godot would refuse for a missing instance.
func save(path: String, guarded: Callable) -> bool:
	if edits.root(path) and not Packing.can_load_instances(edits.root(path)):
		return false
	await tabs.select(path)
	if not tabs.is_in_front(path):
		return false
	EditorInterface.mark_scene_as_unsaved()  # so that the mark tells whether it worked
	guarded.call(EditorInterface.save_scene_as.bind(path, false))
	if not (path in tabs.marked() or edits.is_current(path)):
		edits.remember(path)  # Godot 4.2 does not say when it has saved
	return true


## Writes this scene and nothing else. Only a reload then clears its tab's mark.
func save_alone(path: String) -> bool:
	var root := edits.root(path)
	if root == null:
		return false
	root.propagate_notification(Node.NOTIFICATION_EDITOR_PRE_SAVE)
	var packed := edits.pack(path)
	var flags := ResourceSaver.FLAG_REPLACE_SUBRESOURCE_PATHS
	var saved := packed != null and ResourceSaver.save(packed, path, flags) == OK
	root.propagate_notification(Node.NOTIFICATION_EDITOR_POST_SAVE)
	if saved:
		edits.remember(path)
	return saved


## Points an unsaved scene at the new places of files that were moved along with their uids.
func follow_moves(path: String, dependencies: Dependencies) -> void:
	var places := dependencies.references(path)
	for old: String in places:
		if places[old] != old and ResourceLoader.has_cached(old) and Cache.keeps_paths():
			Cache.evict(Cache.cached(old), places[old])
	for node in Packing.instances(edits.root(path)):
		node.scene_file_path = places.get(node.scene_file_path, node.scene_file_path)


## Reads open scenes again. One that would load damaged is closed, so that nothing saves it so.
## Returns a sentence for each of those.
func reload(paths: Array, dependencies: Dependencies, saved_alone := []) -> Array[String]:
	var notes: Array[String] = []
	for path in dependencies.in_load_order(paths):
		if not path in paths:
			continue
		var problem := _why_unloadable(path, dependencies)
		if path in tabs.marked() and not path in saved_alone:
			behind[path] = true  # edited a moment ago
			continue
		if problem != "":
			await tabs.close(path)
			_closed[path] = true
			notes.append("%s was closed, because %s." % [path.trim_prefix("res://"), problem])
		elif path in tabs.paths():
			Cache.evict_file(path)
			await _replace(path, dependencies)
		behind.erase(path)
	return notes


## Opens these, and each scene that was closed earlier and loads again.
func open(paths: Array, dependencies: Dependencies) -> void:
	for path: String in paths + _closed.keys():
		if FileAccess.file_exists(path) and _why_unloadable(path, dependencies) == "":
			_closed.erase(path)
			if not path in tabs.paths():
				Cache.evict_file(path)
				EditorInterface.open_scene_from_path(path)
				await Editor.frames()


## Godot ignores the call while it is changing tabs, so this tries again.
func _replace(path: String, dependencies: Dependencies) -> void:
	# Godot frees the old scene first, and with it any unsaved or stale resource that only it used.
	var used := dependencies.in_load_order([path]).filter(_is_resource_file).map(Cache.cached)
	var old := edits.root(path).get_instance_id() if edits.root(path) else 0
	for _attempt in 3:
		EditorInterface.reload_scene_from_path(path)
		await Editor.frames()
		if not is_instance_id_valid(old):
			break
	used.clear()


func _is_resource_file(path: String) -> bool:
	return not (Files.is_scene(path) or FileAccess.file_exists(path + ".import"))


func _why_unloadable(path: String, dependencies: Dependencies) -> String:
	var missing := dependencies.first_missing(path)
	if missing != "":
		return "it needs %s, which is missing" % missing.trim_prefix("res://")
	var copy := Cache.read(path) as PackedScene
	if copy == null or not copy.can_instantiate():
		return "Godot cannot read its file"
	for used: String in dependencies.references(path).values():
		if ResourceLoader.load(used) == null:
			return "it needs %s, which Godot cannot read" % used.trim_prefix("res://")
	return ""
