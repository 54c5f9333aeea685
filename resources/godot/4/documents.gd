@tool
extends RefCounted
## All that is open in the editor, and which of it is unsaved, outdated or stale.

const Buses := preload("buses.gd")
const FileSystem := preload("file_system.gd")
const Resources := preload("resources.gd")
const Scenes := preload("scenes.gd")
const Settings := preload("settings.gd")
const Texts := preload("texts.gd")

const FOLLOW_EVERY_MS := 1000

var file_system := FileSystem.new()
var resources := Resources.new()
var settings := Settings.new()
var buses := Buses.new()
var scenes: Scenes
var texts: Texts
## Sentences for the user, sent with the next answer.
var notes: Array[String] = []

var _history: UndoRedo  # of edits to resource files
var _history_seen := 0
var _followed_at := 0
var _stale := {}  # by path: the reason


func _init(plugin: EditorPlugin) -> void:
	scenes = Scenes.new(plugin)
	texts = Texts.new(plugin)
	_history = plugin.get_undo_redo().get_history_undo_redo(EditorUndoRedoManager.GLOBAL_HISTORY)
	plugin.resource_saved.connect(_follow_soon.unbind(1))
	scenes.edits.opened.connect(follow_loaded)


func take_notes() -> Array[String]:
	var taken := notes
	notes = []
	return taken


func untitled() -> Array:
	var unnamed := scenes.tabs.marked().filter(func(path: String) -> bool: return path == "")
	return unnamed.map(func(_path: String) -> String: return "a new scene")


## The unsaved documents, quickly. Edits with no undo step count once `find_edits` has found them.
func unsaved() -> Array[String]:
	if _history.get_version() != _history_seen:
		_history_seen = _history.get_version()
		_follow()
		resources.find_edits(texts.paths())
	var paths := scenes.unsaved() + texts.unsaved() + resources.unsaved()
	if settings.is_unsaved():
		paths.append(Settings.FILE)
	if buses.is_unsaved():
		paths.append(buses.path())
	var distinct: Array[String] = []
	for path in paths:
		if not path in distinct:
			distinct.append(path)
	return distinct


## Compares each document with how it was when it last agreed with its file.
func find_edits() -> void:
	await file_system.wait_until_idle()
	_follow()
	texts.find_saved()
	settings.find_edits()
	buses.find_edits()
	resources.find_edits(texts.paths())
	await resources.rule_out_motion()
	await scenes.edits.find_edits()


## The documents whose files are no longer what Godot last read or wrote.
func outdated() -> Array[String]:
	var paths := scenes.outdated() + resources.outdated() + texts.outdated()
	if not settings.is_current():
		paths.append(Settings.FILE)
	if not (buses.is_current() or buses.shows_another_file()):
		paths.append(buses.path())
	return paths


## The unsaved documents whose files another program has changed.
func overtaken() -> Array[String]:
	var in_tabs := texts.overtaken()
	var changed := outdated()
	return unsaved().filter(func(path: String) -> bool: return path in changed or path in in_tabs)


## The documents that could not be brought up to date, each with the reason.
func stale() -> Dictionary:
	var still: Array = outdated() if _stale else []
	for path: String in _stale.keys():
		var orphaned := path in texts.paths() and not FileAccess.file_exists(path)
		var behind := path in scenes.behind and path in scenes.tabs.paths()
		if not (path in still or orphaned or behind):
			_stale.erase(path)
	return _stale


func mark_stale(path: String, reason: String) -> void:
	_stale[path] = reason


func clear_stale(path: String) -> void:
	_stale.erase(path)


## Notes what Godot has loaded and saved, about once a second.
func follow_if_due() -> void:
	if Time.get_ticks_msec() > _followed_at + FOLLOW_EVERY_MS:
		_follow()


func follow_loaded() -> void:
	resources.follow(file_system.loaded())


func _follow_soon() -> void:
	_followed_at = 0


func _follow() -> void:
	_followed_at = Time.get_ticks_msec()
	follow_loaded()
	resources.follow_saves()
	settings.follow_saves()
	buses.follow_saves()
