@tool
extends RefCounted
## Bringing the editor's memory up to date with the disk.
##
## The order matters: settings, then the index and imports, then each file after those that it
## uses, and the open scenes last.

const Cache := preload("cache.gd")
const Dependencies := preload("dependencies.gd")
const Documents := preload("documents.gd")
const Editor := preload("editor.gd")
const Files := preload("files.gd")
const Settings := preload("settings.gd")

const UNREADABLE := "Godot cannot read the new file. Mend it, or restore an earlier one."
const NOT_RELOADED := "Reopen the project without saving it."

var _open: Documents
# Of the reload that is running:
var _dependencies: Dependencies
var _unsaved: Array[String]
var _replaced: Dictionary  # the files whose users must be read again
var _front: Variant


func _init(documents: Documents) -> void:
	_open = documents


## Reloads what has no unsaved edits, and returns the rest.
func reload(changed: Array[String], removed: Array[String]) -> Array[String]:
	if changed.is_empty() and removed.is_empty():
		return []
	Files.forget(changed)
	await _open.find_edits()
	var conflicts: Array[String] = []
	for path in _open.unsaved():
		if path in removed or (path in changed and _is_in_conflict(path)):
			conflicts.append(path)
	var is_free := func(path: String) -> bool: return not path in conflicts
	await _take_up(changed.filter(is_free), removed.filter(is_free), false)
	var question := Editor.reload_question()
	if question and conflicts.is_empty() and _open.outdated().is_empty():
		question.call("hide")
	return conflicts


## Looks for edits, and reloads what changed on disk with no word from Flagpost.
func catch_up() -> void:
	await _open.find_edits()
	var unsaved := _open.unsaved()
	var changed := _open.outdated().filter(
		func(path: String) -> bool: return not (path in unsaved and _is_in_conflict(path))
	)
	if changed.any(func(path: String) -> bool: return not path in _open.stale()):
		await _take_up(changed, [], true)


## For an unsaved document whose file has changed, which may have been by Godot's own save.
func _is_in_conflict(path: String) -> bool:
	if path == Settings.FILE:
		return _open.settings.has_conflict()
	if path == _open.buses.path() and _open.buses.is_unsaved():
		return not _open.buses.is_current()
	if path in _open.texts.paths():
		return not (_open.texts.is_current(path) or _open.resources.is_current(path))
	return not (_open.scenes.edits.is_current(path) or _open.resources.is_current(path))


func _take_up(changed: Array[String], removed: Array[String], always_scan: bool) -> void:
	_unsaved = _open.unsaved()
	_front = _open.scenes.tabs.front()
	_replaced = {}
	for path in changed:
		_open.clear_stale(path)
		if not ResourceLoader.has_cached(path) and not _open.scenes.edits.is_current(path):
			_replaced[path] = true
	for path in removed:
		_replaced[path] = true
	var autoloads_changed := Settings.FILE in changed and _reload_settings()
	if _open.buses.path() in changed + removed:
		_open.settings.reset_bus_layout()
	_open.texts.close(removed)
	await _open.file_system.update(changed, removed, always_scan)

	_dependencies = Dependencies.new()
	if autoloads_changed:
		_open.settings.update_autoloads()
	_reload_files(changed, removed)
	_open.texts.reload(changed)
	_reload_buses()
	await _reload_scenes(changed, removed)
	_open.file_system.register(changed)
	await _open.scenes.tabs.select(_front)
	_open.scenes.edits.mark_front()
	_open.follow_loaded()
	for path in _open.outdated() + _open.texts.paths().filter(removed.has):
		if (path in changed or path in removed) and not path in _open.stale():
			_open.mark_stale(path, NOT_RELOADED)


## Returns whether the autoloads changed.
func _reload_settings() -> bool:
	var keys: Variant = _open.settings.reload()
	if keys == null:
		_open.mark_stale(Settings.FILE, UNREADABLE)
		return false
	if "editor_plugins/enabled" in keys:
		_open.notes.append("Reopen the project for its changed plugins to take effect.")
	return keys.any(func(key: String) -> bool: return key.begins_with("autoload/"))


func _reload_buses() -> void:
	var buses := _open.buses
	if not (buses.is_current() or buses.is_unsaved() or buses.shows_another_file()):
		_open.settings.reset_bus_layout()
		if not buses.reload():
			_open.mark_stale(buses.path(), UNREADABLE)


## Reloads resources in place where it can, and evicts the scenes that are no longer true.
func _reload_files(changed: Array[String], removed: Array[String]) -> void:
	var modified := {}
	for path in changed:
		modified[path] = not (
			_open.scenes.edits.is_current(path) or _open.resources.is_current(path)
		)
		if modified[path] and Files.is_scene(path):
			_replaced[path] = true
			Cache.evict_file(path)
		Cache.evict_unloaded_parts(path)
	var loaded := _open.file_system.loaded()
	for path in _dependencies.in_load_order(loaded + _open.scenes.tabs.paths()):
		if path in removed or not (modified.get(path) or _dependencies.names_any(path, _replaced)):
			continue
		if Files.is_scene(path):
			_replaced[path] = true
			if not path in _unsaved:
				Cache.evict_file(path)
		elif path in loaded and not path in _unsaved:
			_reload_resource(path)


func _reload_resource(path: String) -> void:
	if Files.is_code(path):
		var uniforms := _uniforms(path)
		_open.resources.reload(path)
		if _uniforms(path) != uniforms:
			_replaced[path] = true  # a material keeps an old default, and saves it as its own
		return
	if _dependencies.first_missing(path) != "" or Cache.read(path) == null:
		_open.mark_stale(path, UNREADABLE)
		return
	_open.texts.close([path], true)
	var shown := EditorInterface.get_inspector().get_edited_object() as Resource
	var was_shown := shown != null and shown.resource_path.get_slice("::", 0) == path
	if not _open.resources.reload(path):
		_open.texts.close([path])
		Cache.evict_file(path)
		_replaced[path] = true
	if was_shown:  # an edit to an evicted resource would never be saved
		EditorInterface.inspect_object(ResourceLoader.load(path))


func _uniforms(path: String) -> Array:
	var shader := Cache.cached(path) as Shader
	var lines := Array(shader.code.split("\n")) if shader else []
	return lines.filter(func(line: String) -> bool: return "uniform" in line)


func _reload_scenes(changed: Array[String], removed: Array[String]) -> void:
	var scenes := _open.scenes
	var reloading: Array[String] = []
	var moved: Array[String] = []
	var unsaved := _unsaved + scenes.unsaved()  # the user may have gone on during the import
	scenes.edits.awaiting_reload = _replaced.keys().filter(
		func(path: String) -> bool: return not path in unsaved
	)
	for path in scenes.tabs.paths():
		if path in unsaved:
			if path in _replaced:
				_leave_behind(path)
		elif path in removed:
			await scenes.tabs.close(path)
			moved += _new_place(path, changed)
		elif path in _replaced or path in scenes.behind:
			reloading.append(path)
		elif changed.any(Files.is_code):
			scenes.edits.renew([path])
	_open.notes += await scenes.reload(reloading, _dependencies)
	scenes.edits.awaiting_reload = []
	await scenes.open(moved, _dependencies)


## An unsaved scene keeps the old versions of what it uses, against which its overrides are true.
func _leave_behind(path: String) -> void:
	_open.scenes.behind[path] = true
	_open.scenes.follow_moves(path, _dependencies)
	if not Cache.keeps_paths():
		_open.mark_stale(path, "A file that it uses has changed. Save it in Godot, and reopen it.")


## The one new file with the name of a removed scene, if there is one. The front tab follows it.
func _new_place(path: String, changed: Array[String]) -> Array[String]:
	var named := changed.filter(func(new: String) -> bool: return new.get_file() == path.get_file())
	if named.size() != 1:
		return []
	if is_same(_front, path):
		_front = named[0]
	return named
