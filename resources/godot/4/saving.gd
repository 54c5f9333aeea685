@tool
extends RefCounted
## Saving what is unsaved, and as little else as Godot allows.

const Dependencies := preload("dependencies.gd")
const Documents := preload("documents.gd")
const Files := preload("files.gd")
const Settings := preload("settings.gd")

var _open: Documents


func _init(documents: Documents) -> void:
	_open = documents


## Saves all but `skip` and what is stale. Returns what should have been saved and was not.
func save(skip: Array[String]) -> Array[String]:
	var spared: Array = skip + _open.stale().keys()
	var wanted := _open.unsaved().filter(func(path: String) -> bool: return not path in spared)
	_open.texts.save(wanted)
	_open.resources.find_edits(_open.texts.paths())  # a built-in text has just changed its holder
	_open.resources.save(wanted)
	for path: String in wanted:
		if not (Files.is_scene(path) or path in _open.resources.unsaved()):
			_open.texts.mark_built_in_saved(path)
	if Settings.FILE in wanted:
		_open.settings.save()
	if _open.buses.is_unsaved() and _open.buses.path() in wanted:
		_open.buses.save()
	var scenes := _open.scenes.tabs.paths().filter(wanted.has)
	if scenes.is_empty():
		return _open.unsaved().filter(wanted.has)
	return await _save_scenes(scenes, spared) + _open.unsaved().filter(wanted.has)


## Returns the scenes that were not written.
func _save_scenes(paths: Array[String], spared: Array) -> Array[String]:
	var scenes := _open.scenes
	var front: Variant = scenes.tabs.front()
	# Godot saves every edited script and resource along with a scene.
	var along: Array = _open.texts.unsaved() + _open.resources.unsaved() + _open.stale().keys()
	var alone := along.any(spared.has)
	_open.resources.spare_unedited()
	var failed: Array[String] = []
	var reloading: Array[String] = []
	var still_marked: Array[String] = []
	for path in Dependencies.new().in_load_order(paths).filter(paths.has):
		if not alone and await scenes.save(path, _open.texts.without_reindenting):
			if path in scenes.behind:
				reloading.append(path)
		elif scenes.save_alone(path):
			_open.texts.mark_built_in_saved(path)
			still_marked.append(path)
		else:
			failed.append(path)
	_open.notes += await scenes.reload(reloading + still_marked, Dependencies.new(), still_marked)
	await scenes.tabs.select(front)
	return failed
